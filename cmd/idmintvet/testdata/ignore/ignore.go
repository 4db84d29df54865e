package ignore

import "github.com/idmint/idmint/types"

var _ = []types.Suid{
	//idmintvet:ignore on the line above
	types.MustParseSuid("!"),
	types.MustParseSuid("!"), //idmintvet:ignore on the line itself
	types.MustParseSuid("!"), // want `panics`
}
