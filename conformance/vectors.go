package conformance

import (
	"cmp"
	"database/sql"
	"embed"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

//go:embed vectors/*.json
var vectorFiles embed.FS

// Vectors returns the vectors as JSON files, one for each type, for testing an
// implementation in another language: snowflake44.json, token.json,
// extended_token.json, suid.json, ronuuid.json, typed.json and masked.json.
func Vectors() fs.FS {
	files, _ := fs.Sub(vectorFiles, "vectors") // fails only for a malformed name
	return files
}

type vectorRow struct{ Type, Prefix, Int, UUID, Text, Input, Error, Why string }

type vectorFile struct {
	Valid, Unset, Accepted, Invalid, InvalidIntegers, Times, NoTime []vectorRow
}

func readVectors(name string) (file vectorFile, err error) {
	data, err := fs.ReadFile(Vectors(), name)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	// A file with no text at all has the integer as its text.
	if !slices.ContainsFunc(file.Valid, func(row vectorRow) bool { return row.Text != "" }) {
		for i := range file.Valid {
			file.Valid[i].Text = file.Valid[i].Int
		}
	}
	// Some invalid text is also the stored form of an invalid value, as "-1" is.
	if len(file.InvalidIntegers) == 0 {
		for _, row := range file.Invalid {
			_, notInteger := strconv.ParseInt(row.Input, 10, 64)
			if row.Error == "range" && (notInteger == nil || name == "ronuuid.json" && uuid.Validate(row.Input) == nil) {
				file.InvalidIntegers = append(file.InvalidIntegers, vectorRow{Int: row.Input})
			}
		}
	}
	return file, err
}

// suite is one type's vectors, and the failures that they have found.
type suite[T types.AnyID] struct {
	report
	format        *idtype.Description
	valid         []validCase[T] // each ID once
	accepted      []acceptedCase[T]
	invalid       []invalidCase
	invalidValues []T
	invalidClass  error // of writing an invalid value
}

type validCase[T types.AnyID] struct {
	id     T
	text   string
	stored string // decimal digits or dashed hex
}

type acceptedCase[T types.AnyID] struct {
	id         T
	input, why string
}

type invalidCase struct {
	input, why string
	err        error
}

// run applies check to T's vectors and returns its failures.
func run[T types.AnyID](check func(*suite[T])) error {
	format := idtype.For[T]()
	if format == nil {
		return fmt.Errorf("conformance: %v is not an ID type", reflect.TypeFor[T]())
	}
	s := &suite[T]{report: report{typeName: format.Name}, format: format, invalidClass: types.ErrRange}
	if format.Type.Kind() == reflect.String {
		s.invalidClass = types.ErrSyntax
	}
	file, err := vectorsOf(format)
	if err != nil {
		return fmt.Errorf("%s: reading the vectors: %w", s.typeName, err)
	}
	s.load(file)
	check(s)
	return errors.Join(s.failures...)
}

func (s *suite[T]) load(file vectorFile) {
	for _, row := range file.Valid {
		s.addValid(s.vectorFromStored(cmp.Or(row.Int, row.UUID)), row.Text)
	}
	for _, row := range slices.Concat(file.Times, file.NoTime) {
		s.addValid(s.vectorFromText(row.Text), row.Text)
	}
	for _, row := range file.Accepted {
		s.accepted = append(s.accepted, acceptedCase[T]{s.vectorFromText(row.Text), row.Input, row.Why})
	}
	for _, row := range file.Invalid {
		class := types.ErrSyntax
		if row.Error == "range" {
			class = types.ErrRange
		}
		s.invalid = append(s.invalid, invalidCase{row.Input, row.Why, class})
	}
	for _, row := range file.InvalidIntegers {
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

func (s *suite[T]) vectorFromStored(stored string) T {
	id, err := convert[T](stored)
	if err != nil {
		s.fail("reading the vectors", err)
	}
	return id
}

// vectorFromText is for the rows that give an ID only by its text.
func (s *suite[T]) vectorFromText(text string) (id T) {
	if err := any(&id).(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
		s.fail("reading the vectors", err)
	}
	return id
}

// convert makes an ID from its stored form as a Go conversion would: without
// validation, and without the code that is under test. Only Scan can make a valid string.
func convert[T types.AnyID](stored string) (id T, err error) {
	value := reflect.ValueOf(&id).Elem()
	switch value.Kind() {
	case reflect.Int64:
		n, err := strconv.ParseInt(stored, 10, 64)
		value.SetInt(n)
		return id, err
	case reflect.String:
		if any(&id).(sql.Scanner).Scan(stored) != nil {
			value.SetString(stored)
		}
		return id, nil
	}
	u, err := uuid.Parse(stored)
	copy(value.Bytes(), u[:])
	return id, err
}

// storedForm is the inverse of convert.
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
