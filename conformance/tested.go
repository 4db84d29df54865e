package conformance

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/idmint/idmint/types"
)

// testedTypes is what [TestJSON] and [TestDatabase] run on. An enum needs no place: a
// library or a driver meets the same kind and the same methods as in a Token.
var testedTypes = []testedType{
	tested[types.Snowflake44]{}, tested[types.Token]{}, tested[types.ExtendedToken]{}, tested[types.Suid]{}, tested[types.RONUUID]{},
	tested[types.Snowflake44Of[user]]{}, tested[types.Snowflake44Of[bare]]{}, tested[types.SuidOf[link]]{}, tested[types.RONUUIDOf[event]]{},
	tested[types.Masked[user]]{}, tested[types.OneOf[subjects]]{},
}

// These entities have the prefixes of typed.json and masked.json.
type (
	user     struct{}
	bare     struct{}
	link     struct{}
	event    struct{}
	subjects struct{}
)

func (user) IDPrefix() string    { return "usr" }
func (bare) IDPrefix() string    { return "" }
func (link) IDPrefix() string    { return "lnk" }
func (event) IDPrefix() string   { return "evt" }
func (user) IDMask() *types.Mask { return mask }

func (subjects) IDTypes() []any {
	return []any{types.Masked[user](""), types.SuidOf[link](0), types.RONUUIDOf[event]{}}
}

// mask has the secrets of masked.json. An error would leave it nil, which fails the tests that use it.
var mask, _ = types.NewMask(
	[]byte("\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f"),
	types.Rotation{From: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC), Secret: []byte("a second secret, longer than thirty-two bytes")})

type testedType interface {
	testJSON(jsonLibrary) error
	testDatabase(context.Context, *sql.DB, Schema) error
}

type tested[T interface {
	types.AnyID
	Compare(T) int
}] struct{}

func forEachType(test func(testedType) error) error {
	var failures []error
	for _, t := range testedTypes {
		failures = append(failures, test(t))
	}
	return errors.Join(failures...)
}
