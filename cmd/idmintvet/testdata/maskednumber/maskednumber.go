package maskednumber

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func _(n int64, flake types.Snowflake44, text string) []any {
	return []any{
		testids.OrderID(n),                // want `this conversion gives one character.*types.FromInt64\[testids.OrderID\]`
		types.Masked[testids.User](flake), // want `one character`
		testids.OrderID(0),                // want `one character`
		testids.OrderID(text), testids.UserID(n),
	}
}
