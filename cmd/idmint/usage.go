package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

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
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(*cobra.Command, []string) error {
				return errors.New("completion needs a shell: bash, fish, powershell or zsh")
			}
		}
	}
}
