package mustparse

import "github.com/idmint/idmint/types"

func _(expectPanic func(func())) types.Suid {
	expectPanic(func() { types.MustParseSuid("!") })
	expectPanic(func() { _ = types.MustParseSuid("!") })
	return types.MustParseSuid("!") // want `MustParseSuid panics`
}
