package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/database"
	"github.com/idmint/idmint/sqlx"
)

// Other users of a machine can read a process's arguments, but not its environment.
const (
	dbVariable    = "IDMINT_DB"
	tokenVariable = "IDMINT_TOKEN"
)

const databaseTimeout = 30 * time.Second

// storeFlags name a Suid block store.
type storeFlags struct {
	shard  int
	create bool

	minJump, maxJump int64
}

func (f *storeFlags) register(cmd *cobra.Command) {
	cmd.Flags().String("db", "", "the store's `DSN`: a SQLite file, or a postgres:// or mysql:// URL (default $"+dbVariable+")")
	_ = cmd.MarkFlagFilename("db") // fails only for an unknown flag
	cmd.Flags().IntVar(&f.shard, "shard", 0, "the store's shard `N`, from 0 to 3; no two stores may share one")
	cmd.Flags().BoolVar(&f.create, "init", false, "create the store if it is missing")
}

// registerForOperator is for the commands that run on a shared store, where a default
// could give two stores one shard, and on a restored one.
func (f *storeFlags) registerForOperator(cmd *cobra.Command) {
	f.register(cmd)
	_ = cmd.MarkFlagRequired("shard")
	cmd.Flags().Int64Var(&f.minJump, "min-jump", 0, "skip at least `N` blocks after a restore or a failover (default 2^20)")
	cmd.Flags().Int64Var(&f.maxJump, "max-jump", 0, "skip at most `N` blocks after a restore or a failover (default 2^24)")
	cmd.MarkFlagsRequiredTogether("min-jump", "max-jump")
}

// withStore opens the store for the time of a call.
func (f *storeFlags) withStore(ctx context.Context, cmd *cobra.Command, use func(*sqlx.SuidStore) error) error {
	dsn, err := flagOrVariable(cmd, "db", dbVariable)
	if dsn == "" {
		return cmp.Or(err, errors.New("no database: give --db, or set "+dbVariable))
	}
	db, dialect, err := database.Open(dsn, f.create)
	if err != nil {
		return explainMissingStore(err)
	}
	defer db.Close()

	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	options := []sqlx.StoreOption{sqlx.WithStoreLogger(newLogger(cmd))}
	if cmd.Flags().Changed("min-jump") {
		options = append(options, sqlx.WithJump(f.minJump, f.maxJump))
	}
	if !f.create {
		options = append(options, sqlx.WithExistingStore())
	}
	store, err := sqlx.CreateSuidStore(ctx, db, dialect, f.shard, options...)
	if err != nil {
		return explainMissingStore(err)
	}
	return use(store)
}

func newLogger(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}

func explainMissingStore(err error) error {
	if errors.Is(err, sqlx.ErrNoSuidStore) {
		return fmt.Errorf("%w\nCheck the DSN and the shard. Only if this shard has never made IDs, add --init: a new store starts at block 1", err)
	}
	return err
}

// flagOrVariable refuses an empty value, which is what a script's unset variable
// gives: it would pick the wrong database, or leave a server open.
func flagOrVariable(cmd *cobra.Command, name, variable string) (string, error) {
	value, given := os.LookupEnv(variable)
	source := variable
	if flag := cmd.Flag(name); flag.Changed {
		value, given, source = flag.Value.String(), true, "--"+name
	}
	if given && value == "" {
		return "", fmt.Errorf("%s is set, but empty", source)
	}
	return value, nil
}
