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
	"gorm.io/gorm"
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
	fields  []*plannedField
	upserts *upsert.Model
}

// plannedField is a field that must not be inserted empty.
type plannedField struct {
	*schema.Field
	id        *idtype.Description
	generator *generator // nil if the program must set the field
	advice    string     // for a row in which it is empty
}

// isFilled reports whether a zero in this field gets a new ID.
func (f *plannedField) isFilled(model *schema.Schema) bool {
	return f.generator != nil && (!rows.IsForeignKey(model, f.Field) || f.Tag.Get(gormfield.TagKey) == gormfield.TagAuto)
}

// planFor keeps no faulty plan, because a mask may be set later.
func (h *handle) planFor(stmt *gorm.Statement) (*plan, error) {
	model := stmt.Schema
	if cached, ok := h.plans.Load(model); ok {
		return cached.(*plan), nil
	}
	gormfield.ModelsOf(stmt.DB).Add(stmt.DB, model)
	made := &plan{upserts: upsert.NewModel(model)}
	for _, field := range model.Fields {
		if field.DBName != "" && model.FieldsByDBName[field.DBName] != field {
			continue // shadowed by a field of an outer struct
		}
		if err := h.planField(made, field); err != nil {
			return nil, gormfield.Error(field, err)
		}
	}
	for ref := range gormfield.References(model) {
		if err := checkForeignKey(ref.PrimaryKey, ref.ForeignKey); err != nil {
			return nil, gormfield.Error(ref.ForeignKey, err)
		}
	}
	cached, _ := h.plans.LoadOrStore(model, made)
	return cached.(*plan), nil
}

func (p *Plugin) planField(made *plan, field *schema.Field) error {
	id, tag := describe(field), field.Tag.Get(gormfield.TagKey)
	if err := checkField(field, id); err != nil {
		return err
	}
	add := func(g *generator, advice string) {
		made.fields = append(made.fields, &plannedField{field, id, g, advice})
	}
	programSetsKey := field.PrimaryKey && field.Creatable && !field.HasDefaultValue
	switch {
	case id == nil:
		if isLookalikeKey(field) {
			add(nil, `its type is not an ID type, so nothing fills it: use a typed ID such as types.Snowflake44Of[E], set it, or tag it idmint:"-"`)
		}
		return nil
	case field.AutoIncrement && id.Entity != nil && field == field.Schema.PrioritizedPrimaryField:
		made.upserts.AutoIncrement = field
		made.upserts.IDs = append(made.upserts.IDs, field)
	case tag == gormfield.TagSkip:
		if programSetsKey && len(field.Schema.PrimaryFields) == 1 && id.Entity != nil {
			add(nil, `under idmint:"-" nothing fills it: set it, or tag it gorm:"autoIncrement" if the database counts it`)
		}
	case id.Chosen && programSetsKey:
		add(nil, fmt.Sprintf("a %s is chosen, not generated: set it", id.Name))
		made.upserts.IDs = append(made.upserts.IDs, field)
	// Parts of a composite key usually refer to other rows, so only a tag fills one.
	case tag == gormfield.TagAuto, gormfield.IsSuppliedKey(field) && (id.Plain != uuidKey || p.generators[uuidKey.Type] != nil):
		add(p.generatorFor(id), `it is also a foreign key: set it, or tag it idmint:"auto"`)
		made.upserts.IDs = append(made.upserts.IDs, field)
	}
	if id.Prefix != "" && (field.PrimaryKey || tag == gormfield.TagAuto) {
		return p.claimPrefix(id)
	}
	return nil
}

// claimPrefix refuses an ID whose texts could also be read as those of an earlier model's entity.
func (p *Plugin) claimPrefix(id *idtype.Description) error {
	p.entitiesMu.Lock()
	defer p.entitiesMu.Unlock()
	for _, earlier := range p.entities {
		if err := idtype.PrefixClash(earlier, id); err != nil && earlier.Entity != id.Entity {
			return err
		}
	}
	if !slices.Contains(p.entities, id) {
		p.entities = append(p.entities, id)
	}
	return nil
}

