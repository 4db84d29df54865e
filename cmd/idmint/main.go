// Idmint makes and explains IDs, writes enums and TypeScript, prints SQL, and serves Suid blocks.
//
//	idmint new snowflake44 -n 3
//	idmint inspect token HalloWelt
//	idmint enum Status open in_review closed
//	idmint typescript ./ids
//	idmint range 2026-01-01 2026-02-01
//	idmint sql postgres | psql
//	idmint serve --db ids.db --shard 0 --init
//	idmint advance --db ids.db --shard 0 14shd
//
// Run "idmint help COMMAND" for the details.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// errReported fails a command that has already said what is wrong.
var errReported = errors.New("already reported")

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	out := bufio.NewWriter(stdout) // it keeps the first error in writing, so commands need not check for one
	root := &cobra.Command{
		Use:           "idmint",
		Short:         "Short, readable database IDs",
		Long:          "Idmint makes and explains short, readable database IDs, and serves blocks of Suids.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newCommand(), inspectCommand(out), enumCommand(), typescriptCommand(), rangeCommand())
	root.AddCommand(sqlCommand(), serveCommand(), advanceCommand(), versionCommand())
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(out)
	root.SetErr(safeWriter{stderr})
	addBuiltinCommands(root) // after SetOut, as completion keeps the writer that it finds

	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteC()
	if err != nil && !parsed {
		err = withUsage(cmd, err)
	}
	// This flushes after a failure too, as half a line would pass for another ID.
	if err = cmp.Or(err, out.Flush()); err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(root.ErrOrStderr(), "idmint:", err)
	}
	return 1
}

// withUsage explains an error in the command line.
func withUsage(cmd *cobra.Command, err error) error {
	if strings.HasPrefix(err.Error(), "unknown shorthand flag") && strings.Contains(cmd.Use, "ID") {
		err = fmt.Errorf("%w (if it is an ID, put -- before it)", err)
	}
	return fmt.Errorf("%w\nUsage: %s\nSee \"%s --help\"", err, cmd.UseLine(), cmd.CommandPath())
}

func refuseFlags(cmd *cobra.Command, reason string, names ...string) error {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return fmt.Errorf("--%s %s", names[i], reason)
	}
	return nil
}

// addBuiltinCommands adds cobra's help and completion, and makes them fail on an
// unknown topic or shell. As they come, they print a help page and succeed, so
// "idmint completion bsh > file" would save that page as the script.
func addBuiltinCommands(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error {
		return errors.New("completion needs a shell: bash, fish, powershell or zsh")
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.ExactArgs(0),
		Run:   func(cmd *cobra.Command, _ []string) { cmd.Println("idmint version", version()) },
	}
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
