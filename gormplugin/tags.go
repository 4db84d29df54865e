package gormplugin

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/types"
)

const (
	tagKey  = "idmint"
	tagAuto = "auto"
	tagSkip = "-"
)

// hasMisspeltTag finds the tag in another case, without quotes, or inside GORM's tag.
func hasMisspeltTag(field *schema.Field) bool {
	_, inGORMTag := field.TagSettings[strings.ToUpper(tagKey)]
	return inGORMTag || slices.ContainsFunc(strings.Fields(strings.ToLower(string(field.Tag))), func(word string) bool {
		return word == tagKey || strings.HasPrefix(word, tagKey+":")
	})
}

func (f plannedField) checkAuto() error {
	switch {
	case isToken(f.IndirectFieldType):
		return errors.New(`tokens are chosen, not generated: remove idmint:"auto"`)
	case f.generator == nil:
		return fmt.Errorf(`idmint:"auto" needs a Snowflake44, Suid, RONUUID, uuid.UUID or int64, not a %v`, f.FieldType)
	case f.DBName == "" || !f.Creatable:
		return errors.New(`idmint:"auto" needs a column that GORM inserts`)
	case f.AutoIncrement:
		return errors.New(`GORM makes this key auto-increment, and would overwrite the ID: add gorm:"autoIncrement:false"`)
	case f.HasDefaultValue:
		return errors.New(`idmint:"auto" and a default both fill it: keep one`)
	}
	return nil
}

// idTypeOf returns a field's type, or Snowflake44 for an int64 that is tagged to hold one.
func idTypeOf(field *schema.Field) reflect.Type {
	if field.IndirectFieldType == reflect.TypeFor[int64]() && field.Tag.Get(tagKey) == tagAuto {
		return reflect.TypeFor[types.Snowflake44]()
	}
	return field.IndirectFieldType
}
