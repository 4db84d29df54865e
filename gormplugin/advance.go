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
	if !h.hasStore {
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
	if err := errors.Join(err, h.openErr); err != nil {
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
// A column may be missing because a sharding plugin or a proxy rewrites its table's name.
// So an insert does not look for it again until one has failed, as it does with no table.
func (r request) passKeys(field *schema.Field) error {
	table, isPlain := rows.TableName(r.stmt)
	column := suidColumn{r.poolOf(r.stmt), table, field.DBName}
	if _, done := r.passed.Load(column); done || !isPlain {
		return nil
	}
	if _, missing := r.missing.Load(column); missing {
		return nil
	}
	store := r.ids.store
	conn, held := rows.HeldConnection(r.stmt)
	if !r.isIDDatabase(column.pool) {
		store = r.remoteStore
		if !held {
			conn = column.pool
		}
	}
	switch err := store.AdvancePastKeys(r.stmt.Context, conn, table, field.DBName); {
	case err == nil:
		r.passed.Store(column, true)
	case !errors.Is(err, sqlx.ErrNoKeyColumn):
		return err
	case !r.ahead:
		r.missing.Store(column, true)
		r.stmt.Logger.Warn(r.stmt.Context, "gormplugin: the store cannot read %s.%s, so a new Suid fails its insert if an older row has that key: "+
			"if the name stands for other tables, call AdvanceSuidsPast for each", table, field.DBName)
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
