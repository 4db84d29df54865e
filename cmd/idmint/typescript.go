package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/typescript"
)

func typescriptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "typescript PACKAGE",
		Short: "Print TypeScript types and guards for a Go package's IDs and enums",
		Long: `Typescript prints a module with a distinct type and a guard for each ID alias and
enum that the Go package exports: UserID gives UserID and isUserID. It reads the
package's source and runs none of it, so it needs no secret.`,
		Example: `  idmint typescript ./ids > ids.ts`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			module, err := typescript.Module(args[0])
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), module)
			}
			return err
		},
	}
}
