//go:build cgo

package main

import (
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestAdvanceMovesAStoreOnlyForwards(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		idmint("advance", "--db", db.URL, "--shard", "0", "--init", "14shd").
			wantOutput(t, joinLines("shard 0 is past 14shd (stored as 1204748, block 1176)"))
		next := newSuid(t, "--db", db.URL)
		wantLaterBlock(t, next, types.MustParseSuid("14shd"))

		idmint("advance", "--db", db.URL, "--shard", "0", "lnk_1z4").
			wantOutput(t, joinLines("shard 0 is past 1z4 (stored as 2020, block 1)"))
		wantLaterBlock(t, newSuid(t, "--db", db.URL), next)
	})
}

func TestAdvanceMustBeToldWhatDigitsMean(t *testing.T) {
	t.Setenv(dbVariable, testdb.New(t, testdb.SQLite).URL)

	idmint("advance", "--shard", "0", "--init", "1091").
		wantError(t, "1091 is ambiguous: add --stored if it is the integer from a database, or write Suid:1091 if it is text")
	idmint("advance", "--shard", "0", "--init", "--stored", "1091").
		wantOutput(t, joinLines("shard 0 is past 123 (stored as 1091, block 1)"))
	idmint("advance", "--shard", "0", "Suid:1091").
		wantOutput(t, joinLines("shard 0 is past 1091 (stored as 33057, block 32)"))
}

func TestAdvanceChecksTheIDBeforeItCreatesAStore(t *testing.T) {
	forbidNewFiles(t)
	t.Setenv(dbVariable, "ids.db")

	idmint("advance", "--shard", "0", "--init", "1_z").wantErrorWith(t, `invalid Suid "1_z"`)
	idmint("advance", "--shard", "0", "--init", "--stored", "1z4").wantErrorWith(t, `invalid Suid "1z4"`)
}

func TestStoreAdvancedPastItsLastBlockIsExhausted(t *testing.T) {
	t.Setenv(dbVariable, testdb.New(t, testdb.SQLite).URL)

	idmint("advance", "--shard", "0", "--init", types.MaxSuid.String()).output(t)
	idmint("new", "suid").wantErrorWith(t, "exhausted")
}
