// Package kind describes each ID type for the command: its name, how to read one,
// and its fields.
package kind

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/cmd/idmint/internal/table"
	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// Kind is one ID type.
type Kind struct {
	Name    string
	Format  *idtype.Description
	Columns []table.Column

	// FromText and FromStored return an ID's fields, one for each column.
	FromText, FromStored func(string) (table.Row, error)
}

// The kinds.
var (
	Snowflake44   = define("snowflake44", snowflake44Columns, snowflake44Fields, types.ParseSnowflake44, scan)
	Token         = define("token", tokenColumns, tokenFields, types.ParseToken, scan)
	ExtendedToken = define("extended-token", tokenColumns, tokenFields, types.ParseExtendedToken, scan)
	Suid          = define("suid", suidColumns, suidFields, types.ParseSuid, scan)
	RON           = define("ron", ronColumns, ronFields, types.ParseRONUUID, parseStoredRON)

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

func define[T types.ID](name string, columns []table.Column, fields func(T) table.Row, fromText, fromStored func(string) (T, error)) *Kind {
	describe := func(parse func(string) (T, error)) func(string) (table.Row, error) {
		return func(input string) (table.Row, error) {
			id, err := parse(input)
			if err != nil {
				return nil, err
			}
			return slices.Concat(table.Row{table.Text(id.String()), table.Text(Stored(id))}, fields(id)), nil
		}
	}
	return &Kind{name, idtype.For[T](), columns, describe(fromText), describe(fromStored)}
}

func scan[T types.IntegerID, P interface {
	*T
	sql.Scanner
}](digits string) (id T, err error) {
	err = P(&id).Scan(digits)
	return id, err
}

// parseStoredRON is stricter than Scan, which would take a stray 12345 for a name.
func parseStoredRON(input string) (types.RONUUID, error) {
	u, err := uuid.Parse(input)
	if err != nil || uuid.Validate(input) != nil { // Parse does not look at the braces
		return types.RONUUID{}, fmt.Errorf("invalid RONUUID %q: the stored value is a UUID in hex", excerpt.Of(input))
	}
	return types.RONUUIDFromUUID(u)
}
