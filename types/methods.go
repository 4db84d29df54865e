package types

import (
	"bytes"
	"database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
)

//go:generate go run ./internal/generate

// sharedMethods implements the methods that internal/idmethods writes for each ID type.
// The exported ones are those that generated enums call too.
type sharedMethods[T AnyID] struct{ id *T }

func shared[T AnyID](id *T) sharedMethods[T] { return sharedMethods[T]{id} }

// Set changes the ID only if a decoder accepted its input.
func (m sharedMethods[T]) Set(decoded T, err error) error {
	if err == nil {
		*m.id = decoded
	}
	return err
}

// stringOf turns the result of AppendText into that of String.
func (m sharedMethods[T]) stringOf(text []byte, err error) string {
	if len(text) > 0 {
		return string(text)
	}
	d, id := idtype.For[T](), reflect.ValueOf(*m.id)
	switch {
	case err == nil && !d.ZeroIsUnset:
		return ""
	case err == nil:
		return strings.TrimPrefix(d.Prefix+"_(unset)", "_")
	case id.Kind() == reflect.String: // it may hold a masked ID's integer
		return d.Name + "(invalid)"
	case id.CanInt():
		return fmt.Sprintf("%s(%d)", d.Plain.Name, id.Int())
	}
	return fmt.Sprintf("%s(%v)", d.Plain.Name, id.Convert(reflect.TypeFor[uuid.UUID]()))
}

// goString lets %#v, and so the messages of test libraries, show the text.
func (m sharedMethods[T]) goString() string {
	name, id := "types."+idtype.For[T]().Name, reflect.ValueOf(m.id).Elem()
	switch text, err := (*m.id).MarshalText(); {
	case err == nil && !id.IsZero():
		return fmt.Sprintf("types.MustParse[%s](%q)", name, text)
	case id.CanInt():
		return fmt.Sprintf("%s(%d)", name, id.Int())
	}
	return fmt.Sprintf("%s(%#v)", name, id.Bytes())
}

func (m sharedMethods[T]) MarshalJSON() ([]byte, error) {
	textLen := max(idtype.For[T]().Schema.MaxLength, maxTokenLen) // a schema counts an umlaut as one
	return appendJSON(make([]byte, 0, textLen+len(`""`)), *m.id)
}

// appendJSON writes a JSON string into an empty buffer. Of all the characters in IDs,
// only an ExtendedToken's backslash needs an escape.
func appendJSON[T AnyID](empty []byte, id T) ([]byte, error) {
	b, err := id.AppendText(append(empty, '"'))
	if err != nil {
		return nil, err
	}
	if _, extended := any(id).(ExtendedToken); extended && bytes.IndexByte(b, '\\') >= 0 {
		b = bytes.ReplaceAll(b, []byte(`\`), []byte(`\\`))
	}
	return append(b, '"'), nil
}

// ReadJSON reads a JSON string with parse, and a bare number if the type takes one.
func (m sharedMethods[T]) ReadJSON(data []byte, parse func([]byte) (T, error)) error {
	if last := len(data) - 1; last > 0 && data[0] == '"' && data[last] == '"' && bytes.IndexByte(data, '\\') < 0 {
		return m.Set(parse(data[1:last]))
	}
	d := idtype.For[T]()
	switch {
	case string(data) == "null":
		return nil
	case bytes.HasPrefix(data, []byte(`"`)):
		var text string
		if json.Unmarshal(data, &text) == nil {
			return m.Set(parse([]byte(text)))
		}
	case !json.Valid(data): // before Go 1.27, a ",string" tag strips the quotes
		return notTextError(d, data, `it must be a JSON string, with no ",string" tag on the field`)
	case data[0] != '-' && !isDecimalDigit(data[0]):
	case d.ReadsNumbers:
		return m.scan(data)
	case d.Prefix != "" || d.OneOf != nil:
		return notTextError(d, data, expectedText(d))
	case d.Storage == dialect.Integer: // the text can be all digits too
		return notTextError(d, data, "a bare JSON number is ambiguous: send the text as a string, "+
			`with no ",string" tag on the field, or read the stored integer with jsonx.Number`)
	}
	return notTextError(d, data, "it must be a JSON string")
}

// GormDataType keeps GORM from taking a bigint key for an auto-increment one.
func (sharedMethods[T]) GormDataType() string { return string(idtype.For[T]().Storage) }

// GormDBDataType tells GORM's migrator the column.
func (sharedMethods[T]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, idtype.For[T]().Storage)
}

// integerMethods adds the stored and binary forms of an integer type.
type integerMethods[T AnyIntegerID] struct{ sharedMethods[T] }

func integer[T AnyIntegerID](id *T) integerMethods[T] { return integerMethods[T]{shared(id)} }

// noRow is what a failing Value returns beside its error. GORM drops that error where it
// tests a value for NULL, so nil would turn a condition into IS NULL.
const noRow int64 = -1

func (m integerMethods[T]) Value() (driver.Value, error) {
	if _, err := checked(*m.id); err != nil {
		return noRow, err
	}
	return int64(*m.id), nil
}

func (m integerMethods[T]) Scan(src any) error {
	stored, err := scanInteger(src)
	if err != nil {
		return retypeError(idtype.For[T](), err)
	}
	return m.Set(checked(T(stored)))
}

// scanInteger reads the stored integer, and never an ID's text: the Suid "123" is
// the integer 1091, so a guess would misread keys.
func scanInteger(src any) (int64, error) {
	const expected = "the decimal digits of the stored integer, as a bigint column holds it, and not the ID's text"
	switch src := src.(type) {
	case nil:
		return 0, nil
	case int64:
		return src, nil
	case uint64:
		return parseDecimal(strconv.AppendUint(nil, src, 10), expected)
	case []byte:
		return parseDecimal(src, expected)
	case string:
		return parseDecimal([]byte(src), expected)
	}
	return 0, snowflakeName.scanTypeError(src, "bigint")
}

func (m integerMethods[T]) AppendBinary(b []byte) ([]byte, error) {
	if _, err := checked(*m.id); err != nil {
		return b, err
	}
	return binary.BigEndian.AppendUint64(b, uint64(*m.id)), nil
}

func (m integerMethods[T]) UnmarshalBinary(data []byte) error {
	const binaryLen = 8
	if len(data) != binaryLen {
		return binaryLengthError(idtype.For[T](), data, binaryLen)
	}
	return m.Set(checked(T(binary.BigEndian.Uint64(data))))
}
