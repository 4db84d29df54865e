package embeddedid

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Link struct {
	A, B       int
	types.Suid // want `embedding types.Suid makes the whole struct marshal, print and scan as that ID`
}

var _ = Link{Suid: 1}.Suid

type Tagged struct {
	*testids.UserID `json:"id"` // want `embedding \*testids.UserID`
}

var _ = struct {
	types.SuidOf[testids.Link] // want `embedding types.SuidOf\[testids.Link\]`
	Name                       string
}{}

type OnlyTheID struct{ types.Suid }

type Deliberate struct {
	types.Suid
	Valid bool
}

func (*Deliberate) MarshalJSON() ([]byte, error) { return nil, nil }

// Two promotes no method of either.
type Two struct {
	types.Suid
	types.Token
}

type Named struct {
	ID   types.Suid
	Name string
}
