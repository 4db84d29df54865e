package backfill

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"slices"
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

	name, column           string   // quoted
	keys, selected, sorted []string // quoted: as each part of the key is compared, read and sorted

	// blanks are what the column holds in place of an ID, apart from NULL. The first is zero.
	blanks []any
}

// key is the values of a row's primary key.
type key []any

type row struct {
	key     key
	id      string // as the database writes it, or empty
	created time.Time
}

func openTable(db *gorm.DB, field *schema.Field, id *idtype.Description) (*table, error) {
	model := field.Schema
	// A dry run of an update applies db's scopes, and lets dbresolver choose the pool.
	update := db.Session(&gorm.Session{DryRun: true, SkipDefaultTransaction: true, AllowGlobalUpdate: true, Logger: logger.Discard}).
		Unscoped().Model(reflect.New(model.ModelType).Interface()).UpdateColumn(field.DBName, gorm.Expr("NULL"))
	stmt := update.Statement
	name, plain := rows.TableName(stmt)
	zero, _ := reflect.Zero(id.Plain.Type).Interface().(driver.Valuer).Value()
	switch {
	case update.Error != nil:
		return nil, update.Error
	case !plain:
		return nil, fmt.Errorf("%q is not the plain name of a table", name)
	case stmt.Clauses["WHERE"].Expression != nil || stmt.Clauses["LIMIT"].Expression != nil || len(stmt.Joins) > 0:
		return nil, errors.New("it fills the whole table: pass a db with no conditions")
	}

	t := &table{db: db.Session(&gorm.Session{NewDB: true, Context: stmt.Context}), model: model, blanks: []any{zero}}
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
	return t, t.chooseKeyForms()
}

// chooseKeyForms reads each key in a form that compares with its column as the column sorts.
func (t *table) chooseKeyForms() error {
	found, err := t.query(t.keys, " LIMIT 0")
	if err != nil {
		return err
	}
	defer found.Close()
	columns, err := found.ColumnTypes()
	t.selected, t.sorted = slices.Clone(t.keys), slices.Clone(t.keys)
	for i, column := range columns {
		switch strings.ToUpper(column.DatabaseTypeName()) {
		case "ENUM", "SET": // MySQL sorts these by number, and compares them with a string as text; Vitess may sort them as text
			t.selected[i], t.sorted[i] = t.keys[i]+" + 0", t.keys[i]+" + 0"
		case "DATE", "DATETIME", "TIMESTAMP": // SQLite's drivers parse a bare column's text, and write the time in another form
			t.selected[i] = fmt.Sprintf("COALESCE(%s, %[1]s)", t.keys[i])
		}
	}
	return errors.Join(err, found.Err())
}

func (t *table) query(columns []string, rest string, args ...any) (*sql.Rows, error) {
	return t.db.Statement.ConnPool.QueryContext(t.db.Statement.Context, "SELECT "+strings.Join(columns, ", ")+" FROM "+t.name+rest, args...)
}

