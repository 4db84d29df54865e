package conformance

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// Schema says how a database stores IDs. The zero value suits SQLite, MySQL and
// MariaDB. For PostgreSQL, set RONUUIDColumn to "uuid" and Placeholder to "$1".
// The fields go into statements as they are.
type Schema struct {
	IntegerColumn string // the type of an integer ID's column; the default is "bigint"
	RONUUIDColumn string // the type of a RONUUID's column; the default is "char(36)"
	Placeholder   string // a statement's first parameter; the default is "?"
}

// TestDatabase checks a database and its driver on plain, typed and masked IDs and
// a [types.OneOf]. As a primary key, every valid ID must be stored in its
// stored form, be found, come back unchanged and sort as its Compare method does.
// Invalid values must be refused when written and when read.
//
// It creates and drops tables whose names start with "idmint_conformance_".
func TestDatabase(ctx context.Context, db *sql.DB, schema Schema) error {
	return forEachType(func(t testedType) error { return t.testDatabase(ctx, db, schema) })
}

// table has an ID as its key, and a number n that finds a row without the ID.
type table struct {
	db                        *sql.DB
	name, column, placeholder string
}

func (tested[T]) testDatabase(ctx context.Context, db *sql.DB, schema Schema) error {
	columns := map[dialect.Storage]string{
		dialect.Integer:   cmp.Or(schema.IntegerColumn, "bigint"),
		dialect.UUID:      cmp.Or(schema.RONUUIDColumn, "char(36)"),
		dialect.Reference: string(dialect.Reference),
	}
	t := table{db, "idmint_conformance_" + strings.ToLower(rand.Text()[:12]), columns[idtype.For[T]().Storage], cmp.Or(schema.Placeholder, "?")}
	return run(func(s *suite[T]) {
		if _, err := t.db.ExecContext(ctx, "CREATE TABLE "+t.name+" (id "+t.column+" NOT NULL PRIMARY KEY, n integer NOT NULL)"); err != nil {
			s.fail("creating a table", err)
			return
		}
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
			defer cancel()
			if _, err := t.db.ExecContext(ctx, "DROP TABLE "+t.name); err != nil {
				s.fail("dropping the table "+t.name, err)
			}
		}()
		s.checkValidRows(ctx, t, T.Compare)
		s.checkInvalidRows(ctx, t)
	})
}

func (s *suite[T]) checkValidRows(ctx context.Context, t table, compare func(T, T) int) {
	var sorted []T
	for n, v := range s.valid {
		if err := t.insert(ctx, n, v.id); err != nil {
			s.fail(fmt.Sprintf("inserting %q", v.text), err)
		}
		sorted = append(sorted, v.id)
	}
	slices.SortFunc(sorted, compare)

	for n, v := range s.valid {
		row := fmt.Sprint("n = ", n)
		want(s, fmt.Sprintf("selecting %q", v.text), v.id, query[T](ctx, t, "id", row))
		want(s, fmt.Sprintf("selecting the stored form of %q", v.text), v.stored, query[string](ctx, t, "id", row))
		want(s, fmt.Sprintf("finding %q", v.text), n, query[int](ctx, t, "n", "id = "+t.placeholder, v.id))
		if s.format.OneOf == nil && s.format.Members == nil { // these sort by a collation, and as declared
			want(s, fmt.Sprintf("counting the IDs that sort after %q", v.text),
				len(sorted)-1-slices.Index(sorted, v.id), query[int](ctx, t, "count(*)", "id > "+t.placeholder, v.id))
		}
	}
	want(s, "selecting NULL", sql.Null[T]{}, query[sql.Null[T]](ctx, t, "NULLIF(id, id)", "n = 0"))
}

func (s *suite[T]) checkInvalidRows(ctx context.Context, t table) {
	for i, id := range s.invalidValues {
		n := len(s.valid) + i
		wantRefusal(s, fmt.Sprintf("inserting %v", id), s.invalidClass, func() (T, error) { return id, t.insert(ctx, n, id) })
		class := types.ErrRange
		if s.format.OneOf != nil {
			class = types.ErrSyntax
		}
		// A database that will not hold the bare value has nothing to misread.
		if t.insert(ctx, n, storedForm(id)) == nil {
			wantRefusal(s, fmt.Sprintf("selecting %v", id), class, query[T](ctx, t, "id", fmt.Sprint("n = ", n)))
		}
	}
}

func (t table) insert(ctx context.Context, n int, id any) error {
	_, err := t.db.ExecContext(ctx, fmt.Sprintf("INSERT INTO %s (id, n) VALUES (%s, %d)", t.name, t.placeholder, n), id)
	return err
}

// query returns a call that selects one value.
func query[R any](ctx context.Context, t table, expression, condition string, args ...any) func() (R, error) {
	return func() (result R, err error) {
		err = t.db.QueryRowContext(ctx, "SELECT "+expression+" FROM "+t.name+" WHERE "+condition, args...).Scan(&result)
		return result, err
	}
}
