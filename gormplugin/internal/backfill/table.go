package backfill

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/idtype"
)

// table reads and writes batches. Its statements bypass GORM's callbacks, which could
// send a read to a replica, and its logger, which would print masked IDs' integers.
type table struct {
	db      *gorm.DB
	model   *schema.Schema
	created *schema.Field // nil if the rows or the IDs have no time

	name, column string   // quoted
	keys         []string // quoted

	// blanks are what the column holds in place of an ID, apart from NULL. The first is zero.
	blanks []any
	zero   string
}

// key is the values of a row's primary key.
type key []any

type row struct {
	key     key
	id      string // as the database writes it, or empty
	created time.Time
}

func newTable(db *gorm.DB, model *schema.Schema, field *schema.Field, id *idtype.Description) (*table, error) {
	// A dry run of an update applies db's scopes, and lets dbresolver choose the pool.
	update := db.Session(&gorm.Session{DryRun: true, SkipDefaultTransaction: true, AllowGlobalUpdate: true, Logger: logger.Discard}).
		Unscoped().Model(reflect.New(model.ModelType).Interface()).UpdateColumn(field.DBName, gorm.Expr("NULL"))
	stmt := update.Statement
	name, plain := rows.TableName(stmt)
	zero, err := stored(reflect.Zero(id.Plain.Type))
	switch {
	case update.Error != nil || err != nil:
		return nil, errors.Join(update.Error, err)
	case !plain:
		return nil, fmt.Errorf("%q is not the plain name of a table", name)
	case stmt.Clauses["WHERE"].Expression != nil || stmt.Clauses["LIMIT"].Expression != nil || len(stmt.Joins) > 0:
		return nil, errors.New("it fills the whole table: pass a db with no conditions")
	}

	t := &table{db: db.Session(&gorm.Session{NewDB: true, Context: stmt.Context}), model: model, blanks: []any{zero}, zero: fmt.Sprint(zero)}
	t.db.DisableNestedTransaction = false
	t.db.Statement.Schema, t.db.Statement.Table, t.db.Statement.TableExpr = model, stmt.Table, stmt.TableExpr
	t.db.Statement.ConnPool = stmt.ConnPool
	if prepared, ok := stmt.ConnPool.(*gorm.PreparedStmtDB); ok {
		t.db.Statement.ConnPool = prepared.ConnPool // each size of batch would stay prepared
	}
	t.name, t.column = stmt.Quote(name), stmt.Quote(field.DBName)
	for _, part := range model.PrimaryFields {
		t.keys = append(t.keys, stmt.Quote(part.DBName))
	}
	if id.Timeline != nil {
		t.created = createdField(model)
	}
	return t, nil
}

// createdField returns CreatedAt, or else another field that GORM sets at creation.
func createdField(model *schema.Schema) *schema.Field {
	for _, field := range append([]*schema.Field{model.LookUpField("CreatedAt")}, model.Fields...) {
		if field != nil && field.DBName != "" && (field.AutoCreateTime != 0 || field.Name == "CreatedAt" && field.GORMDataType == schema.Time) {
			return field
		}
	}
	return nil
}

// read returns the rows that follow a key, or the first rows if the key is nil.
func (t *table) read(after key, limit int) ([]row, error) {
	q, created := t.newQuery(), "NULL"
	if t.created != nil {
		created = t.db.Statement.Quote(t.created.DBName)
	}
	keys := strings.Join(t.keys, ", ")
	q.write("SELECT ", t.column, ", ", created, ", ", keys, " FROM ", t.name)
	if after != nil {
		t.writeAfter(q.write(" WHERE "), after)
	}
	q.write(" ORDER BY ", keys, fmt.Sprint(" LIMIT ", limit))

	found, err := t.db.Statement.ConnPool.QueryContext(t.db.Statement.Context, q.SQL.String(), q.Vars...)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	batch := make([]row, 0, limit)
	for found.Next() {
		r, err := t.scan(found)
		if err != nil {
			return nil, err
		}
		batch = append(batch, r)
	}
	return batch, found.Err()
}

// writeAfter states the condition on a composite key twice, because PostgreSQL and
// SQLite use the index for a comparison of rows, and MySQL only for the long form.
func (t *table) writeAfter(q query, after key) {
	q.write("(", strings.Join(t.keys, ", "), ") > (").bind(after...).write(")")
	if len(after) > 1 {
		q.write(" AND (")
		for i := range after {
			t.writeEqual(q.or(i), after[:i])
			q.and(i).write(t.keys[i], " > ").bind(after[i])
		}
		q.write(")")
	}
}

