// Package purego tests idmint under GORM on a SQLite driver that needs no C
// compiler. Its tests pass with CGO_ENABLED=0.
package purego
