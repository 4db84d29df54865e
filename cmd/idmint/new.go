package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/types"
)

const secretKind = "secret"

type newFlags struct {
	count   uint
	stored  bool
	store   storeFlags
	servers []string
}

func newCommand() *cobra.Command {
	var flags newFlags
	cmd := &cobra.Command{
		Use:   "new KIND",
		Short: "Generate IDs",
		Long: `New prints new IDs, one a line. KIND is snowflake44, suid or ron. Suids come from a
block store (--db) or from block servers (--server). The store's shard is 0 unless
--shard gives another.

The KIND secret prints a secret for masked IDs. Pass its bytes to types.NewMask.

Tokens are chosen, not generated: "idmint inspect token Admin" encodes one.`,
		Example: `  idmint new snowflake44 -n 3
  idmint new ron --stored
  idmint new secret > mask.secret
  idmint new suid --db ids.db --init
  idmint new suid --server http://127.0.0.1:8080 -n 1000`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: append(kind.Names(), secretKind),
		RunE:      func(cmd *cobra.Command, args []string) error { return flags.generate(cmd, args[0]) },
	}
	cmd.Flags().UintVarP(&flags.count, "count", "n", 1, "print `N` IDs")
	cmd.Flags().BoolVar(&flags.stored, "stored", false, "print the values that a database holds, in place of text")
	flags.store.register(cmd)
	cmd.Flags().StringSliceVar(&flags.servers, "server", nil, "a block server's `URL`; repeatable, up to four")
	cmd.Flags().String("token", "", "the servers' bearer `TOKEN` (default $"+tokenVariable+")")
	return cmd
}

func (f *newFlags) generate(cmd *cobra.Command, name string) error {
	if strings.EqualFold(name, secretKind) {
		if err := refuseFlags(cmd, "is not for a secret", "count", "stored", "db", "shard", "init", "server", "token"); err != nil {
			return err
		}
		cmd.Println(rand.Text() + rand.Text()) // 260 bits, as text, so that a program need not decode it
		return nil
	}
	k, err := kind.Lookup(name)
	if err != nil {
		return fmt.Errorf("%w, or %s", err, secretKind)
	}
	notForKind := refuseFlags(cmd, "is only for suid", "db", "shard", "init", "server", "token")
	switch out := cmd.OutOrStdout(); {
	case k == kind.Suid:
		return f.generateSuids(cmd)
	case notForKind != nil:
		return notForKind
	case k == kind.Snowflake44:
		return printIDs(out, f, func() (types.Snowflake44, error) { return types.NewSnowflake44(), nil })
	case k == kind.RON:
		return printIDs(out, f, func() (types.RONUUID, error) { return types.NewRONUUID(), nil })
	}
	return fmt.Errorf("tokens are chosen, not generated. To encode a name, run: idmint inspect %s Admin", k.Name)
}

func (f *newFlags) generateSuids(cmd *cobra.Command) error {
	if cmd.Flags().Changed("server") {
		if err := refuseFlags(cmd, "does not go with --server", "db", "shard", "init"); err != nil {
			return err
		}
		token, err := flagOrVariable(cmd, "token", tokenVariable)
		if err != nil {
			return err
		}
		client, err := suidhttp.NewClient(f.servers, suidhttp.WithToken(token), suidhttp.WithLogger(newLogger(cmd)))
		if err != nil {
			return err
		}
		return f.printSuids(cmd, client)
	}

	if err := refuseFlags(cmd, "needs --server", "token"); err != nil {
		return err
	}
	if dsn, err := flagOrVariable(cmd, "db", dbVariable); err == nil && dsn == "" {
		return errors.New("a suid comes from a reserved block: give --db DSN or --server URL")
	}
	return f.store.withStore(cmd.Context(), cmd, func(store *sqlx.SuidStore) error { return f.printSuids(cmd, store) })
}

func (f *newFlags) printSuids(cmd *cobra.Command, source types.SuidSource) error {
	generator := types.NewSuidGenerator(source)
	return printIDs(cmd.OutOrStdout(), f, func() (types.Suid, error) {
		ctx, cancel := context.WithTimeout(cmd.Context(), databaseTimeout)
		defer cancel()
		return generator.Next(ctx)
	})
}

func printIDs[T types.AnyID](out io.Writer, f *newFlags, next func() (T, error)) error {
	format := T.String
	if f.stored {
		format = kind.Stored[T]
	}
	for range f.count {
		id, err := next()
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, format(id)+"\n"); err != nil {
			return err
		}
	}
	return nil
}
