// Package values checks what a statement writes to an ID column, compares it with,
// or reads it into. GORM takes these values as any, and would send text to a bigint.
//
// It checks the finished SQL and its variables, as GORM hands them to the database.
// So it does not matter which method, clause or plugin named the column.
package values

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/sqltext"
)

// Install wraps each of GORM's callbacks that run SQL.
func Install(db *gorm.DB) error {
	callbacks, models := db.Callback(), new(gormfield.Models)
	db.Plugins[models.Name()] = models
	return errors.Join(
		wrap(callbacks.Create(), "gorm:create", create),
		wrap(callbacks.Query(), "gorm:query", query),
		wrap(callbacks.Update(), "gorm:update", update),
		wrap(callbacks.Delete(), "gorm:delete", run),
		wrap(callbacks.Row(), "gorm:row", openRows),
		wrap(callbacks.Raw(), "gorm:raw", run),
	)
}

type callback = func(*gorm.DB)

// processor is the callbacks of one kind of statement. GORM exports neither its type nor R.
type processor[R interface{ Register(string, callback) error }] interface {
	Get(name string) callback
	Replace(name string, fn callback) error
	After(name string) R
}

func wrap[R interface{ Register(string, callback) error }](p processor[R], name string, wrapper func(*gorm.DB, callback)) error {
	wrapped := p.Get(name)
	if wrapped == nil {
		return fmt.Errorf("gormplugin: the database has no %s callback", name)
	}
	return errors.Join(
		p.Replace(name, func(db *gorm.DB) { wrapper(db, wrapped) }),
		p.After("*").Register("idmint:mask_log", maskLog),
	)
}

// maskLog replaces masked IDs by their text once a statement has run, because
// GORM's log shows what Value returns. The SQL of a dry run must stay able to run.
func maskLog(db *gorm.DB) {
	if db.DryRun {
		return
	}
	for i, variable := range db.Statement.Vars {
		if array, ok := variable.(idArray); ok && array.IDs().Type().Elem().Kind() == reflect.String {
			db.Statement.Vars[i] = fmt.Sprint(array.IDs())
		}
		value := reflect.Indirect(reflect.ValueOf(variable))
		if value.Kind() == reflect.Struct && value.NumField() > 0 && value.Field(0).Kind() == reflect.String { // perhaps a sql.Null
			value, _ = gormfield.IDIn(variable)
		}
		if value.Kind() == reflect.String && value.NumMethod() > 0 && idtype.Of(value.Type()) != nil {
			db.Statement.Vars[i] = value.String()
			maskDuplicate(db.Error, variable, value.String())
		}
	}
}

// maskDuplicate gives an ID's text to MySQL's "Duplicate entry '7-ann'", which has its stored value.
// It edits the driver's error, because a wrapper would fail a program's type assertion.
func maskDuplicate(err error, id any, text string) {
	if cause := reflect.Indirect(reflect.ValueOf(err)); cause.Kind() == reflect.Struct && cause.Type().Name() == "MySQLError" {
		message, stored := cause.FieldByName("Message"), fmt.Sprint(sent(id))
		if message.CanSet() && text != "" && strings.Contains(message.String(), "Duplicate entry") && strings.Contains(message.String(), stored) {
			message.SetString(regexp.MustCompile(`(['-])`+regexp.QuoteMeta(stored)+`\b`).ReplaceAllString(message.String(), "${1}"+text))
		}
	}
}

func run(db *gorm.DB, gormCallback callback) { newStatement(db).run(gormCallback) }

// openRows checks no result, as the program has yet to say what it will scan the rows into.
func openRows(db *gorm.DB, gormRow callback) {
	s := newStatement(db)
	s.row = nil
	s.run(gormRow)
}

