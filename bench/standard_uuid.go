//go:build go1.27

package main

import (
	"math/rand/v2"
	"uuid"
)

func init() {
	standardUUIDModels = []document{models("Go's uuid", func(r *rand.Rand) uuid.UUID { return uuid.UUID(drawUUID(r)) })}
}
