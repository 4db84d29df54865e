// Package kind describes each ID type for the command: its name, how to read one,
// and its fields.
package kind

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/masking"
	"github.com/idmint/idmint/types"
)

// Row is the fields of an ID. A field that it lacks has no value.
type Row []slog.Attr

// Text returns the ID's canonical text.
func (r Row) Text() string { return r[0].Value.String() }

// Kind is one ID type.
type Kind struct {
	Name   string
	Format *idtype.Description

	// read reads what follows the prefix: the plain type's text, or its stored value.
	read func(prefix, rest string, stored bool) (Row, error)
}

// MaskedName is the kind of masked IDs. It is not among [Names], as it needs secrets.
const MaskedName = "masked"

// The kinds.
var (
	Snowflake44   = define("snowflake44", snowflake44Fields, types.ParseSnowflake44, scan)
	Token         = define("token", tokenFields, types.ParseToken, scan)
	ExtendedToken = define("extended-token", tokenFields, types.ParseExtendedToken, scan)
	Suid          = define("suid", suidFields, types.ParseSuid, scan)
	RON           = define("ron", ronFields, types.ParseRONUUID, parseStoredRON)

	all = []*Kind{Snowflake44, Token, ExtendedToken, Suid, RON}
)

// Names returns the name of each kind.
func Names() (names []string) {
	for _, k := range all {
		names = append(names, k.Name)
	}
	return names
}

// Lookup returns the kind with the given name, or that of its Go type, in any case.
func Lookup(name string) (*Kind, error) {
	for _, k := range all {
		if strings.EqualFold(name, k.Name) || strings.EqualFold(name, k.Format.Name) {
			return k, nil
		}
	}
	return nil, fmt.Errorf("unknown kind %q: use one of %s", name, strings.Join(Names(), ", "))
}

// Stored returns the value that a database holds for a valid ID.
func Stored[T driver.Valuer](id T) string {
	value, _ := id.Value()
	return fmt.Sprint(value)
}

// Read reads a text that has this prefix, or none if that is empty. If stored is set
// it reads a database's value, which has the prefix only in the column of a OneOf.
func (k *Kind) Read(prefix, input string, stored bool) (Row, error) {
	rest, ok := strings.CutPrefix(input, join(prefix, ""))
	if !ok && (!stored || strings.Contains(input, "_")) {
		return nil, fmt.Errorf("it does not start with %s_", prefix)
	}
	return k.read(prefix, rest, stored)
}

// ReadAnyPrefix is [Kind.Read] for any prefix or none. It refuses a text that has
// two readings, as RON text can hold an underscore itself.
func (k *Kind) ReadAnyPrefix(input string, stored bool) (Row, error) {
	row, err := k.read("", input, stored)
	for i, char := range input {
		if char != '_' || !idtype.IsPrefix(input[:i]) {
			continue
		}
		switch other, otherErr := k.read(input[:i], input[i+1:], stored); {
		case err != nil:
			row, err = other, otherErr
		case otherErr == nil:
			return nil, fmt.Errorf(`%s is ambiguous: say where its prefix ends, as in --prefix %s, or give --prefix "" if it has none`, input, input[:i])
		}
	}
	return row, err
}

func join(prefix, rest string) string {
	if prefix == "" {
		return rest
	}
	return prefix + "_" + rest
}

func define[T types.AnyID](name string, fields func(T) Row, fromText, fromStored func(string) (T, error)) *Kind {
	return &Kind{name, idtype.For[T](), func(prefix, rest string, stored bool) (Row, error) {
		parse := fromText
		if stored {
			parse = fromStored
		}
		id, err := parse(rest)
		switch {
		case err != nil && prefix != "" && masking.IsText(rest):
			return nil, errors.New("it looks like a masked ID: run idmint inspect " + MaskedName)
		case err != nil:
			return nil, err
		}
		return newRow(prefix, id.String(), id, fields(id)), nil
	}}
}

// newRow leaves the fields of an entity's ID empty if it is unset, or is an auto-increment
// key. Read as a Snowflake44, such a key is from the format's first year.
func newRow[T types.AnyID](prefix, text string, id T, fields Row) Row {
	if prefix != "" && id.IsZero() {
		text = "(unset)"
	}
	if key, ok := any(id).(types.Snowflake44); prefix != "" && (id.IsZero() || ok && key.Time().Year() == 1900) {
		for i := range fields {
			fields[i].Value = slog.Value{}
		}
	}
	return append(Row{slog.String("text", join(prefix, text)), slog.String("stored", Stored(id))}, fields...)
}

func scan[T types.AnyID](digits string) (T, error) {
	id, err := idtype.For[T]().Scan(digits)
	return id.(T), err
}

// parseStoredRON is stricter than Scan, which would take a stray 12345 for a name.
func parseStoredRON(input string) (types.RONUUID, error) {
	if uuid.Validate(input) != nil {
		return types.RONUUID{}, fmt.Errorf("invalid RONUUID %q: the stored value is a UUID in hex", excerpt.Of(input))
	}
	return types.RONUUIDFromUUID(uuid.MustParse(input))
}
