package ecosystem

import (
	"reflect"
	"testing"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/mysqldialect"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"github.com/uptrace/bun/schema"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

type bunRow[T types.AnyID] struct {
	bun.BaseModel `bun:"table:things,alias:t"`
	N             int
	ID            T `bun:",pk"`
	Parent        *T
}

func bunDialect(database testdb.Database) schema.Dialect {
	switch database.Engine {
	case testdb.Postgres:
		return pgdialect.New()
	case testdb.SQLite:
		return sqlitedialect.New()
	}
	return mysqldialect.New()
}

func TestBun(t *testing.T) { eachKind(t, anyKind.testBun) }

func (k kind[T]) testBun(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		ctx, db := t.Context(), bun.NewDB(k.createTable(t, database), bunDialect(database))
		var want []bunRow[T]
		for _, r := range k.rows() {
			want = append(want, bunRow[T]{N: r.N, ID: r.ID, Parent: r.Parent})
		}
		must(db.NewInsert().Model(&want).Exec(ctx))
		selectWhere := func(condition string, arg any) (found []T, err error) {
			err = db.NewSelect().Table("things").Column("id").Where(condition, arg).Order("n").Scan(ctx, &found)
			return found, err
		}

		// bun writes the error into the statement, which the database then refuses.
		for _, id := range k.invalid {
			if _, err := db.NewInsert().Model(&bunRow[T]{ID: id}).Exec(ctx); err == nil {
				t.Errorf("inserted %v", id)
			}
			for condition, arg := range map[string]any{"id = ?": id, "parent = ?": &id, "id IN (?)": bun.List([]T{id})} {
				if found, err := selectWhere(condition, arg); err == nil {
					t.Errorf("%s with %v found %v", condition, id, found)
				}
			}
		}
		k.holdsRows(t, db.DB, k.rows())

		var got []bunRow[T]
		if err := db.NewSelect().Model(&got).Order("n").Scan(ctx); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("read %v, %v", got, err)
		}
		one := bunRow[T]{ID: want[2].ID}
		if err := db.NewSelect().Model(&one).WherePK().Scan(ctx); err != nil || !reflect.DeepEqual(one, want[2]) {
			t.Errorf("WherePK read %v, %v", one, err)
		}
		sameIDs(t, "List", must(selectWhere("id IN (?)", bun.List(k.ids()[2:]))), k.ids()[2:])
		if database.Engine == testdb.Postgres {
			sameIDs(t, "Array", must(selectWhere("id = ANY(?)", pgdialect.Array(k.ids()[2:]))), k.ids()[2:])
			if found, err := selectWhere("id = ANY(?)", pgdialect.Array(k.invalid)); err == nil {
				t.Errorf("Array with %v found %v", k.invalid, found)
			}
			var all []T
			check(t, db.NewRaw("SELECT array_agg(id ORDER BY n) FROM things").Scan(ctx, pgdialect.Array(&all)))
			sameIDs(t, "array_agg", all, k.ids())
		}

		must(db.Exec("UPDATE things SET id = " + k.invalidLiteral() + " WHERE n = 1"))
		wantRefusal(t, "Scan of models", db.NewSelect().Model(&got).Scan(ctx))
		_, err := selectWhere("n = ?", 1)
		wantRefusal(t, "Scan of IDs", err)
	})
}

func TestBunCreateTableNeedsATypeForRONUUID(t *testing.T) {
	type Event struct {
		ID    types.RONUUID `bun:",pk,type:uuid"`
		Owner types.Suid
	}
	type Untagged struct{ ID types.RONUUID }
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		ctx, db := t.Context(), bun.NewDB(database.Open(t), bunDialect(database))
		_, err := db.NewCreateTable().Model((*Untagged)(nil)).Exec(ctx)
		if refused := database.Dialect == "mysql"; refused != (err != nil) {
			t.Errorf("with no tag: %v", err)
		}
		if database.Engine != testdb.Postgres {
			return
		}
		must(db.NewCreateTable().Model((*Event)(nil)).Exec(ctx))
		must(db.NewInsert().Model(&Event{types.NewRONUUID(), types.MaxSuid}).Exec(ctx))
		must(db.NewInsert().Model(&Untagged{}).Exec(ctx))
		var columns string
		check(t, db.QueryRow("SELECT concat_ws(' ', pg_typeof(e.id), pg_typeof(owner), pg_typeof(u.id)) FROM events e, untaggeds u").Scan(&columns))
		if columns != "uuid bigint bytea" {
			t.Errorf("the columns are %s", columns)
		}
	})
}
