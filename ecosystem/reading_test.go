package ecosystem

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"

	"github.com/idmint/idmint/types"
)

// reader passes a text through a library, and returns the IDs that came out.
type reader[T types.AnyID] func(text string) ([]T, error)

// faults lists where a reader differs from the type's parser.
type faults struct {
	misread []string // gave no error, and not the parser's ID
	refused []string // gave an error for a valid text
}

func (k kind[T]) faults(texts []string, read reader[T]) (found faults) {
	for _, text := range texts {
		want, invalid := types.Parse[T](text)
		got, err := read(text)
		if k.isString() && len(got) == 1 && err == nil {
			got, err = throughDatabase(got[0])
		}
		if stored, err := unmarshalText[T](text); invalid != nil && err == nil && slices.Equal(got, []T{stored}) {
			continue // zero's text or an enum's Token, as documents hold them; refusesZero tests requests
		}
		switch {
		case err == nil && (invalid != nil || !slices.Equal(got, []T{want})):
			found.misread = append(found.misread, fmt.Sprintf("%q as %v", text, got))
		case err != nil && invalid == nil:
			found.refused = append(found.refused, fmt.Sprintf("%q: %v", text, err))
		}
	}
	return found
}

// throughDatabase returns the ID that a query would name. A library may have set a
// string directly, and then it is Value that refuses a bad one.
func throughDatabase[T types.AnyID](id T) ([]T, error) {
	stored, err := id.Value()
	if err != nil {
		return nil, err
	}
	err = any(&id).(sql.Scanner).Scan(stored)
	return []T{id}, err
}

// refusesZero checks that no parameter can name an unset ID.
func (k kind[T]) refusesZero(t *testing.T, way string, read reader[T]) {
	t.Helper()
	for _, text := range k.zeroTexts() {
		refuses(t, way, read, text)
	}
}

// readsExactly checks that read accepts what the parser accepts, as the same
// ID, and nothing else.
func (k kind[T]) readsExactly(t *testing.T, way string, texts []string, read reader[T]) {
	t.Helper()
	found := k.faults(texts, read)
	report(t, way+" misread", found.misread)
	report(t, way+" refused", found.refused)
}

// neverMisreads is readsExactly for a way that cannot carry every text.
func (k kind[T]) neverMisreads(t *testing.T, way string, texts []string, read reader[T]) {
	t.Helper()
	report(t, way+" misread", k.faults(texts, read).misread)
}

// misreads pins a fault that the manual warns of, so that a release which mends
// it is noticed.
func misreads[T types.AnyID](t *testing.T, read reader[T], text string, as ...T) {
	t.Helper()
	if got, err := read(text); err != nil || !slices.Equal(got, as) {
		t.Errorf("%q gave %v, %v; docs/ecosystem.md says that it gives %v", text, got, err, as)
	}
}

func refuses[T types.AnyID](t *testing.T, way string, read reader[T], text string) {
	t.Helper()
	if got, err := read(text); err == nil {
		t.Errorf("%s read %q as %v, want an error", way, text, got)
	}
}

func report(t *testing.T, what string, cases []string) {
	t.Helper()
	if len(cases) > 0 {
		t.Errorf("%s %d: %.200q", what, len(cases), cases[:min(len(cases), 8)])
	}
}

func textsWithout(unwanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(texts), unwanted)
}

func pointee[T any](pointer *T) []T {
	if pointer == nil {
		return nil
	}
	return []T{*pointer}
}
