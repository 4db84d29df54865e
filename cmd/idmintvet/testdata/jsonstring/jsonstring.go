package jsonstring

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Faulty struct {
	ID    types.Snowflake44 `json:"id,string" db:"id"`      // want `a types.Snowflake44 is a JSON string already, and the option ,string makes encoding/json strip`
	Order *testids.OrderID  `json:"order,string,omitempty"` // want `remove it`
	A, B  testids.Status    `json:",string"`                // want `remove it`
	Event types.RONUUID     "json:\"event,string\""         // want `,string does nothing`
}

type Correct struct {
	Count int64      `json:"count,string"`
	Named types.Suid `json:"string"`
	Other types.Suid `other:"id,string"`
}
