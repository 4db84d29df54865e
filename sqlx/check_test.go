package sqlx_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/sqlx/internal/sqlfunc"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var (
	tokenArchived = types.MustParseToken("Archived")
	allMembers    = []types.Token{testids.StatusOpen.Token(), testids.StatusInReview.Token(), testids.StatusClosed.Token()}
)

func installStatusCheck(t *testing.T, database testdb.Database, db *sql.DB, table, column string) error {
	return sqlx.InstallEnumCheck[testids.Status](t.Context(), db, sqlx.Dialect(database.Dialect), table, column)
}

// installCheckOf does what a version of the program with these members would.
func installCheckOf(t *testing.T, database testdb.Database, db *sql.DB, members ...types.Token) error {
	d := dialect.OfGORM(database.Dialect)
	column, err := sqlfunc.NewColumn(d, "tickets", "status")
	if err != nil {
		return err
	}
	var values []string
	for _, member := range members {
		values = append(values, fmt.Sprint(int64(member)))
	}
	return sqlfunc.Apply(t.Context(), sqlfunc.For(d), db, func(ctx context.Context, q sqlx.Querier) ([]string, error) {
		return sqlfunc.ChangeCheck(ctx, q, sqlfunc.For(d), column, values)
	})
}

func wantAdmitted(t *testing.T, db *sql.DB, into string, want bool, tokens ...types.Token) {
	t.Helper()
	for _, token := range tokens {
		if _, err := db.Exec(fmt.Sprintf("INSERT INTO %s VALUES (%d)", into, int64(token))); (err == nil) != want {
			t.Errorf("inserting %q into %s gave %v; want success to be %v", token, into, err, want)
		}
	}
}

func TestEnumCheckAdmitsOnlyMembers(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		db, other := openWithFunctions(t, database), poolOf(t, database, 1)
		runSQL(t, other, "CREATE TABLE tickets (status bigint, n integer CHECK (n IN (1, 2)))", "INSERT INTO tickets (status) VALUES (NULL)")
		succeed(t, installStatusCheck(t, database, db, "tickets", "status"))

		wantAdmitted(t, other, "tickets (status)", true, append(allMembers, 0)...)
		wantAdmitted(t, other, "tickets (status)", false, 1, tokenArchived)
		_, err := db.Exec("UPDATE tickets SET status = fn_EncodeToken('Archived')")
		failWith(t, err, "idmint_enum_status_")
		checkResult(t, db, "SELECT fn_DecodeToken(status) FROM tickets WHERE status = fn_EncodeToken('InReview')", "InReview")

		for range 2 {
			succeed(t, sqlx.RemoveEnumCheck(t.Context(), db, sqlx.Dialect(database.Dialect), "tickets", "status"))
		}
		wantAdmitted(t, other, "tickets (status)", true, tokenArchived)
		wantAdmitted(t, other, "tickets (n)", false, 3)

		failWith(t, installStatusCheck(t, database, db, "tickets", "status"), `"tickets.status"`) // a row holds Archived
		wantAdmitted(t, db, "tickets (status)", true, tokenArchived)
	})
}

//go:generate go run ../cmd/idmint enum Refund in_review partially_refunded 2fa=TwoFactor

func TestEnumCheckAndFunctionsUseTheTokensOfAnAPIsSpellings(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		db := openWithFunctions(t, database)
		runSQL(t, db, "CREATE TABLE refunds (state bigint)")
		succeed(t, sqlx.InstallEnumCheck[Refund](t.Context(), db, sqlx.Dialect(database.Dialect), "refunds", "state"))
		for text, token := range map[string]string{"in_review": "InReview", "partially_refunded": "Partiallyref", "2fa": "TwoFactor"} {
			member := types.MustParse[Refund](text)
			wantAdmitted(t, db, "refunds", true, member.Token())
			checkResult(t, db, fmt.Sprintf("SELECT fn_DecodeToken(state) FROM refunds WHERE state = %d", int64(member)), token)
		}
		wantAdmitted(t, db, "refunds", false, tokenArchived)
	})
}

func TestEnumCheckWidensAndNeverNarrows(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		db := poolOf(t, database, 4)
		runSQL(t, db, "CREATE TABLE tickets (status bigint)")
		succeed(t, installCheckOf(t, database, db, allMembers[1]))
		wantAdmitted(t, db, "tickets", false, allMembers[0])

		concurrently(t, 4, func(i int) error {
			if i == 0 {
				return installCheckOf(t, database, db, tokenArchived)
			}
			return installStatusCheck(t, database, db, "tickets", "status")
		})
		succeed(t, installCheckOf(t, database, db, allMembers[1]))
		wantAdmitted(t, db, "tickets", true, append(allMembers, tokenArchived)...)
		wantAdmitted(t, db, "tickets", false, 1)
	})
}