// statement is one run of a GORM statement. It takes the place of the statement's
// pool for that time, because GORM builds and sends the SQL in one callback.
type statement struct {
	gorm.ConnPool
	stmt   *gorm.Statement
	models *gormfield.Models
	tables map[string]*schema.Schema // the statement's own model, and those related to it

	outerVariables int                      // a subquery's Vars start with those of the statement round it
	integers       map[sqltext.Column]bool  // the answers of holdsIntegers
	row            reflect.Type             // what each row is read into, if that may lose the types of IDs
	ids            map[string]*schema.Field // if that is a map, its ID columns by their keys
}

func newStatement(db *gorm.DB) *statement {
	s := &statement{ConnPool: db.Statement.ConnPool, stmt: db.Statement, models: gormfield.ModelsOf(db)}
	s.tables, s.row = s.models.Add(db, s.stmt.Schema), rowToCheck(s.stmt)
	if s.stmt.SQL.Len() == 0 {
		s.outerVariables = len(s.stmt.Vars)
	}
	return s
}

func (s *statement) run(gormCallback callback) {
	db := s.stmt.DB
	if !db.DryRun {
		s.stmt.ConnPool = s.asPool()
		defer func() { s.stmt.ConnPool = s.ConnPool }()
	}
	gormCallback(db)
	s.finishMaps()
	if db.DryRun && db.Error == nil {
		if _, err := s.check(s.stmt.SQL.String(), s.stmt.Vars); db.AddError(err) != nil && refusalIn(s.stmt.Vars) == nil {
			s.stmt.Vars = append(s.stmt.Vars, Refusal{err})
		}
	}
}

// asPool returns a pool that can do all that the statement's own can, for a plugin
// that has wrapped GORM's callback earlier.
func (s *statement) asPool() gorm.ConnPool {
	if tx, ok := s.ConnPool.(gorm.TxCommitter); ok {
		return &inTransaction{s, tx}
	}
	return s
}

type inTransaction struct {
	*statement
	gorm.TxCommitter
}

// BeginTx implements gorm.ConnPoolBeginner.
func (s *statement) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	tx, begun := s.stmt.WithContext(ctx), *s
	tx.Statement.ConnPool, tx.Error = s.ConnPool, nil
	if tx = tx.Begin(options); tx.Error != nil {
		return nil, tx.Error
	}
	begun.ConnPool = tx.Statement.ConnPool
	return begun.asPool(), nil
}

// GetDBConn implements gorm.GetDBConnector.
func (s *statement) GetDBConn() (*sql.DB, error) {
	return (&gorm.DB{Config: &gorm.Config{ConnPool: s.ConnPool}}).DB()
}

// ExecContext implements gorm.ConnPool.
func (s *statement) ExecContext(ctx context.Context, query string, variables ...any) (sql.Result, error) {
	query, err := s.check(query, variables)
	if err != nil {
		return nil, err
	}
	return s.ConnPool.ExecContext(ctx, query, variables...)
}

// QueryContext implements gorm.ConnPool.
func (s *statement) QueryContext(ctx context.Context, query string, variables ...any) (*sql.Rows, error) {
	query, err := s.check(query, variables)
	if err != nil {
		return nil, err
	}
	result, err := s.ConnPool.QueryContext(ctx, query, variables...)
	if err == nil && s.row != nil {
		if err := s.checkResult(query, result); err != nil {
			return nil, errors.Join(err, result.Close())
		}
	}
	return result, err
}

// QueryRowContext implements gorm.ConnPool. Only database/sql can put an error into a Row.
func (s *statement) QueryRowContext(ctx context.Context, query string, variables ...any) *sql.Row {
	query, err := s.check(query, variables)
	if err != nil {
		variables = slices.Repeat([]any{Refusal{err}}, max(len(variables), 1))
	}
	return s.ConnPool.QueryRowContext(ctx, query, variables...)
}

// Refusal is a variable that fails its statement. GORM drops the errors of a
// subquery, and keeps its variables.
type Refusal struct{ Err error }

// Value implements driver.Valuer.
func (r Refusal) Value() (driver.Value, error) { return nil, r.Err }

func refusalIn(variables []any) error {
	for _, variable := range variables {
		if refusal, ok := variable.(Refusal); ok {
			return refusal.Err
		}
	}
	return nil
}
