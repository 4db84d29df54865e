// Package kind describes each ID type for the command: its name, how to read one,
// and its fields.
package kind

import (
	"database/sql"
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

	// FromStored reads a database's value, and fromRest the text after the prefix.
	FromStored, fromRest func(prefix, input string) (Row, error)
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

// FromText reads a text that has this prefix, or none if that is empty.
func (k *Kind) FromText(prefix, text string) (Row, error) {
	rest, ok := strings.CutPrefix(text, join(prefix, ""))
	if !ok {
		return nil, fmt.Errorf("it does not start with %s_", prefix)
	}
	return k.fromRest(prefix, rest)
}

// FromAnyText reads a text that has any prefix or none. It refuses one that has two
// readings, as RON text can hold an underscore itself.
func (k *Kind) FromAnyText(text string) (Row, error) {
	row, err := k.fromRest("", text)
	for i, char := range text {
		if char != '_' || !idtype.IsPrefix(text[:i]) {
			continue
		}
		switch other, otherErr := k.fromRest(text[:i], text[i+1:]); {
		case err != nil:
			row, err = other, otherErr
		case otherErr == nil:
			return nil, fmt.Errorf(`%s is ambiguous: say where its prefix ends, as in --prefix %s, or give --prefix "" if it has none`, text, text[:i])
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
	describe := func(parse func(string) (T, error)) func(prefix, input string) (Row, error) {
		return func(prefix, input string) (Row, error) {
			id, err := parse(input)
			switch {
			case err != nil && prefix != "" && masking.IsText(input):
				return nil, errors.New("it looks like a masked ID: run idmint inspect " + MaskedName)
			case err != nil:
				return nil, err
			}
			return append(Row{slog.String("text", join(prefix, id.String())), slog.String("stored", Stored(id))}, fields(id)...), nil
		}
	}
	return &Kind{name, idtype.For[T](), describe(fromStored), describe(fromText)}
}

func scan[T any, P interface {
	*T
	sql.Scanner
}](digits string) (id T, err error) {
	err = P(&id).Scan(digits)
	return id, err
}

// parseStoredRON is stricter than Scan, which would take a stray 12345 for a name.
func parseStoredRON(input string) (types.RONUUID, error) {
	if uuid.Validate(input) != nil {
		return types.RONUUID{}, fmt.Errorf("invalid RONUUID %q: the stored value is a UUID in hex", excerpt.Of(input))
	}
	return types.RONUUIDFromUUID(uuid.MustParse(input))
}
