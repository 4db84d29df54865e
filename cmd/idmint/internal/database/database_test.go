package database_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/idmint/idmint/cmd/idmint/internal/database"
	"github.com/idmint/idmint/sqlx"
)

func open(t *testing.T, dsn string, create bool) (*sql.DB, sqlx.Dialect) {
	t.Helper()
	db, dialect, err := database.Open(dsn, create)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db, dialect
}

func wantQuery(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	if err := db.QueryRowContext(t.Context(), query).Scan(&got); err != nil {
		t.Fatal(err)
	}
	if got != want {
		t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

// Open does not connect, so the hosts in this file need not exist.

func TestSchemeChoosesTheDialect(t *testing.T) {
	for scheme, want := range map[string]sqlx.Dialect{
		"postgres": sqlx.Postgres, "postgresql": sqlx.Postgres, "POSTGRES": sqlx.Postgres,
		"mysql": sqlx.MySQL, "mariadb": sqlx.MySQL,
	} {
		if _, got := open(t, scheme+"://ann:p%40ss@db.invalid/ids", false); got != want {
			t.Errorf("%s:// is %s, want %s", scheme, got, want)
		}
	}
}

func TestBadDSNIsExplainedWithoutItsPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for explanation, dsns := range map[string][]string{
		"in memory": {":memory:", "file::memory:?cache=shared"},
		"not in a known form": {
			"", "file:ids.db", "sqlite:ids.db",
			"ann:hunter2@tcp(db.invalid)/ids", "ann:hunter2@/ids",
			"host=db.invalid password=hunter2", "Server=db.invalid;Pwd=hunter2",
			"postgres:/ann:hunter2@db.invalid/ids", " postgres://ann:hunter2@db.invalid/ids",
		},
		"is not supported": {"redis://ann:hunter2@db.invalid", "sqlite://ids.db"},
		"percent-encode": {
			"postgres://ann:hunter2%@db.invalid/ids",
			"postgres://ann:12/hunter2@db.invalid/ids",
			"postgres://ann:12?hunter2@db.invalid/ids",
			"postgres://ann:12?a=hunter2@db.invalid/ids",
			"mysql://ann:12#hunter2@db.invalid/ids",
			"mysql://db.invalid/ids?password=a&hunter2",
		},
		"leave out tcp( )":      {"mysql://ann:hunter2@tcp(db.invalid:3306)/ids"},
		"names no database":     {"mysql://ann:hunter2@db.invalid/"},
		"no parameter Password": {"mysql://ann@db.invalid/ids?Password=hunter2"},
		"no parameter strict":   {"mysql://ann:hunter2@db.invalid/ids?strict=true"},
		"sslmode is invalid":    {"postgres://db.invalid/ids?password=hunter2&sslmode=typo"},
	} {
		for _, dsn := range dsns {
			t.Run(dsn, func(t *testing.T) {
				_, _, err := database.Open(dsn, true)
				if err == nil {
					t.Fatal("the DSN is accepted")
				}
				if !strings.Contains(err.Error(), explanation) {
					t.Errorf("error = %q, want it to say %q", err, explanation)
				}
				if strings.Contains(err.Error(), "hunter2") {
					t.Errorf("the password shows in %q", err)
				}
			})
		}
	}
}
