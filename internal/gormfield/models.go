package gormfield

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

const modelsName = "idmint:models"

// Models is the models that one gorm.DB has used or migrated, which GORM does not export.
// It is kept among the plugins of that DB, so that every session finds it.
type Models struct {
	tables sync.Map // from a model to the result of Add
	fields sync.Map // from a tableColumn to its ID field, or to nil if two models disagree
	keys   sync.Map // from a tableColumn to its field, if that is a model's key and no ID
}

type tableColumn struct{ table, column string }

// keyOf ignores case, as SQL does, and the default schemas of PostgreSQL and SQLite.
func keyOf(table, column string) tableColumn {
	return tableColumn{strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(table), "public."), "main."), strings.ToLower(column)}
}

// Name implements gorm.Plugin.
func (*Models) Name() string { return modelsName }

// Initialize implements gorm.Plugin.
func (*Models) Initialize(*gorm.DB) error { return nil }

// ModelsOf returns nil for a database without the plugin.
func ModelsOf(db *gorm.DB) *Models {
	models, _ := db.Plugins[modelsName].(*Models)
	return models
}

// Add records a model and all that its relations lead to, and returns the nearest for each table.
func (m *Models) Add(db *gorm.DB, model *schema.Schema) map[string]*schema.Schema {
	if m == nil || model == nil {
		return nil
	}
	if known, ok := m.tables.Load(model); ok {
		return known.(map[string]*schema.Schema)
	}
	tables := make(map[string]*schema.Schema)
	for queue := []*schema.Schema{model}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; next != nil && tables[next.Table] == nil {
			tables[next.Table] = next
			m.addFields(next)
			_ = (&gorm.Statement{DB: db}).Parse(reflect.New(next.ModelType).Interface()) // waits for a goroutine that is parsing it
			all := &next.Relationships
			for _, relation := range slices.Concat(all.BelongsTo, all.HasOne, all.HasMany, all.Many2Many) {
				queue = append(queue, relation.FieldSchema, relation.JoinTable)
			}
		}
	}
	m.tables.Store(model, tables)
	return tables
}

func (m *Models) addFields(model *schema.Schema) {
	for column, field := range model.FieldsByDBName {
		if key := keyOf(model.Table, column); IsChecked(field) {
			if known, _ := m.fields.LoadOrStore(key, field); known != nil && !Fits(Held(known.(*schema.Field)), Held(field)) {
				m.fields.Store(key, nil)
			}
		} else if field == model.PrioritizedPrimaryField && Held(field) == nil {
			m.keys.Store(key, field)
		}
	}
}

// Field returns the ID field of a column, or nil. It serves the statements that have
// no model: raw SQL, and GORM's update of the rows of a many-to-many relation.
func (m *Models) Field(table, column string) *schema.Field {
	known, _ := m.fields.Load(keyOf(table, column))
	field, _ := known.(*schema.Field)
	return field
}

// OrdinaryKey returns the field of a column that is a model's key and no ID, or nil.
func (m *Models) OrdinaryKey(table, column string) *schema.Field {
	known, _ := m.keys.Load(keyOf(table, column))
	field, _ := known.(*schema.Field)
	return field
}
