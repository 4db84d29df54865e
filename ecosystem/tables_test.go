package ecosystem

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// row is a row of the table that createTable makes.
type row[T types.AnyID] struct {
	N      int
	ID     T
	Parent *T
}

func (kind[T]) column(engine testdb.Engine) string {
	return must(sqlx.ColumnType[T](must(sqlx.ParseDialect(string(engine)))))
}

func (k kind[T]) createTable(t *testing.T, database testdb.Database) *sql.DB {
	t.Helper()
	db := database.Open(t)
	must(db.Exec(fmt.Sprintf("CREATE TABLE things (n integer, id %s NOT NULL, parent %[1]s)", k.column(database.Engine))))
	return db
}

// rows has a row for each ID. Every other one has no parent.
func (k kind[T]) rows() []row[T] {
	var rows []row[T]
	for n, id := range k.ids() {
		rows = append(rows, row[T]{N: n, ID: id})
		if n%2 == 0 {
			rows[n].Parent = &id
		}
	}
	return rows
}

// holdsRows reads the table without the ID types, since a library could undo its
// own mistake on the way back.
func (k kind[T]) holdsRows(t *testing.T, db *sql.DB, want []row[T]) {
	t.Helper()
	stored, err := db.Query("SELECT id, coalesce(parent = id, false), parent IS NULL FROM things ORDER BY n")
	check(t, err)
	defer stored.Close()
	n := 0
	for ; stored.Next(); n++ {
		var id string
		var parentIsID, parentIsNull bool
		check(t, stored.Scan(&id, &parentIsID, &parentIsNull))
		if n < len(want) && (id != storedForm(want[n].ID) || parentIsNull != (want[n].Parent == nil) || parentIsID == parentIsNull) {
			t.Fatalf("%v is stored as %s; its parent is equal: %v, NULL: %v", want[n].ID, id, parentIsID, parentIsNull)
		}
	}
	check(t, stored.Err())
	if n != len(want) {
		t.Fatalf("the table has %d rows, want %d", n, len(want))
	}
}

func storedForm[T types.AnyID](id T) string { return fmt.Sprint(must(id.Value())) }

// invalidLiteral is SQL for a value that fits the column, and is no ID.
func (k kind[T]) invalidLiteral() string {
	switch k.column(testdb.Postgres) {
	case "bigint":
		return "-1"
	case "uuid":
		return "'f47ac10b-58cc-4372-a567-0e02b2c3d479'"
	}
	return "'team_7'"
}

func sameIDs[T types.AnyID](t *testing.T, way string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s gave %d IDs, want %d:\n%.200s\n%.200s", way, len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func wantRefusal(t *testing.T, way string, err error) {
	t.Helper()
	if !errors.As(err, new(*types.Error)) {
		t.Errorf("%s: got %v, want a *types.Error", way, err)
	}
}
