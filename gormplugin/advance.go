package gormplugin

import (
	"database/sql"
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// AdvanceSuidsPast moves the block store of [WithSuidShard] past the largest Suid
// key in each model's table, and past any other Suid that the plugin fills there.
// The first insert into a table does that too, so call this only for keys that it
// leaves out as strays, or for rows that were copied in later. Calling it again
// does no harm.
func (*Plugin) AdvanceSuidsPast(db *gorm.DB, models ...any) error {
	h, err := handleOf(db)
	if err != nil || db.DryRun {
		return err
	}
	if h.store == nil {
		return errors.New("gormplugin: AdvanceSuidsPast needs a plugin that has WithSuidShard")
	}
	if _, held := rows.HeldConnection(db.Statement); held {
		return fmt.Errorf("gormplugin: AdvanceSuidsPast %w", errHeldConnection)
	}
	for _, model := range models {
		if err := h.advancePast(db, model); err != nil {
			return fmt.Errorf("gormplugin: advancing past %T: %w", model, err)
		}
	}
	return nil
}

func (h *handle) advancePast(db *gorm.DB, model any) error {
	stmt, err := insertInto(db, model)
	if err := errors.Join(err, h.checkOpen()); err != nil {
		return err
	}
	table, isPlain := rows.TableName(stmt)
	fields := suidFields(stmt.Schema)
	switch {
	case !isPlain:
		return fmt.Errorf("%q is not the plain name of a table", table)
	case len(fields) == 0:
		return errors.New("it has no Suid key")
	}
	for _, field := range fields {
		var largest types.Suid
		column := stmt.Quote(clause.Column{Name: field.DBName})
		query := "SELECT MAX(" + column + ") FROM " + stmt.Quote(clause.Table{Name: table}) + " WHERE " + column + " > 0"
		if err := stmt.ConnPool.QueryRowContext(stmt.Context, query).Scan(&largest); err != nil {
			return err
		}
		if err := h.ids.store.AdvancePast(stmt.Context, largest); err != nil {
			return err
		}
	}
	return nil
}

// suidColumn is a column of Suids, in one of the databases that a handle writes to.
type suidColumn struct {
	pool        *sql.DB
	table, name string
}

// passKeys moves the block store past a column's keys, before the first Suid for
// it. Copied rows and auto-increment keys are small numbers, as the first Suids are.
// Two goroutines may both check: a lock could wait on a transaction that holds the
// last connection.
//
// If the database has no such column, passKeys returns it, and looks again next time.
func (h *handle) passKeys(stmt *gorm.Statement, field *schema.Field, id *idtype.Description) (missing []suidColumn, _ error) {
	if !id.Counted || h.store == nil {
		return nil, nil
	}
	table, isPlain := rows.TableName(stmt)
	column := suidColumn{h.poolOf(stmt), table, field.DBName}
	if _, done := h.checked.Load(column); done || !isPlain {
		return nil, nil
	}
	if err := h.checkOpen(); err != nil {
		return nil, err
	}
	store := h.ids.store
	conn, held := rows.HeldConnection(stmt)
	if !h.isIDDatabase(column.pool) {
		store = h.remoteStore
		if !held {
			conn = column.pool
		}
	}
	switch err := store.AdvancePastKeys(stmt.Context, conn, table, field.DBName); {
	case errors.Is(err, sqlx.ErrNoKeyColumn):
		return []suidColumn{column}, nil
	case err != nil:
		return nil, err
	}
	h.checked.Store(column, true)
	return nil, nil
}

// stopLookingFor is called when an insert has succeeded. If a column was missing, a sharding
// plugin or a proxy rewrites the table's name, and each further search would be in vain.
func (h *handle) stopLookingFor(stmt *gorm.Statement, missing []suidColumn) {
	for _, column := range missing {
		if _, warned := h.checked.Swap(column, true); !warned {
			stmt.Logger.Warn(stmt.Context, "gormplugin: the store cannot read %s.%s, so a new Suid fails its insert if an older row has that key: "+
				"call AdvanceSuidsPast for each table behind that name", column.table, column.name)
		}
	}
}

// checkModelFor prepares for an ID that is drawn ahead of an insert into db's model, if it has one.
func (h *handle) checkModelFor(db *gorm.DB, id *idtype.Description) error {
	if db.Statement.Model == nil {
		return nil
	}
	stmt, err := insertInto(db, db.Statement.Model)
	if err != nil {
		return err
	}
	if key := stmt.Schema.PrioritizedPrimaryField; key != nil && key.AutoIncrement && key.IndirectFieldType == id.Type {
		return fmt.Errorf("the database counts %s.%s, so only an insert can give it", stmt.Schema.Name, key.Name)
	}
	for _, field := range suidFields(stmt.Schema) {
		if _, err := h.passKeys(stmt, field, id); err != nil {
			return err
		}
	}
	return nil
}

// insertInto returns a statement on the table and the connection that db would insert a model into.
func insertInto(db *gorm.DB, model any) (*gorm.Statement, error) {
	stmt := db.Session(&gorm.Session{Initialized: true}).Statement
	if err := stmt.Parse(model); err != nil {
		return nil, err
	}
	if route := db.Callback().Update().Get(resolverName); route != nil {
		route(stmt.DB)
	}
	return stmt, nil
}

// suidFields returns a model's keys and tagged fields that hold Suids.
func suidFields(model *schema.Schema) (fields []*schema.Field) {
	for _, name := range model.DBNames {
		field := model.FieldsByDBName[name]
		if id := describe(field); id != nil && id.Counted && (field.PrimaryKey || field.Tag.Get(gormfield.TagKey) == gormfield.TagAuto) {
			fields = append(fields, field)
		}
	}
	return fields
}
