// Package conformance checks a codec or a database against idmint's test vectors.
//
// Each Test function runs every vector that applies, and returns all the
// failures joined in one error, or nil. A panic in the code under test is a
// failure too. In a test:
//
//	if err := conformance.TestJSON(json.Marshal, json.Unmarshal); err != nil {
//		t.Fatal(err)
//	}
//
// Where a vector must be refused, any error will do, since many libraries
// flatten errors, except one that wraps the wrong one of [types.ErrSyntax] and
// [types.ErrRange].
package conformance

import (
	"fmt"

	"github.com/idmint/idmint/types"
)

// TestText checks a codec of T's text. It must write the canonical text of
// every valid ID, read that and every other accepted spelling, and refuse
// invalid text and invalid values. Since [types.Parse] refuses an unset ID, so may parse.
func TestText[T types.AnyID](format func(T) (string, error), parse func(string) (T, error)) error {
	return run(func(s *suite[T]) { s.checkText("text", format, parse, s.format.ZeroIsUnset && s.format.Members == nil) })
}

// TestRoundTrip checks anything that carries an ID in a form of its own, such
// as a binary codec, a cache or an ORM. The function stores or encodes an ID,
// then reads it back. Valid IDs must return unchanged, and invalid values must
// fail on the way.
func TestRoundTrip[T types.AnyID](roundTrip func(T) (T, error)) error {
	return run(func(s *suite[T]) {
		for _, v := range s.valid {
			want(s, fmt.Sprintf("round trip of %q", v.text), v.id, func() (T, error) { return roundTrip(v.id) })
		}
		for _, id := range s.invalidValues {
			wantRefusal(s, fmt.Sprintf("round trip of %v", id), s.invalidClass, func() (T, error) { return roundTrip(id) })
		}
	})
}

func (s *suite[T]) checkText(form string, format func(T) (string, error), parse func(string) (T, error), mayRefuseZero bool) {
	read := func(text string, expected T) (T, error) {
		id, err := parse(text)
		if err != nil && mayRefuseZero && expected.IsZero() {
			return expected, nil
		}
		return id, err
	}
	for _, v := range s.valid {
		want(s, fmt.Sprintf("writing %s as %s", v.stored, form), v.text, func() (string, error) { return format(v.id) })
		want(s, fmt.Sprintf("reading %s %q", form, v.text), v.id, func() (T, error) { return read(v.text, v.id) })
	}
	for _, row := range s.rows.Accepted {
		id := s.vectorFromText(row.Text)
		want(s, fmt.Sprintf("reading %s %q (%s)", form, row.Input, row.Why), id, func() (T, error) { return read(row.Input, id) })
	}
	for _, row := range s.rows.Invalid {
		wantRefusal(s, fmt.Sprintf("reading %s %q (%s)", form, row.Input, row.Why), errorClasses[row.Error], func() (T, error) { return parse(row.Input) })
	}
	for _, id := range s.invalidValues {
		wantRefusal(s, fmt.Sprintf("writing %v as %s", id, form), s.invalidClass, func() (string, error) { return format(id) })
	}
}