func (t *table) writeEqual(q query, k key) {
	for i, part := range k {
		q.and(i).write(t.keys[i], " = ").bind(part)
	}
}

func (t *table) scan(found *sql.Rows) (row, error) {
	var id sql.NullString
	created := creationTime{field: t.created}
	targets := []any{&id, &created}
	for _, part := range t.model.PrimaryFields {
		targets = append(targets, reflect.New(part.IndirectFieldType).Interface())
	}
	if err := found.Scan(targets...); err != nil {
		return row{}, err
	}
	switch {
	case id.String == t.zero:
		id.String = ""
	case id.Valid && id.String == "" && len(t.blanks) == 1:
		t.blanks = append(t.blanks, "") // what MySQL puts in a new char column that is NOT NULL
	}
	return row{targets[2:], id.String, created.Time}, nil
}

// creationTime reads a time, or the Unix time that GORM keeps in an integer field.
type creationTime struct {
	time.Time
	field *schema.Field
}

func (c *creationTime) Scan(value any) error {
	var isTime bool
	if c.Time, isTime = value.(time.Time); isTime || value == nil {
		return nil
	}
	var unix sql.NullInt64
	switch err := unix.Scan(value); {
	case err != nil:
		return fmt.Errorf("the driver gave a %T for %s, not a time", value, c.field.Name)
	case unix.Int64 == 0:
	case c.field.AutoCreateTime == schema.UnixNanosecond:
		c.Time = time.Unix(0, unix.Int64)
	case c.field.AutoCreateTime == schema.UnixMillisecond:
		c.Time = time.UnixMilli(unix.Int64)
	default:
		c.Time = time.Unix(unix.Int64, 0)
	}
	return nil
}

var errRowsChanged = errors.New("the update changed fewer rows than were empty: a trigger or a policy may be stopping it")

// write gives the rows their IDs if all of them are still empty, and otherwise changes none.
func (t *table) write(empty []row, ids []driver.Value) error {
	q := t.newQuery().write("UPDATE ", t.name, " SET ", t.column, " = CASE")
	for i, r := range empty {
		t.writeEqual(q.write(" WHEN "), r.key)
		q.write(" THEN ").bind(ids[i])
	}
	q.write(" ELSE ", t.column, " END") // tells PostgreSQL the arguments' type
	for _, field := range t.model.Fields {
		if name := t.db.Statement.Quote(field.DBName); field.AutoUpdateTime != 0 && t.model.FieldsByDBName[field.DBName] == field {
			q.write(", ", name, " = ", name) // stops MySQL's ON UPDATE CURRENT_TIMESTAMP
		}
	}
	// COALESCE keeps the database from searching an index of the column in place of the key's.
	q.write(" WHERE COALESCE(", t.column, ", ").bind(t.blanks[0]).write(") IN (").bind(t.blanks...).write(") AND (")
	t.writeAnyOf(q, empty)
	q.write(")")

	return t.db.Transaction(func(tx *gorm.DB) error {
		result, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, q.SQL.String(), q.Vars...)
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); err != nil || changed != int64(len(empty)) {
			return errors.Join(err, errRowsChanged)
		}
		return nil
	})
}

func (t *table) writeAnyOf(q query, batch []row) {
	if len(t.keys) > 1 {
		for i, r := range batch {
			t.writeEqual(q.or(i), r.key)
		}
		return
	}
	var keys []any
	for _, r := range batch {
		keys = append(keys, r.key[0])
	}
	q.write(t.keys[0], " IN (").bind(keys...).write(")")
}

// query builds a statement. Unlike GORM's AddVar, it never expands an argument into a list.
type query struct{ *gorm.Statement }

func (t *table) newQuery() query { return query{&gorm.Statement{DB: t.db}} }

func (q query) write(parts ...string) query {
	for _, part := range parts {
		q.SQL.WriteString(part)
	}
	return q
}

func (q query) bind(values ...any) query {
	for i, value := range values {
		q.Vars = append(q.Vars, value)
		q.BindVarTo(q.separate(i, ", "), q.Statement, value)
	}
	return q
}

func (q query) and(i int) query { return q.separate(i, " AND ") }
func (q query) or(i int) query  { return q.separate(i, " OR ") }

// separate writes the separator before every item but the first.
func (q query) separate(i int, separator string) query {
	if i > 0 {
		q.write(separator)
	}
	return q
}
