package gormplugin

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/google/uuid"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/types"
)

// plan lists the fields of one model that the plugin looks after.
type plan struct {
	fields        []plannedField
	uniqueIndexes func() []uniqueIndex
	err           error
}

type plannedField struct {
	*schema.Field
	generator anyGenerator // nil for a token
	tagged    bool
}

// isUnique reports whether a field is in the key, or has a unique index of its own.
func (p *plan) isUnique(field *schema.Field) bool {
	return field.PrimaryKey || slices.ContainsFunc(p.uniqueIndexes(), func(index uniqueIndex) bool {
		return len(index.expressions) == 0 && slices.Equal(index.columns, []string{field.DBName})
	})
}

func (p *Plugin) planFor(model *schema.Schema) *plan {
	cached, ok := p.plans.Load(model)
	if !ok {
		cached, _ = p.plans.LoadOrStore(model, p.newPlan(model))
	}
	return cached.(*plan)
}

func (p *Plugin) newPlan(model *schema.Schema) *plan {
	if err := checkForeignKeys(model); err != nil {
		return &plan{err: err}
	}
	var fields []plannedField
	for _, field := range model.Fields {
		if field.DBName != "" && model.FieldsByDBName[field.DBName] != field {
			continue // shadowed by a field of an outer struct
		}
		planned, ok, err := p.planField(model, field)
		if err != nil {
			return &plan{err: fieldError(model, field, err)}
		}
		if ok {
			fields = append(fields, planned)
		}
	}
	// Once, because ParseIndexes writes to the schema, which goroutines share.
	return &plan{fields: fields, uniqueIndexes: sync.OnceValue(func() []uniqueIndex { return declaredIndexes(model) })}
}

func (p *Plugin) planField(model *schema.Schema, field *schema.Field) (_ plannedField, ok bool, err error) {
	tag, tagged := field.Tag.Lookup(tagKey)
	planned := plannedField{field, p.generatorFor(field.IndirectFieldType, tagged), tagged}
	switch {
	case tag == tagSkip:
		return planned, false, nil
	case tag == tagAuto:
		return planned, true, planned.checkAuto()
	case tagged || hasMisspeltTag(field):
		return planned, false, fmt.Errorf("the tag `%s` is misspelt: write %s:%q or %[2]s:%[4]q", field.Tag, tagKey, tagAuto, tagSkip)
	case field.AutoIncrement && (planned.generator != nil || isToken(field.IndirectFieldType)):
		return planned, false, errors.New(`the autoIncrement tag would keep it from getting an ID: remove the tag, or add idmint:"-"`)
	case !field.PrimaryKey || !field.Creatable || field.HasDefaultValue:
		return planned, false, nil
	}
	// Parts of a composite key usually refer to other rows, so none is invented.
	return planned, isToken(field.IndirectFieldType) || planned.generator != nil && len(model.PrimaryFields) == 1, nil
}

func (p *Plugin) generatorFor(fieldType reflect.Type, tagged bool) anyGenerator {
	switch fieldType {
	case reflect.TypeFor[types.Snowflake44]():
		return &p.snowflakes
	case reflect.TypeFor[types.Suid]():
		return &p.suids
	case reflect.TypeFor[types.RONUUID]():
		return &p.ronUUIDs
	case reflect.TypeFor[uuid.UUID]():
		if tagged || p.uuids.next != nil {
			return &p.uuids
		}
	case reflect.TypeFor[int64]():
		if tagged {
			return &p.snowflakes
		}
	}
	return nil
}

func isToken(fieldType reflect.Type) bool {
	return fieldType == reflect.TypeFor[types.Token]() || fieldType == reflect.TypeFor[types.ExtendedToken]()
}

// isFilled reports whether a zero in this field gets a new ID.
func (f plannedField) isFilled(model *schema.Schema) bool {
	return f.generator != nil && (f.tagged || !refersToAnotherKey(model, f.Field))
}

func fieldError(model *schema.Schema, field *schema.Field, err error) error {
	return fmt.Errorf("gormplugin: %s.%s: %w", model.Name, field.Name, err)
}