func TestEnumCheckIsFoundAfterAutoMigrateAndARename(t *testing.T) {
	type draft struct {
		ID     int64
		Status testids.Status
		Title  string `gorm:"size:20"`
	}
	type ticket struct {
		ID     int64
		Status testids.Status
		Title  *string `gorm:"size:30;default:none"` // makes GORM rebuild the table on SQLite
		Added  int
	}
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		orm, db := database.GORM(t, gorm.Config{}), poolOf(t, database, 1)
		succeed(t, orm.AutoMigrate(&draft{}))
		succeed(t, installStatusCheck(t, database, db, "drafts", "status"))
		runSQL(t, db, "ALTER TABLE drafts RENAME TO tickets")
		succeed(t, orm.AutoMigrate(&ticket{}))
		wantAdmitted(t, db, "tickets (status)", false, tokenArchived)

		succeed(t, installCheckOf(t, database, db, tokenArchived))
		wantAdmitted(t, db, "tickets (status)", true, append(allMembers, tokenArchived)...)
		wantAdmitted(t, db, "tickets (status)", false, 1)
	})
}

func TestEnumCheckQuotesNames(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		db := poolOf(t, database, 1)
		for _, name := range []string{"order", "Größe 1", "a`b\"c'd\\e", "x) IN (1); --", strings.Repeat("long", 15)} {
			quoted, err := dialect.OfGORM(database.Dialect).Quote(name)
			succeed(t, err)
			runSQL(t, db, "CREATE TABLE "+quoted+" ("+quoted+" bigint -- a comment)\n)")
			for range 2 {
				succeed(t, installStatusCheck(t, database, db, name, name))
			}
			wantAdmitted(t, db, quoted, true, allMembers...)
			wantAdmitted(t, db, quoted, false, 1)
			succeed(t, sqlx.RemoveEnumCheck(t.Context(), db, sqlx.Dialect(database.Dialect), name, name))
			wantAdmitted(t, db, quoted, true, 1)
		}
	})
}

func TestEnumCheckKeepsSQLitesRowsAndChildren(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	db := poolOf(t, database, 1)
	runSQL(t, db, "CREATE TABLE tickets (status integer PRIMARY KEY) STRICT, WITHOUT ROWID",
		"CREATE TABLE notes (ticket integer REFERENCES tickets ON DELETE CASCADE)")
	wantAdmitted(t, db, "tickets", true, allMembers[0])
	wantAdmitted(t, db, "notes", true, allMembers[0])
	succeed(t, installStatusCheck(t, database, db, "main.TICKETS", "Status"))
	runSQL(t, db, "ALTER TABLE tickets RENAME COLUMN status TO state")
	succeed(t, sqlx.RemoveEnumCheck(t.Context(), db, sqlx.SQLite, "tickets", "state"))
	wantAdmitted(t, db, "tickets", true, tokenArchived)
	checkResult(t, db, "SELECT count(*) FROM notes", int64(1))
	checkResult(t, db, "PRAGMA integrity_check", "ok")
	checkResult(t, db, "PRAGMA writable_schema", int64(0))
}

func TestEnumCheckRefusals(t *testing.T) {
	onEngines(t, testdb.Engines, func(t *testing.T, database testdb.Database) {
		db, d := poolOf(t, database, 1), sqlx.Dialect(database.Dialect)
		runSQL(t, db, "CREATE TABLE tickets (status bigint)")
		failWith(t, installStatusCheck(t, database, db, "absent", "status"), `"absent.status"`)
		failWith(t, installStatusCheck(t, database, db, "tickets", "absent"), `"tickets.absent"`)
		failWith(t, installStatusCheck(t, database, nil, "tickets", "status"), "nil")
		failWith(t, sqlx.RemoveEnumCheck(t.Context(), nil, d, "tickets", "status"), "nil")
		wantAdmitted(t, db, "tickets", true, 1)
	})
}

func ExampleInstallEnumCheck() {
	type Status = testids.Status // from "idmint enum Status Open InReview Closed"
	ctx := context.Background()
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := db.Exec("CREATE TABLE tickets (status bigint)"); err != nil {
		log.Fatal(err)
	}

	if err := sqlx.InstallEnumCheck[Status](ctx, db, sqlx.SQLite, "tickets", "status"); err != nil {
		log.Fatal(err)
	}

	for _, name := range []string{"Open", "Opened"} {
		_, err := db.Exec("INSERT INTO tickets VALUES (?)", types.MustParseToken(name))
		fmt.Println(name, err == nil)
	}
	// Output:
	// Open true
	// Opened false
}
