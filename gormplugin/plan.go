package gormplugin

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/gormplugin/internal/upsert"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// plan lists the fields of one model that the plugin fills or checks.
type plan struct {
	fields       []*plannedField
	upserts      upsert.Model
	lookalikeKey *schema.Field // a key that nothing fills, as its type only looks like an ID
}

type plannedField struct {
	*schema.Field
	id        *idtype.Description
	generator *generator
	tagged    bool
	checked   atomic.Bool // checkTable has run for the model's own table
}

// isFilled reports whether a zero in this field gets a new ID.
func (f *plannedField) isFilled(model *schema.Schema) bool {
	return !f.id.Chosen && (f.tagged || !rows.IsForeignKey(model, f.Field))
}

// planFor keeps no faulty plan, because a mask may be set later.
func (p *Plugin) planFor(model *schema.Schema) (*plan, error) {
	if cached, ok := p.plans.Load(model); ok {
		return cached.(*plan), nil
	}
	made := new(plan)
	for _, field := range model.Fields {
		if field.DBName != "" && model.FieldsByDBName[field.DBName] != field {
			continue // shadowed by a field of an outer struct
		}
		id := describe(field)
		if err := checkField(field, id); err != nil {
			return nil, gormfield.Error(field, err)
		}
		switch tag := field.Tag.Get(gormfield.TagKey); {
		case id == nil && gormfield.IsSuppliedKey(field) && imitatesID(field):
			made.lookalikeKey = field
		case id == nil || tag == gormfield.TagSkip:
		case tag == gormfield.TagAuto || p.isPlannedKey(field, id):
			made.fields = append(made.fields, &plannedField{Field: field, id: id, generator: p.generatorFor(id), tagged: tag == gormfield.TagAuto})
			made.upserts.IDs = append(made.upserts.IDs, field)
		}
	}
	if err := checkForeignKeys(model); err != nil {
		return nil, err
	}
	cached, _ := p.plans.LoadOrStore(model, made)
	return cached.(*plan), nil
}

// isPlannedKey reports whether an ID field with no tag is filled or checked. Parts
// of a composite key usually refer to other rows, so none is generated.
func (p *Plugin) isPlannedKey(field *schema.Field, id *idtype.Description) bool {
	if id.Chosen {
		return field.PrimaryKey && field.Creatable && !field.HasDefaultValue
	}
	return gormfield.IsSuppliedKey(field) && (id != uuidKey || p.generators[id.Type] != nil)
}

// imitatesID reports whether a type that is no ID asks GORM for an ID's column,
// as one does that is defined over an ID, or embeds one, and forwards its methods.
func imitatesID(field *schema.Field) bool {
	typed, ok := reflect.New(field.IndirectFieldType).Interface().(schema.GormDataTypeInterface)
	return ok && slices.Contains([]dialect.Storage{dialect.Integer, dialect.UUID}, dialect.Storage(typed.GormDataType()))
}

func checkField(field *schema.Field, id *idtype.Description) error {
	tag, tagged := field.Tag.Lookup(gormfield.TagKey)
	if held := gormfield.Held(field); held != nil && tag != gormfield.TagSkip {
		if err := held.Check(); err != nil {
			return err
		}
	}
	switch {
	case tag == gormfield.TagSkip:
		return nil
	case tag == gormfield.TagAuto:
		return checkAuto(field, id)
	case strings.HasPrefix(tag, gormfield.TagDefault):
		_, err := gormfield.Default(field)
		return err
	case tagged || hasMisspeltTag(field):
		return fmt.Errorf(`the tag %#q is misspelt: write idmint:"auto", idmint:"-" or idmint:"default:…"`, field.Tag)
	case field.AutoIncrement && id != nil && id != uuidKey:
		return errors.New(`the autoIncrement tag would keep it from getting an ID: remove the tag, or add idmint:"-"`)
	}
	return nil
}

// hasMisspeltTag finds the tag in another case, without quotes, or inside GORM's tag.
func hasMisspeltTag(field *schema.Field) bool {
	_, inGORMTag := field.TagSettings[strings.ToUpper(gormfield.TagKey)]
	return inGORMTag || slices.ContainsFunc(strings.Fields(strings.ToLower(string(field.Tag))), func(word string) bool {
		return word == gormfield.TagKey || strings.HasPrefix(word, gormfield.TagKey+":")
	})
}

func checkAuto(field *schema.Field, id *idtype.Description) error {
	switch {
	case id == nil:
		return fmt.Errorf(`idmint:"auto" needs a generated ID, a uuid.UUID or an int64, not a %v`, field.FieldType)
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
			if key != nil && foreign.Tag.Get(gormfield.TagKey) != gormfield.TagSkip && (losesID(key, foreign.IndirectFieldType) || renamesID(key, foreign)) {
				return gormfield.Error(foreign, fmt.Errorf("a %v cannot hold the ID in %s.%s: give it the key's type, %v",
					foreign.IndirectFieldType, key.Schema.Name, key.Name, key.IndirectFieldType))
			}
		}
	}
	return nil
}

// renamesID reports whether a foreign key would show its key as another entity's ID.
func renamesID(key, foreign *schema.Field) bool {
	from, to := gormfield.Held(key), gormfield.Held(foreign)
	return from != nil && to != nil && from.Prefix != "" && to.Prefix != "" && from.Prefix != to.Prefix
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

// describe returns the description of the IDs in a field, or nil if it holds none.
// Two kinds of field cannot describe themselves: a tagged int64, and a uuid.UUID.
func describe(field *schema.Field) *idtype.Description {
	if field.IndirectFieldType == reflect.TypeFor[int64]() && field.Tag.Get(gormfield.TagKey) == gormfield.TagAuto {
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
