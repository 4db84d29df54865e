package types

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// EntitySet lists the ID types that a [OneOf] can hold. Each is typed or masked, and has
// a prefix of its own. IDTypes is called once, on the zero value.
type EntitySet interface {
	IDTypes() []any // a zero value of each ID type
}

// OneOf refers to a row of any of several entities, as the subject of an audit event does.
// It is the text of the ID that it holds. The zero value is empty, and means unset.
//
// Its column is a varchar(53) with the prefix and the ID's stored value, as in
// "ord_2100917226765523696", so it depends on no secret. Unset is stored as the empty string.
// A conversion can put any string here, but Value and the marshalers refuse what [Parse] does.
type OneOf[S EntitySet] string

// NewOneOf returns a reference to id, whose type S must list. It is unset if id is.
func NewOneOf[S EntitySet](id any) (OneOf[S], error) {
	d := idtype.For[OneOf[S]]()
	for _, member := range d.OneOf {
		if member.Type == reflect.TypeOf(id) {
			text, err := id.(encoding.TextMarshaler).MarshalText()
			if err != nil {
				return "", err
			}
			return parseOneOf[S](text) // only its parser can tell that a masked text was made up
		}
	}
	return "", notTextError(d, nil, fmt.Sprintf("%v does not list the type %T", reflect.TypeFor[S](), id))
}

// ID returns the ID, for a type switch. It is nil if id is unset or invalid.
func (id OneOf[S]) ID() any {
	_, held, _ := id.held()
	return held
}

// held returns the ID and its type, which are nil if id is unset.
func (id OneOf[S]) held() (*idtype.Description, driver.Valuer, error) {
	member, err := memberOf(idtype.For[OneOf[S]](), string(id))
	if member == nil {
		return nil, nil, err
	}
	held, err := member.Parse(string(id))
	if err != nil {
		return nil, nil, err
	}
	return member, held, nil
}

// memberOf returns the type with the longest prefix that starts a text or a stored
// value, or nil for the empty string.
func memberOf(d *idtype.Description, s string) (found *idtype.Description, err error) {
	for _, member := range d.OneOf {
		if hasPrefix(s, member.Prefix) && (found == nil || len(member.Prefix) > len(found.Prefix)) {
			found = member
		}
	}
	if found == nil && (s != "" || len(d.OneOf) == 0) {
		return nil, notTextError(d, nil, expectedText(d))
	}
	return found, nil
}

func parseOneOf[S EntitySet](text []byte) (OneOf[S], error) {
	member, err := memberOf(idtype.For[OneOf[S]](), string(text))
	if member == nil {
		return "", err
	}
	held := reflect.New(member.Type).Interface()
	if err := held.(encoding.TextUnmarshaler).UnmarshalText(text); err != nil {
		return "", err
	}
	return oneOfText[S](held)
}

func oneOfText[S EntitySet](held any) (OneOf[S], error) {
	text, err := held.(encoding.TextMarshaler).MarshalText()
	return OneOf[S](text), err
}

// IsValid reports whether id is unset, or is the text of an ID that S lists.
func (id OneOf[S]) IsValid() bool { return id.IsZero() || id.ID() != nil }

// Compare returns -1, 0 or +1 as id's stored value sorts before, with or after other's, byte by byte.
func (id OneOf[S]) Compare(other OneOf[S]) int {
	stored, _ := id.Value()
	otherStored, _ := other.Value()
	return strings.Compare(stored.(string), otherStored.(string))
}

// String returns the text, or one such as "(unset)" that no parser reads.
func (id OneOf[S]) String() string { return shared(&id).stringOf(id.MarshalText()) }

// AppendText appends the text to b.
func (id OneOf[S]) AppendText(b []byte) ([]byte, error) {
	_, held, err := id.held()
	if held == nil {
		return b, err
	}
	return held.(encoding.TextAppender).AppendText(b)
}

// MarshalText returns the text.
func (id OneOf[S]) MarshalText() ([]byte, error) { return id.AppendText([]byte{}) }

// AppendBinary appends the text to b.
func (id OneOf[S]) AppendBinary(b []byte) ([]byte, error) { return id.AppendText(b) }

// UnmarshalBinary reads the text.
func (id *OneOf[S]) UnmarshalBinary(data []byte) error { return id.UnmarshalText(data) }

// Value returns the string that a database stores.
func (id OneOf[S]) Value() (driver.Value, error) {
	member, held, err := id.held()
	switch {
	case err != nil:
		return "invalid", err // no row has it: see noRow
	case held == nil:
		return "", nil
	}
	return storedReference(member, held), nil
}

func storedReference(member *idtype.Description, valid driver.Valuer) string {
	stored, _ := valid.Value()
	return fmt.Sprint(member.Prefix, "_", stored)
}

// Scan reads what Value writes, and never the text. NULL is unset.
func (id *OneOf[S]) Scan(src any) error {
	d := idtype.For[OneOf[S]]()
	var column sql.NullString
	if column.Scan(src) != nil {
		return retypeError(d, snowflakeName.scanTypeError(src, string(d.Storage)))
	}
	stored := column.String
	member, err := memberOf(d, stored)
	if member == nil {
		return shared(id).Set("", err)
	}
	held, err := member.Scan(stored[len(member.Prefix)+1:])
	switch {
	case err != nil:
		return err
	case storedReference(member, held) != stored:
		return errorOf(d, nil, "after the prefix, a column holds the ID's stored value and not its text", ErrSyntax)
	}
	return shared(id).Set(oneOfText[S](held))
}

// IDFormat describes the type to the other packages of idmint.
func (OneOf[S]) IDFormat() Format {
	members, fault := membersOf[S]()
	d := idtype.Description{
		Name: genericName("OneOf", reflect.TypeFor[S]()), Storage: dialect.Reference, OneOf: members, Chosen: true, ZeroIsUnset: true,
		Schema: idtype.Schema{Description: "The ID of one of several entities."},
	}
	for _, member := range members {
		d.Schema.Admit(member.Schema)
	}
	d.Check = func() error {
		err := fault
		for _, member := range members {
			err = errors.Join(err, member.Check())
		}
		return err
	}
	return idtype.String(d, Parse[OneOf[S]])
}

// membersOf returns an empty list beside an error, since a nil one would mean that the type is no OneOf.
func membersOf[S EntitySet]() ([]*idtype.Description, error) {
	none := []*idtype.Description{}
	set, err := callableZero[S]()
	if err != nil {
		return none, err
	}
	var members []*idtype.Description
	for _, id := range set.IDTypes() {
		var member *idtype.Description
		if _, isOneOf := id.(interface{ ID() any }); !isOneOf { // describing one could lead back here
			member = idtype.Of(reflect.TypeOf(id))
		}
		if member == nil || member.Prefix == "" {
			return none, fmt.Errorf("types: %T lists %T, which is not a typed or masked ID with a valid prefix", set, id)
		}
		for _, earlier := range members {
			if err := idtype.PrefixClash(earlier, member); err != nil {
				return none, fmt.Errorf("types: in %T, %w", set, err)
			}
		}
		members = append(members, member)
	}
	if members == nil {
		return none, fmt.Errorf("types: %T lists no ID type", set)
	}
	return members, nil
}
