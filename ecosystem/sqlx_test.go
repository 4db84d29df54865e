package ecosystem

import (
	"database/sql"
	"reflect"
	"testing"

	"github.com/jmoiron/sqlx"

	"github.com/idmint/idmint/tests/testdb"
)

func TestSqlx(t *testing.T) { eachKind(t, anyKind.testSqlx) }

func (k kind[T]) testSqlx(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		const insert = "INSERT INTO things (n, id, parent) VALUES (:n, :id, :parent)"
		db, want := sqlx.NewDb(k.createTable(t, database), database.Driver), k.rows()
		must(db.NamedExec(insert, want))
		selectIn := func(ids []T) (found []T, err error) {
			query, args, err := sqlx.In("SELECT id FROM things WHERE id IN (?) ORDER BY n", ids)
			if err == nil {
				err = db.Select(&found, db.Rebind(query), args...)
			}
			return found, err
		}
		for _, id := range k.invalid {
			_, err := db.NamedExec(insert, row[T]{ID: id})
			wantRefusal(t, "NamedExec", err)
			_, err = db.NamedExec(insert, row[T]{Parent: &id})
			wantRefusal(t, "NamedExec of a pointer", err)
			_, err = selectIn([]T{id})
			wantRefusal(t, "In", err)
		}
		k.holdsRows(t, db.DB, want)

		var got []row[T]
		if err := db.Select(&got, "SELECT * FROM things ORDER BY n"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("read %v, %v", got, err)
		}
		sameIDs(t, "In", must(selectIn(k.ids()[2:])), k.ids()[2:])
		for _, r := range want[:4] {
			var parent sql.Null[T]
			check(t, db.Get(&parent, db.Rebind("SELECT parent FROM things WHERE id = ?"), r.ID))
			if parent.Valid != (r.Parent != nil) || parent.Valid && parent.V != r.ID {
				t.Errorf("the parent of %v is %v", r.ID, parent)
			}
		}

		must(db.Exec("UPDATE things SET id = " + k.invalidLiteral()))
		wantRefusal(t, "Get", db.Get(new(T), "SELECT id FROM things"))
		wantRefusal(t, "Select", db.Select(&got, "SELECT * FROM things"))
	})
}
