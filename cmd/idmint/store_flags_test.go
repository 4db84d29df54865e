//go:build cgo

package main

import (
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// storeCommands open a store. Each lacks only the store's flags.
var storeCommands = map[string][]string{
	"new":     {"new", "suid"},
	"serve":   {"serve", "--listen", "127.0.0.1:0"},
	"advance": {"advance", "1z4"},
}

func eachStoreCommand(t *testing.T, flags []string, check func(*testing.T, result)) {
	t.Helper()
	for name, command := range storeCommands {
		t.Run(name, func(t *testing.T) { check(t, idmint(append(command, flags...)...)) })
	}
}

// newSuid runs "idmint new suid" with the flags.
func newSuid(t *testing.T, flags ...string) types.Suid {
	t.Helper()
	text := idmint(append([]string{"new", "suid"}, flags...)...).output(t)
	id, err := types.ParseSuid(strings.TrimSpace(text))
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func wantLaterBlock(t *testing.T, id, earlier types.Suid) {
	t.Helper()
	if id.Block() <= earlier.Block() {
		t.Errorf("%s is of block %d, want one above %d", id, id.Block(), earlier.Block())
	}
}

func TestInitCreatesAStoreThatStartsAtBlockOne(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		idmint("new", "suid", "--db", db.URL, "--shard", "2", "--init", "-n", "3").wantOutput(t, joinLines("1o", "106", "10a"))
	})
}

func TestInitLeavesAnExistingStoreAsItIs(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		first := newSuid(t, "--db", db.URL, "--init")
		wantLaterBlock(t, newSuid(t, "--db", db.URL, "--init"), first)
	})
}

func TestMissingStoreIsAnErrorWithoutInit(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		eachStoreCommand(t, []string{"--db", db.URL, "--shard", "0"}, func(t *testing.T, got result) {
			got.wantErrorWith(t, "Only if this shard has never made IDs, add --init")
		})
	})
}

func TestStoreRefusesAnotherShardEvenWithInit(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		newSuid(t, "--db", db.URL, "--shard", "1", "--init")
		eachStoreCommand(t, []string{"--db", db.URL, "--shard", "2", "--init"}, func(t *testing.T, got result) {
			got.wantErrorWith(t, "it belongs to shard 1, and cannot serve shard 2")
		})
	})
}

func TestBadStoreFlagsCreateNothing(t *testing.T) {
	for flags, message := range map[string]string{
		"--db typo.db --shard 0":                    "typo.db does not exist",
		"--db ids.db --shard 4 --init":              "shard must be from 0 to 3, not 4",
		"--db ids.db --shard -1 --init":             "shard must be from 0 to 3, not -1",
		"--db= --shard 0 --init":                    "--db is set, but empty",
		"--db :memory: --shard 0 --init":            "a database in memory forgets",
		"--db file:ids.db?mode=rw --shard 0 --init": "give a SQLite file's name, postgres://USER@HOST/DATABASE or mysql://USER@HOST/DATABASE",
	} {
		t.Run(flags, func(t *testing.T) {
			forbidNewFiles(t)
			eachStoreCommand(t, strings.Fields(flags), func(t *testing.T, got result) { got.wantErrorWith(t, message) })
		})
	}
}

func TestServeAndAdvanceHaveNoDefaultStore(t *testing.T) {
	forbidNewFiles(t)
	for _, name := range []string{"serve", "advance"} {
		idmint(append(storeCommands[name], "--db", "ids.db", "--init")...).wantErrorWith(t, `required flag(s) "shard"`)
		idmint(append(storeCommands[name], "--shard", "0")...).wantErrorWith(t, "no database: give --db, or set IDMINT_DB")
	}
}

func TestDatabaseComesFromTheFlagBeforeTheEnvironment(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(dbVariable, "environment.db")

	first := newSuid(t, "--init")
	wantLaterBlock(t, newSuid(t, "--db", "environment.db"), first)
	idmint("new", "suid", "--db", "flag.db").wantErrorWith(t, "flag.db does not exist")
}

func TestEmptyDatabaseVariableIsRefused(t *testing.T) {
	t.Setenv(dbVariable, "")
	idmint("new", "suid").wantError(t, "IDMINT_DB is set, but empty")
}
