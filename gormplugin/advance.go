package gormplugin

import (
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/gormfield"
)

// AdvanceSuidsPast moves the block store of [WithSuidShard] past the largest
// Suid key in each model's table, and past any other Suid that the plugin fills
// there. Call it before any writer starts on a table that has keys from
// elsewhere, such as auto-increment: the first Suids are small numbers too.
// Calling it again does no harm.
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
	stmt := &gorm.Statement{DB: db, Table: db.Statement.Table, TableExpr: db.Statement.TableExpr}
	if err := stmt.Parse(model); err != nil {
		return err
	}
	table, ok := rows.TableName(stmt)
	if !ok {
		return fmt.Errorf("%q is not the plain name of a table", table)
	}
	found := false
	for _, name := range stmt.Schema.DBNames {
		field := stmt.Schema.FieldsByDBName[name]
		if id := describe(field); id != nil && id.Counted && (field.PrimaryKey || field.Tag.Get(gormfield.TagKey) == gormfield.TagAuto) {
			found = true
			if err := p.suidStore.AdvancePastColumn(db.Statement.Context, table, name); err != nil {
				return err
			}
		}
	}
	if !found {
		return errors.New("it has no Suid key")
	}
	return nil
}
