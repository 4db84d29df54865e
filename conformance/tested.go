package conformance

import (
	"context"
	"database/sql"
	"errors"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// testedTypes is what [TestJSON] and [TestDatabase] run on.
var testedTypes = []testedType{
	tested[types.Snowflake44]{}, tested[types.Token]{}, tested[types.ExtendedToken]{}, tested[types.Suid]{}, tested[types.RONUUID]{},
	tested[testids.UserID]{}, tested[testids.BareID]{}, tested[testids.LinkID]{}, tested[testids.EventID]{},
	tested[types.Masked[testids.User]]{}, tested[testids.Status]{},
}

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
