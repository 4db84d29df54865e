package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/enum"
	"github.com/idmint/idmint/cmd/idmint/internal/typescript"
)

func enumCommand() *cobra.Command {
	var pkg string
	cmd := &cobra.Command{
		Use:   "enum TYPE MEMBER...",
		Short: "Write a Go enum that is stored as Tokens",
		Long: `Enum writes the Go type TYPE, with a constant for each MEMBER, to the file
type_idmint.go in the current directory. It replaces only a file that it wrote.

A MEMBER is its text in JSON: letters, digits, _ and -. It is stored as a Token that
comes from its words, so members can be added and reordered with no migration.
TEXT=Token names that Token: a member with a digit needs it, and it renames a
member without changing its rows.`,
		Example: `  //go:generate idmint enum Status open in_review partially_refunded 2fa=TwoFactor`,
		Args:    cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			if pkg = cmp.Or(pkg, os.Getenv("GOPACKAGE")); pkg == "" {
				return errors.New("no package: run it from a //go:generate line, or give --package")
			}
			e, err := enum.New(pkg, args[0], args[1:])
			if err != nil {
				return err
			}
			return e.Write()
		},
	}
	cmd.Flags().StringVar(&pkg, "package", "", "the Go package's `NAME` (default $GOPACKAGE)")
	return cmd
}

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
			cmd.Print(module)
			return err
		},
	}
}
