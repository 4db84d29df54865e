package gormplugin

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/gormplugin/internal/upsert"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

const (
	tagKey  = "idmint"
	tagAuto = "auto"
	tagSkip = "-"
)

// plan lists the fields of one model that the plugin fills or checks.
type plan struct {
	fields  []plannedField
	upserts upsert.Model
	err     error // a fault in the model
}

type plannedField struct {
	*schema.Field
	id        *idtype.Description
	generator *generator
	tagged    bool
}

// isFilled reports whether a zero in this field gets a new ID.
func (f plannedField) isFilled(model *schema.Schema) bool {
	return !f.id.Chosen && (f.tagged || !rows.IsForeignKey(model, f.Field))
}

func (p *Plugin) planFor(model *schema.Schema) *plan {
	cached, ok := p.plans.Load(model)
	if !ok {
		cached, _ = p.plans.LoadOrStore(model, p.newPlan(model))
	}
	return cached.(*plan)
}

func (p *Plugin) newPlan(model *schema.Schema) *plan {
	made := &plan{err: checkForeignKeys(model)}
	for _, field := range model.Fields {
		if made.err != nil || field.DBName != "" && model.FieldsByDBName[field.DBName] != field {
			continue // shadowed by a field of an outer struct
		}
		id := describe(field)
		if planned, err := p.isPlanned(model, field, id); err != nil {
			made.err = fieldError(model, field, err)
		} else if planned {
			made.fields = append(made.fields, plannedField{field, id, p.generatorFor(id), field.Tag.Get(tagKey) == tagAuto})
			made.upserts.IDs = append(made.upserts.IDs, field)
		}
	}
	return made
}

func (p *Plugin) isPlanned(model *schema.Schema, field *schema.Field, id *idtype.Description) (bool, error) {
	tag, tagged := field.Tag.Lookup(tagKey)
	switch {
	case tag == tagSkip:
		return false, nil
	case tag == tagAuto:
		return true, checkAuto(field, id)
	case tagged || hasMisspeltTag(field):
		return false, fmt.Errorf("the tag `%s` is misspelt: write %s:%q or %[2]s:%[4]q", field.Tag, tagKey, tagAuto, tagSkip)
	case id == nil || id == uuidKey && p.generators[id.Type] == nil:
		return false, nil
	case field.AutoIncrement:
		return false, errors.New(`the autoIncrement tag would keep it from getting an ID: remove the tag, or add idmint:"-"`)
	}
	// Parts of a composite key usually refer to other rows, so none is generated.
	return field.PrimaryKey && field.Creatable && !field.HasDefaultValue && (id.Chosen || len(model.PrimaryFields) == 1), nil
}

// hasMisspeltTag finds the tag in another case, without quotes, or inside GORM's tag.
func hasMisspeltTag(field *schema.Field) bool {
	_, inGORMTag := field.TagSettings[strings.ToUpper(tagKey)]
	return inGORMTag || slices.ContainsFunc(strings.Fields(strings.ToLower(string(field.Tag))), func(word string) bool {
		return word == tagKey || strings.HasPrefix(word, tagKey+":")
	})
}

func checkAuto(field *schema.Field, id *idtype.Description) error {
	switch {
	case id == nil:
		return fmt.Errorf(`idmint:"auto" needs a Snowflake44, Suid, RONUUID, uuid.UUID or int64, not a %v`, field.FieldType)
	case id.Chosen:
		return errors.New(`tokens are chosen, not generated: remove idmint:"auto"`)
	case field.DBName == "" || !field.Creatable:
		return errors.New(`idmint:"auto" needs a column that GORM inserts`)
	case field.AutoIncrement:
		return errors.New(`GORM makes this key auto-increment, and would overwrite the ID: add gorm:"autoIncrement:false"`)
	case field.HasDefaultValue:
		return errors.New(`idmint:"auto" and a default both fill it: keep one`)
	}
	return nil
}

// checkForeignKeys refuses a relation through which GORM would lose an ID. GORM
// copies a key by a Go conversion, which can cut it short or make it one character.
func checkForeignKeys(model *schema.Schema) error {
	model.Relationships.Mux.RLock()
	defer model.Relationships.Mux.RUnlock()
	for _, relation := range model.Relationships.Relations {
		for _, ref := range relation.References {
			key, foreign := ref.PrimaryKey, ref.ForeignKey
			if key != nil && foreign.Tag.Get(tagKey) != tagSkip && losesID(key, foreign.IndirectFieldType) {
				return fieldError(foreign.Schema, foreign, fmt.Errorf("a %v cannot hold the ID in %s.%s: make it a %v, or an int64",
					foreign.IndirectFieldType, key.Schema.Name, key.Name, key.IndirectFieldType))
			}
		}
	}
	return nil
}

func losesID(key *schema.Field, foreign reflect.Type) bool {
	id := describe(key)
	switch zero := reflect.Zero(foreign); {
	case id == nil || id.Storage != dialect.Integer:
		return false
	case zero.CanInt(), zero.CanUint():
		return foreign.Bits() < 64
	case foreign.Kind() == reflect.String:
		return id.Type == key.IndirectFieldType // GORM writes a plain int64 in decimal
	default:
		return zero.CanFloat()
	}
}

func fieldError(model *schema.Schema, field *schema.Field, err error) error {
	return fmt.Errorf("gormplugin: %s.%s: %w", model.Name, field.Name, err)
}

// describe returns the description of the IDs in a field, or nil if it holds none.
// Two kinds of field cannot describe themselves: a tagged int64, and a uuid.UUID.
func describe(field *schema.Field) *idtype.Description {
	if field.IndirectFieldType == reflect.TypeFor[int64]() && field.Tag.Get(tagKey) == tagAuto {
		return idtype.For[types.Snowflake44]()
	}
	return describeType(field.IndirectFieldType)
}

func describeType(t reflect.Type) *idtype.Description {
	if t == uuidKey.Type {
		return uuidKey
	}
	return idtype.Of(t)
}

var uuidKey = func() *idtype.Description {
	id := &idtype.Description{
		Type: reflect.TypeFor[uuid.UUID](), Name: "UUID", Storage: dialect.UUID, Check: func() error { return nil },
		Timeline: &idtype.Timeline{Bound: uuidV7Bound, VersionDigits: "7", VersionPlace: 15},
	}
	id.Plain = id
	return id
}()

func uuidV7Bound(t time.Time) driver.Valuer {
	const lastMilli = 1<<48 - 1
	var id uuid.UUID
	switch {
	case t.After(time.UnixMilli(lastMilli)):
		return uuid.Max
	case t.After(time.UnixMilli(0)):
		binary.BigEndian.PutUint64(id[:], uint64(t.UnixMilli())<<16)
	}
	return id
}
