package gormplugin

import (
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
)

type tableColumn struct{ table, column string }

// checkTable moves the block store past a column's keys, before the first Suid for
// it. Copied rows and auto-increment keys are small numbers, as the first Suids are.
// Two goroutines may both check: a lock could wait on a transaction that holds the
// last connection.
func (p *Plugin) checkTable(stmt *gorm.Statement, field *schema.Field, id *idtype.Description) error {
	if !id.Counted || p.suidStore == nil {
		return nil
	}
	table, isPlain := rows.TableName(stmt)
	key := tableColumn{table, field.DBName}
	if _, done := p.checked.Load(key); done || !isPlain {
		return nil
	}
	conn, _ := rows.HeldConnection(stmt)
	err := p.suidStore.AdvancePastKeys(stmt.Context, conn, table, field.DBName)
	if err == nil {
		p.checked.Store(key, true)
	}
	return err
}

// checkInsert is checkTable, without the map lookup for a plain insert into the model's own table.
func (p *Plugin) checkInsert(stmt *gorm.Statement, field *plannedField) error {
	isOwn := stmt.Table == stmt.Schema.Table && stmt.TableExpr == nil && len(stmt.Clauses) == 0
	if isOwn && field.checked.Load() {
		return nil
	}
	err := p.checkTable(stmt, field.Field, field.id)
	if isOwn && err == nil {
		field.checked.Store(true)
	}
	return err
}

// checkModelTable calls checkTable for the Suid columns of db's model, if it has one.
func (p *Plugin) checkModelTable(db *gorm.DB) error {
	if db.Statement.Model == nil {
		return nil
	}
	stmt, fields, err := suidFields(db, db.Statement.Model)
	for i := 0; i < len(fields) && err == nil; i++ {
		err = p.checkTable(stmt, fields[i], describe(fields[i]))
	}
	return err
}

// AdvanceSuidsPast moves the block store of [WithSuidShard] past the largest Suid
// key in each model's table, and past any other Suid that the plugin fills there.
// The first insert into a table does that too, so call this only for keys that it
// leaves out as strays, or for rows that were copied in later. Calling it again
// does no harm.
func (p *Plugin) AdvanceSuidsPast(db *gorm.DB, models ...any) error {
	if err := checkDB(db); err != nil {
		return err
	}
	_, held := rows.HeldConnection(db.Statement)
	switch {
	case db.DryRun:
		return nil
	case p.suidStore == nil:
		return errors.New("gormplugin: AdvanceSuidsPast needs a plugin that has WithSuidShard and was passed to db.Use")
	case held:
		return fmt.Errorf("gormplugin: AdvanceSuidsPast: %w", errHeldConnection)
	}
	for _, model := range models {
		if err := p.advancePast(db, model); err != nil {
			return fmt.Errorf("gormplugin: advancing past %T: %w", model, err)
		}
	}
	return nil
}

func (p *Plugin) advancePast(db *gorm.DB, model any) error {
	stmt, fields, err := suidFields(db, model)
	if err != nil {
		return err
	}
	table, isPlain := rows.TableName(stmt)
	switch {
	case !isPlain:
		return fmt.Errorf("%q is not the plain name of a table", table)
	case len(fields) == 0:
		return errors.New("it has no Suid key")
	}
	for i := 0; i < len(fields) && err == nil; i++ {
		err = p.suidStore.AdvancePastColumn(stmt.Context, table, fields[i].DBName)
	}
	return err
}

// suidFields returns a statement on a model's table, and its keys and tagged fields that hold Suids.
func suidFields(db *gorm.DB, model any) (stmt *gorm.Statement, fields []*schema.Field, err error) {
	from := db.Statement
	stmt = &gorm.Statement{DB: db, ConnPool: from.ConnPool, Context: from.Context, Table: from.Table, TableExpr: from.TableExpr}
	if err := stmt.Parse(model); err != nil {
		return nil, nil, err
	}
	for _, name := range stmt.Schema.DBNames {
		field := stmt.Schema.FieldsByDBName[name]
		if id := describe(field); id != nil && id.Counted && (field.PrimaryKey || field.Tag.Get(gormfield.TagKey) == gormfield.TagAuto) {
			fields = append(fields, field)
		}
	}
	return stmt, fields, nil
}
