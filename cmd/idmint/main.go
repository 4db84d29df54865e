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
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// errReported fails a command that has already said what is wrong.
var errReported = errors.New("already reported")

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	root := &cobra.Command{
		Use:           "idmint",
		Short:         "Short, readable database IDs",
		Long:          "Idmint makes and explains short, readable database IDs, and serves blocks of Suids.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newCommand(), inspectCommand(), enumCommand(), typescriptCommand(), rangeCommand())
	root.AddCommand(sqlCommand(), serveCommand(), advanceCommand(), versionCommand())
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(safeWriter{stderr})
	addBuiltinCommands(root) // after SetOut, as completion keeps the writer that it finds

	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	if !parsed {
		err = withUsage(cmd, err)
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(root.ErrOrStderr(), "idmint:", err)
	}
	return 1
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.ExactArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "idmint version", version())
			return err
		},
	}
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
