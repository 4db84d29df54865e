// Package sqlc is what sqlc writes from sqlc.yaml, whose overrides give each ID column
// its type. An ID that is not overridden would be an int64 or a UUID.
package sqlc

//go:generate go run github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1 generate
