package types

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
)

// Entity is what a typed ID names: usually the model itself.
//
//	type UserID = types.Snowflake44Of[User]
//
//	func (User) IDPrefix() string { return "usr" }
//
// IDPrefix is called on the zero value, and must always return the same 1 to 16
// letters from a to z. The ID's text is that prefix, an underscore and the plain
// type's text. With an empty prefix, every form is the plain type's.
//
// In a model's fields, write the type in full. An alias there, as in Model[UserID],
// can crash the compilers of Go 1.25 and 1.26, depending on the order of declarations.
type Entity interface {
	IDPrefix() string
}

const maxPrefixedLen = idtype.MaxPrefixLen + len("_")

// zeroEntity returns a value on which E's methods can be called. There is none
// if E is an interface.
func zeroEntity[E Entity]() (entity E, ok bool) {
	switch t := reflect.TypeFor[E](); t.Kind() {
	case reflect.Pointer:
		return reflect.New(t.Elem()).Interface().(E), true
	case reflect.Interface:
		return entity, false
	}
	return entity, true
}

func prefixOf[E Entity]() (string, error) {
	entity, ok := zeroEntity[E]()
	if !ok {
		return "", fmt.Errorf("types: the entity %v is an interface, which has no prefix: use a type that implements it", reflect.TypeFor[E]())
	}
	prefix := entity.IDPrefix()
	if prefix != "" && !idtype.IsPrefix(prefix) {
		return "", fmt.Errorf("types: the IDPrefix of %v is %q: it must be 1 to %d of the letters a to z, with no underscore",
			reflect.TypeFor[E](), excerpt.Of(prefix), idtype.MaxPrefixLen)
	}
	return prefix, nil
}

// isPlain reports whether E has the empty prefix.
func isPlain[E Entity]() bool {
	prefix, err := prefixOf[E]()
	return prefix == "" && err == nil
}

// appendPrefix appends a prefix and its underscore. If b is nil, it allocates
// room for the rest of the text too.
func appendPrefix(b []byte, prefix string, restLen int) []byte {
	if b == nil {
		b = make([]byte, 0, len(prefix)+1+restLen)
	}
	if prefix == "" {
		return b
	}
	return append(append(b, prefix...), '_')
}

// startText is the fast path of MarshalText. It returns E's prefix and underscore in
// a new buffer with room for the rest, or nil unless E is a struct with a valid prefix.
func startText[E Entity](restLen int) []byte {
	if reflect.TypeFor[E]().Kind() != reflect.Struct {
		return nil
	}
	var entity E
	prefix := entity.IDPrefix()
	if prefix == "" || len(prefix) > idtype.MaxPrefixLen {
		return nil
	}
	b := make([]byte, len(prefix)+1+restLen)
	for i := range len(prefix) {
		if b[i] = prefix[i]; prefix[i]-'a' > 'z'-'a' {
			return nil
		}
	}
	b[len(prefix)] = '_'
	return b[:len(prefix)+1]
}

// cutPrefix returns the plain type's text in the text of T, whose entity is E.
func cutPrefix[T AnyID, E Entity](text []byte) ([]byte, error) {
	prefix, err := prefixOf[E]()
	if prefix == "" {
		return text, err
	}
	if !hasPrefix(text, prefix) {
		return nil, nameOf[T]().syntaxError(text, missingPrefix(prefix))
	}
	return text[len(prefix)+1:], nil
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) > len(prefix) && text[len(prefix)] == '_' && string(text[:len(prefix)]) == prefix
}

func missingPrefix(prefix string) string { return `it must start with "` + prefix + `_"` }

// withPrefix makes the plain parser's error one about the whole text.
func withPrefix[T AnyID](text []byte, err error) error {
	var plain *Error
	if !errors.As(err, &plain) || idtype.For[T]().Prefix == "" {
		return err
	}
	return &Error{string(nameOf[T]()), excerpt.Of(text), "after the prefix, " + plain.Reason, plain.Err}
}

// unmarshalTypedJSON leaves the empty prefix to the plain type, which may read a
// bare number. With a prefix, parse refuses one and names the prefix.
func unmarshalTypedJSON[E Entity, T AnyID](id *T, data []byte, parse func([]byte) (T, error), plain json.Unmarshaler) error {
	if !bytes.HasPrefix(data, []byte(`"`)) && isPlain[E]() {
		return plain.UnmarshalJSON(data)
	}
	return unmarshalJSON(id, data, parse, parse)
}

// typedString returns the text of a typed ID or, if it has none, the plain type's String.
func typedString[Plain ID](text []byte, err error, plain Plain) string {
	if err != nil {
		return plain.String()
	}
	return string(text)
}

// describeTyped derives the description of a typed ID from its plain type's.
func describeTyped[Plain ID, E Entity](generic string) idtype.Description {
	d := *idtype.For[Plain]()
	entity := reflect.TypeFor[E]()
	d.Name = generic + "[" + cmp.Or(entity.Name(), entity.String()) + "]"
	prefix, err := prefixOf[E]()
	d.Check = func() error { return err }
	if prefix != "" {
		d.Prefix, d.ReadsNumbers, d.Schema = prefix, false, prefixedSchema(prefix, d.Schema)
	}
	return d
}

func prefixedSchema(prefix string, plain idtype.Schema) idtype.Schema {
	prefix += "_"
	return idtype.Schema{
		Description: plain.Description + ` It has the prefix "` + prefix + `".`,
		Pattern:     prefix + "(" + plain.Pattern + ")",
		MinLength:   len(prefix) + plain.MinLength,
		MaxLength:   len(prefix) + plain.MaxLength,
		Example:     prefix + plain.Example,
	}
}
