package gormfield

import (
	"database/sql/driver"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// IDIn returns the ID in a value, which may be behind pointers or in a sql.Null.
// The description is nil if there is none.
func IDIn(value any) (reflect.Value, *idtype.Description) {
	source := indirect(value)
	if source.Kind() == reflect.Struct && idtype.InNull(source.Type()) != nil && source.Field(1).Bool() {
		source = source.Field(0)
	}
	if source.IsValid() {
		if id := idtype.Of(source.Type()); id != nil {
			return source, id
		}
	}
	return reflect.Value{}, nil
}

func indirect(value any) reflect.Value {
	source := reflect.ValueOf(value)
	for source.Kind() == reflect.Pointer {
		source = source.Elem()
	}
	return source
}

// Convert reads a value that is given for a column of IDs. It turns text into an ID,
// and refuses what a database would take for some other ID. It leaves alone a value
// that is stored as the ID it stands for, such as an integer, and one that only a driver knows.
func Convert(id *idtype.Description, value any) (_ any, changed bool, err error) {
	switch source, given := IDIn(value); {
	case given == nil:
	case Fits(id, given):
		return value, false, nil
	case id.OneOf == nil && given.OneOf == nil:
		return nil, false, fmt.Errorf("it is a %v, and was given a %v", id.Type, given.Type)
	default: // a OneOf has its member's text
		text, err := source.Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return nil, false, err
		}
		parsed, err := Parse(id, string(text))
		return parsed, true, err
	}
	plain, _ := driver.DefaultParameterConverter.ConvertValue(value)
	switch plain := plain.(type) {
	case nil:
		return value, false, nil
	case string:
		return convertText(id, plain)
	case []byte: // as a driver returns the stored form
		_, err := id.Scan(plain)
		return value, false, err
	case int64:
		if id.Storage == dialect.Integer {
			return value, false, nil
		}
	case float64:
		if id.Storage == dialect.Integer && id == id.Plain && isExact(plain) && indirect(value).Kind() != reflect.Float32 {
			return int64(plain), false, nil
		}
	}
	return nil, false, fmt.Errorf("this %v is no ID: pass the ID or its text", indirect(value).Type())
}

func convertText(id *idtype.Description, text string) (_ any, changed bool, err error) {
	stored, notDigits := strconv.ParseInt(text, 10, 64)
	switch {
	case notDigits == nil && HasDigitTexts(id):
		return nil, false, errors.New("digits may be its text or its stored integer: pass the ID itself")
	case notDigits == nil && id == id.Plain && id.Storage == dialect.Integer:
		return stored, false, nil
	case id.Storage == dialect.UUID && uuid.Validate(text) == nil: // the stored form, which has no prefix
		parsed, err := id.Scan(uuid.MustParse(text).String())
		if err != nil {
			return nil, false, err
		}
		canonical, err := parsed.Value()
		return canonical, canonical != text, err
	}
	parsed, err := id.Parse(text)
	return parsed, true, err
}

// Fits reports whether an ID is stored as it would be in a column of another type, and
// means the same: one is the other's plain type, or both are forms of one entity's key.
func Fits(column, given *idtype.Description) bool {
	columnIsPlain, givenIsPlain := column == column.Plain, given == given.Plain
	switch {
	case column == given:
		return true
	case column.OneOf != nil || given.OneOf != nil:
		return false
	case columnIsPlain && givenIsPlain:
		return column.Storage == given.Storage
	}
	return column.Plain == given.Plain && (columnIsPlain || givenIsPlain || column.Prefix != "" && column.Prefix == given.Prefix)
}

// HasDigitTexts reports whether digits can be the text of an ID that is stored as another integer.
func HasDigitTexts(id *idtype.Description) bool {
	return id.Storage == dialect.Integer && id == id.Plain && !id.ReadsNumbers
}

// isExact reports whether a float is a whole number that no other integer rounds to.
func isExact(f float64) bool { return f == math.Trunc(f) && math.Abs(f) < 1<<53 }

// Parse reads the text of an ID, which may be that of zero.
func Parse(id *idtype.Description, text string) (driver.Valuer, error) {
	parsed := reflect.New(id.Type)
	err := parsed.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	return parsed.Elem().Interface().(driver.Valuer), err
}
