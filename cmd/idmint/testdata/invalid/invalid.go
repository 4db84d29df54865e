// Package invalid has no error of its own, and an ID that cannot be read.
package invalid

import "github.com/idmint/idmint/cmd/idmint/testdata/newer"

type ID = newer.ID
