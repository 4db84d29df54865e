// Package misread has the cases of the standard library. Those of other libraries
// are in the ecosystem module.
package misread

import (
	"encoding/asn1"
	"encoding/binary"
	"io"

	"github.com/idmint/idmint/tests/testids"
)

type record struct{ orders [2]testids.OrderID }

func _(rw io.ReadWriter, id testids.OrderID, user testids.UserID) {
	binary.Write(rw, binary.BigEndian, record{}) // want `binary sees the integer of the types.Masked\[testids.Order\] in orders, not its masked form`
	binary.Read(rw, binary.BigEndian, &id)       // want `binary sees the integer of a types.Masked`
	asn1.Marshal(id)                             // want `asn1 sees the integer`

	binary.Write(rw, binary.BigEndian, id.Untyped())
	binary.Write(rw, binary.BigEndian, user)
	binary.Write(rw, binary.BigEndian, nil)
}