// isLookalikeKey reports whether a key whose type is no ID asks GORM for an ID's column,
// as one does that is defined over an ID, or embeds one, and forwards its methods.
func isLookalikeKey(field *schema.Field) bool {
	typed, ok := reflect.New(field.IndirectFieldType).Interface().(schema.GormDataTypeInterface)
	return ok && gormfield.IsSuppliedKey(field) &&
		slices.Contains([]dialect.Storage{dialect.Integer, dialect.UUID}, dialect.Storage(typed.GormDataType()))
}

func checkField(field *schema.Field, id *idtype.Description) error {
	tag, tagged := field.Tag.Lookup(gormfield.TagKey)
	switch held := gormfield.Held(field); {
	case tag == gormfield.TagSkip:
		return nil
	case held != nil && held.Check() != nil:
		return held.Check()
	case tag == gormfield.TagAuto:
		return checkAuto(field, id)
	case strings.HasPrefix(tag, gormfield.TagDefault):
		_, err := gormfield.Default(field)
		return err
	case tagged || hasMisspeltTag(field):
		return fmt.Errorf(`the tag %#q is misspelt: write idmint:"auto", idmint:"-" or idmint:"default:…"`, field.Tag)
	case field.AutoIncrement && id != nil && id.Plain != uuidKey && (id.Entity == nil || id.Storage != dialect.Integer):
		return errors.New(`the autoIncrement tag needs a masked ID, or a typed one that is stored as an integer: remove the tag, or add idmint:"-"`)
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
		return fmt.Errorf(`a %s is chosen, not generated: remove idmint:"auto"`, id.Name)
	case field.DBName == "" || !field.Creatable:
		return errors.New(`idmint:"auto" needs a column that GORM inserts`)
	case field.AutoIncrement:
		return errors.New(`GORM makes this key auto-increment, and would overwrite the ID: add gorm:"autoIncrement:false"`)
	case field.HasDefaultValue:
		return errors.New(`idmint:"auto" and a default both fill it: keep one`)
	}
	return nil
}

// checkForeignKey refuses a field that would lose an ID, show it as another entity's, or show a masked one.
func checkForeignKey(key, foreign *schema.Field) error {
	from, to := gormfield.Held(key), gormfield.Held(foreign)
	renames := from != nil && to != nil && from.Prefix != "" && to.Prefix != "" && from.Prefix != to.Prefix
	switch {
	case foreign.Tag.Get(gormfield.TagKey) != gormfield.TagSkip && (renames || losesID(key, foreign.IndirectFieldType)):
		return fmt.Errorf("a %v cannot hold the ID in %s.%s: give it the key's type, %v",
			foreign.IndirectFieldType, key.Schema.Name, key.Name, key.IndirectFieldType)
	case from != nil && from.Masked && (to == nil || !to.Masked) && foreign.Tag.Get("json") != "-":
		return fmt.Errorf(`a %v would show the integer that %s.%s masks: give it the key's type, %v, or tag it json:"-"`,
			foreign.IndirectFieldType, key.Schema.Name, key.Name, key.IndirectFieldType)
	}
	return nil
}

// losesID reports whether the Go conversion by which GORM copies a key can cut it short, or make it one character.
func losesID(key *schema.Field, foreign reflect.Type) bool {
	id := describe(key)
	switch zero := reflect.Zero(foreign); {
	case id == nil || id.Storage != dialect.Integer:
		return false
	case zero.CanInt(), zero.CanUint():
		return foreign.Bits() < 64
	case foreign.Kind() == reflect.String && idtype.Of(foreign) == nil:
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
	if t.PkgPath() == "uuid" && t.Name() == "UUID" { // the standard library's, which Go 1.25 cannot import
		standard := *uuidKey
		standard.Type = t
		return &standard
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
