package gormplugin

import (
	"fmt"
	"reflect"

	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/types"
)

// refersToAnotherKey reports whether a field is a foreign key. The answer is not
// cached: a has-one child learns of its parent only once GORM has parsed that.
func refersToAnotherKey(model *schema.Schema, field *schema.Field) bool {
	model.Relationships.Mux.RLock()
	defer model.Relationships.Mux.RUnlock()
	for _, relation := range model.Relationships.Relations {
		for _, ref := range relation.References {
			if ref.ForeignKey == field && ref.PrimaryKey != nil && ref.PrimaryKey.PrimaryKey && ref.PrimaryKey != field {
				return true
			}
		}
	}
	return false
}

// checkForeignKeys refuses a relation through which GORM would lose an ID. It
// copies a key by a Go conversion, which cuts it short or makes it one character.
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
	from := idTypeOf(key)
	if from != reflect.TypeFor[types.Snowflake44]() && from != reflect.TypeFor[types.Suid]() && !isToken(from) {
		return false
	}
	switch zero := reflect.Zero(foreign); {
	case zero.CanInt(), zero.CanUint():
		return foreign.Bits() < 64
	case foreign.Kind() == reflect.String:
		return from == key.IndirectFieldType // GORM writes a plain int64 in decimal
	default:
		return zero.CanFloat()
	}
}
