package conformance

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf16"

	"github.com/idmint/idmint/types"
)

// TestJSON checks a JSON library, given its equivalents of [json.Marshal] and
// [json.Unmarshal], on plain, typed and masked IDs and a [types.OneOf]. It runs
// the checks of [TestText] on struct fields, escaped strings and map keys, and
// tests null and bare numbers.
func TestJSON(marshal func(v any) ([]byte, error), unmarshal func(data []byte, v any) error) error {
	return forEachType(func(t testedType) error { return t.testJSON(jsonLibrary{marshal, unmarshal}) })
}

type jsonLibrary struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

type jsonCheck[T types.AnyID] jsonLibrary

func (tested[T]) testJSON(library jsonLibrary) error { return run(jsonCheck[T](library).check) }

type document[T any] struct {
	ID T `json:"id"`
}

func (c jsonCheck[T]) check(s *suite[T]) {
	s.checkText("JSON string", c.writeField, func(text string) (T, error) { return c.readField(quote(text)) }, false)
	for _, v := range s.valid {
		want(s, fmt.Sprintf("reading %q in JSON escapes", v.text), v.id, func() (T, error) { return c.readField(escape(v.text)) })
		want(s, fmt.Sprintf("reading JSON null over %q", v.text), v.id, func() (T, error) {
			doc := document[T]{v.id}
			err := c.unmarshal([]byte(`{"id":null}`), &doc)
			return doc.ID, err
		})
	}
	c.checkNumbers(s)
	if s.format.Type.Kind() == reflect.String {
		s.invalidValues = nil // encoding/json calls no method to write a key that is a string
	}
	s.checkText("JSON map key", c.writeKey, c.readKey, false)
}

func (c jsonCheck[T]) checkNumbers(s *suite[T]) {
	refuse := func(literal string, class error) {
		wantRefusal(s, "reading the bare JSON value "+literal, class, func() (T, error) { return c.readField(literal) })
	}
	for _, literal := range []string{"1.0", "1.5", "1e3", "true", "[1]", "{}"} {
		refuse(literal, types.ErrSyntax)
	}
	if !s.format.ReadsNumbers {
		refuse("123", types.ErrSyntax)
		return
	}
	for _, v := range s.valid {
		want(s, "reading the bare JSON value "+v.stored, v.id, func() (T, error) { return c.readField(v.stored) })
	}
	for _, id := range s.invalidValues {
		refuse(fmt.Sprint(storedForm(id)), types.ErrRange)
	}
}

func (c jsonCheck[T]) writeField(id T) (string, error) {
	var doc document[any]
	if err := c.reread(document[T]{id}, &doc); err != nil {
		return "", err
	}
	text, ok := doc.ID.(string)
	if !ok {
		return "", fmt.Errorf("%w: %v is not a string", errSilentFault, doc.ID)
	}
	return text, nil
}

func (c jsonCheck[T]) readField(literal string) (T, error) {
	var doc document[T]
	err := c.unmarshal([]byte(`{"id":`+literal+`}`), &doc)
	return doc.ID, err
}

func (c jsonCheck[T]) writeKey(id T) (string, error) {
	var object map[string]bool
	if err := c.reread(map[T]bool{id: true}, &object); err != nil {
		return "", err
	}
	return onlyKey(object)
}

func (c jsonCheck[T]) readKey(text string) (id T, err error) {
	var object map[T]bool
	if err := c.unmarshal([]byte("{"+quote(text)+":true}"), &object); err != nil {
		return id, err
	}
	return onlyKey(object)
}

// reread writes v with the library under test, and reads it with the standard one.
func (c jsonCheck[T]) reread(v, into any) error {
	data, err := c.marshal(v)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: %s: %w", errSilentFault, data, err)
	}
	return nil
}

func onlyKey[K comparable](object map[K]bool) (key K, err error) {
	for key = range object {
		if len(object) == 1 {
			return key, nil
		}
	}
	return key, fmt.Errorf("%w: an object of %d keys", errSilentFault, len(object))
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always has an encoding
	return string(quoted)
}

// escape quotes text with every character as \uXXXX.
func escape(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&escaped, `\u%04x`, unit)
	}
	return `"` + escaped.String() + `"`
}
