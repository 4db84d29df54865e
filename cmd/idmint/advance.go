package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

func advanceCommand() *cobra.Command {
	var flags storeFlags
	var stored bool
	cmd := &cobra.Command{
		Use:   "advance --db DSN --shard N ID",
		Short: "Move a Suid block store past an ID",
		Long: `Advance makes a store hand out only blocks above that of ID. Run it after importing
rows that have Suids. A store never moves back, so this cannot be undone, and is
harmless if the store is already past ID.

Digits alone could be a suid's text or its integer, so they need either --stored
or "Suid:" before them.`,
		Example: `  idmint advance --db ids.db --shard 0 14shd
  idmint advance --db ids.db --shard 0 --stored 1206796`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := parseSuidArgument(withoutPrefix(args[0]), stored)
			if err != nil {
				return err
			}
			return flags.withStore(cmd.Context(), cmd, func(store *sqlx.SuidStore) error {
				ctx, cancel := context.WithTimeout(cmd.Context(), databaseTimeout)
				defer cancel()
				if err := store.AdvancePast(ctx, id); err != nil {
					return err
				}
				cmd.Printf("shard %d is past %s (stored as %d, block %d)\n", flags.shard, id, id, id.Block())
				return nil
			})
		},
	}
	flags.registerForOperator(cmd)
	cmd.Flags().BoolVar(&stored, "stored", false, "ID is the integer that the database holds")
	return cmd
}

func parseSuidArgument(text string, stored bool) (id types.Suid, err error) {
	switch {
	case stored:
		err = id.Scan(text)
		return id, err
	case isDigits(text):
		return 0, fmt.Errorf("%s is ambiguous: add --stored if it is the integer from a database, or write Suid:%[1]s if it is text", text)
	}
	return types.ParseSuid(text)
}