func (t *table) count(db *gorm.DB, where string, args ...any) (n int64, err error) {
	err = db.Statement.ConnPool.QueryRowContext(db.Statement.Context, "SELECT COUNT(*) FROM "+t.name+where, args...).Scan(&n)
	return n, err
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
	args, created, where := t.newArguments(), "NULL", ""
	if t.created != nil {
		created = t.db.Statement.Quote(t.created.DBName)
	}
	if after != nil {
		where = " WHERE " + t.follows(args, after)
	}
	order := fmt.Sprintf(" ORDER BY %s LIMIT %d", strings.Join(t.sorted, ", "), limit)
	found, err := t.query(append([]string{t.column, created}, t.selected...), where+order, args.Vars...)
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

// follows states the condition twice, because PostgreSQL and SQLite use the index
// for a comparison of rows, and MySQL only for the long form.
func (t *table) follows(args arguments, after key) string {
	short, long := fmt.Sprintf("(%s) > (%s)", strings.Join(t.keys, ", "), args.bind(after...)), []string{}
	for i := range after {
		long = append(long, t.compare(args, after[:i+1], ">"))
	}
	return short + " AND (" + strings.Join(long, " OR ") + ")"
}

// compare uses the operator for the last part of k, and = for the others.
func (t *table) compare(args arguments, k key, operator string) (condition string) {
	last := len(k) - 1
	for i, part := range k[:last] {
		condition += t.keys[i] + " = " + args.bind(part) + " AND "
	}
	return condition + t.keys[last] + " " + operator + " " + args.bind(k[last])
}

func (t *table) scan(found *sql.Rows) (row, error) {
	var id sql.NullString
	var created any
	targets := []any{&id, &created}
	for i, part := range t.model.PrimaryFields {
		if targets = append(targets, new(any)); t.selected[i] == t.keys[i] {
			targets[2+i] = reflect.New(part.IndirectFieldType).Interface()
		}
	}
	if err := found.Scan(targets...); err != nil {
		return row{}, err
	}
	switch {
	case id.String == fmt.Sprint(t.blanks[0]):
		id.String = ""
	case id.Valid && id.String == "" && len(t.blanks) == 1:
		t.blanks = append(t.blanks, "") // what MySQL puts in a new char column that is NOT NULL
	}
	at, err := t.timeOf(created)
	return row{targets[2:], id.String, at}, err
}

// timeOf reads a time, or the Unix time that GORM keeps in an integer field.
func (t *table) timeOf(value any) (time.Time, error) {
	var unix sql.NullInt64
	switch at, isTime := value.(time.Time); {
	case !isTime && unix.Scan(value) != nil:
		return at, fmt.Errorf("the driver gave a %T for %s, not a time", value, t.created.Name)
	case unix.Int64 == 0:
		return at, nil
	case t.created.AutoCreateTime == schema.UnixNanosecond:
		return time.Unix(0, unix.Int64), nil
	case t.created.AutoCreateTime == schema.UnixMillisecond:
		return time.UnixMilli(unix.Int64), nil
	}
	return time.Unix(unix.Int64, 0), nil
}

// write gives the rows their IDs if all of them are still empty, and otherwise changes none.
func (t *table) write(empty []row, ids []driver.Value) error {
	args, cases := t.newArguments(), make([]string, len(empty))
	for i, r := range empty {
		cases[i] = "WHEN " + t.compare(args, r.key, "=") + " THEN " + args.bind(ids[i])
	}
	// ELSE tells PostgreSQL the arguments' type.
	update := fmt.Sprintf("UPDATE %s SET %s = CASE %s ELSE %[2]s END", t.name, t.column, strings.Join(cases, " "))
	for _, field := range t.model.Fields {
		if name := t.db.Statement.Quote(field.DBName); field.AutoUpdateTime != 0 && t.model.FieldsByDBName[field.DBName] == field {
			update += ", " + name + " = " + name // stops MySQL's ON UPDATE CURRENT_TIMESTAMP
		}
	}
	update += t.whereEmpty(args, empty)
	countArgs := t.newArguments()
	where := t.whereEmpty(countArgs, empty)

	return t.db.Transaction(func(tx *gorm.DB) error {
		result, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, update, args.Vars...)
		if err != nil {
			return err
		}
		// A row counts as changed even if a trigger has put its old value back.
		changed, err := result.RowsAffected()
		left, errLeft := t.count(tx, where, countArgs.Vars...)
		if changed != int64(len(empty)) || left > 0 {
			return errors.Join(err, errors.New("the update left rows empty: a trigger or a policy may be stopping it"))
		}
		return errLeft
	})
}

// whereEmpty uses COALESCE to keep the database from searching an index of the column in place of the key's.
func (t *table) whereEmpty(args arguments, batch []row) string {
	where, keys := fmt.Sprintf(" WHERE COALESCE(%s, %s) IN (%s) AND ", t.column, args.bind(t.blanks[0]), args.bind(t.blanks...)), make([]string, len(batch))
	if len(t.keys) == 1 {
		for i, r := range batch {
			keys[i] = args.bind(r.key[0])
		}
		return where + t.keys[0] + " IN (" + strings.Join(keys, ", ") + ")"
	}
	for i, r := range batch {
		keys[i] = t.compare(args, r.key, "=")
	}
	return where + "(" + strings.Join(keys, " OR ") + ")"
}

// arguments collects those of one statement, in the order of its text.
type arguments struct{ *gorm.Statement }

func (t *table) newArguments() arguments { return arguments{&gorm.Statement{DB: t.db}} }

// bind returns the values' placeholders. Unlike GORM's AddVar, it never expands a value into a list.
func (a arguments) bind(values ...any) string {
	var list strings.Builder
	for _, value := range values {
		list.WriteString(", ")
		a.Vars = append(a.Vars, value)
		a.BindVarTo(&list, a.Statement, value)
	}
	return list.String()[2:]
}
