package conformance

import (
	"cmp"
	"database/sql"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// suite is one type's vectors, and the failures that they have found.
type suite[T types.AnyID] struct {
	format        *idtype.Description
	rows          vectorFile
	valid         []validCase[T] // each ID once
	invalidValues []T
	invalidClass  error // of writing an invalid value
	failures      []error
}

type validCase[T types.AnyID] struct {
	id     T
	text   string
	stored string // decimal digits or dashed hex
}

// run applies check to T's vectors and returns its failures.
func run[T types.AnyID](check func(*suite[T])) error {
	format := idtype.For[T]()
	if format == nil {
		return fmt.Errorf("conformance: %v is not an ID type", reflect.TypeFor[T]())
	}
	rows, err := vectorsOf(format)
	if err != nil {
		return fmt.Errorf("%s: reading the vectors: %w", format.Name, err)
	}
	s := &suite[T]{format: format, rows: rows, invalidClass: types.ErrRange}
	if format.Type.Kind() == reflect.String {
		s.invalidClass = types.ErrSyntax
	}
	s.load()
	check(s)
	return errors.Join(s.failures...)
}

func (s *suite[T]) load() {
	for _, row := range s.rows.Valid {
		s.addValid(s.vectorFromStored(cmp.Or(row.Int, row.UUID)), row.Text)
	}
	for _, row := range slices.Concat(s.rows.Times, s.rows.NoTime) {
		s.addValid(s.vectorFromText(row.Text), row.Text)
	}
	for _, row := range s.rows.InvalidIntegers {
		if id := s.vectorFromStored(row.Int); !id.IsZero() { // "-0" is invalid only as text
			s.invalidValues = append(s.invalidValues, id)
		}
	}
}

func (s *suite[T]) addValid(id T, text string) {
	if !slices.ContainsFunc(s.valid, func(v validCase[T]) bool { return v.id == id }) {
		s.valid = append(s.valid, validCase[T]{id, text, fmt.Sprint(storedForm(id))})
	}
}

// vectorFromText is for the rows that give an ID only by its text.
func (s *suite[T]) vectorFromText(text string) (id T) {
	if err := any(&id).(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
		s.fail("reading the vectors", err)
	}
	return id
}

// vectorFromStored makes an ID from its stored form as a Go conversion would: without
// validation, and without the code that is under test. Only Scan can make a valid string.
func (s *suite[T]) vectorFromStored(stored string) (id T) {
	value := reflect.ValueOf(&id).Elem()
	n, notInteger := strconv.ParseInt(stored, 10, 64)
	switch u, notUUID := uuid.Parse(stored); {
	case value.CanInt() && notInteger == nil:
		value.SetInt(n)
	case value.Kind() == reflect.Array && notUUID == nil:
		copy(value.Bytes(), u[:])
	case value.Kind() != reflect.String:
		s.fail("reading the vectors", fmt.Errorf("%q is not a stored form", stored))
	case any(&id).(sql.Scanner).Scan(stored) != nil:
		value.SetString(stored)
	}
	return id
}

// storedForm is the inverse of vectorFromStored.
func storedForm[T types.AnyID](id T) any {
	value := reflect.ValueOf(&id).Elem()
	switch stored, err := id.Value(); {
	case value.CanInt():
		return value.Int()
	case value.Kind() == reflect.Array:
		return uuid.UUID(value.Bytes()).String()
	case err == nil:
		return stored
	}
	return value.String()
}

// errSilentFault marks a fault that the kit found in a result which came with no
// error. It does not count as a refusal.
var errSilentFault = errors.New("malformed result")

func (s *suite[T]) fail(action string, err error) {
	s.failures = append(s.failures, fmt.Errorf("%s: %s: %w", s.format.Name, action, err))
}

// want checks that call returns the expected result.
func want[T types.AnyID, R comparable](s *suite[T], action string, expected R, call func() (R, error)) {
	defer s.catchPanic(action)
	switch got, err := call(); {
	case err != nil:
		s.fail(action, err)
	case got != expected:
		s.fail(action, fmt.Errorf("got %q, want %q", fmt.Sprint(got), fmt.Sprint(expected)))
	}
}

// wantRefusal checks that call fails, and not with the other class of error.
func wantRefusal[T types.AnyID, R any](s *suite[T], action string, class error, call func() (R, error)) {
	defer s.catchPanic(action)
	got, err := call()
	hasClass := errors.Is(err, types.ErrSyntax) || errors.Is(err, types.ErrRange)
	switch {
	case err == nil:
		s.fail(action, fmt.Errorf("got %q, want an error", fmt.Sprint(got)))
	case errors.Is(err, errSilentFault):
		s.fail(action, err)
	case hasClass && !errors.Is(err, class):
		s.fail(action, fmt.Errorf("the error does not wrap %q: %w", class.Error(), err))
	}
}

func (s *suite[T]) catchPanic(action string) {
	if cause := recover(); cause != nil {
		s.fail(action, fmt.Errorf("panic: %v", cause))
	}
}
