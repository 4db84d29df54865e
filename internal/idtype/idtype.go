// Package idtype describes each ID type once, for the packages that know a type
// only by reflection or as a type parameter.
//
// There is no list of types. A type gives its own description through its
// IDFormat method, so generic and generated types need no registration.
package idtype

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/masking"
)

// Description is all that other packages need to know of one ID type.
type Description struct {
	Type  reflect.Type
	Name  string       // as errors give it
	Plain *Description // the type whose stored form it has; itself for a plain type

	Storage dialect.Storage
	Twin    reflect.Type // has the same memory and AppendText, and no MarshalJSON
	Schema  Schema
	Vectors string // the file of its test vectors

	Parse        func(text string) (driver.Valuer, error) // is types.Parse, which refuses an unset ID
	ReadsNumbers bool                                     // JSON may give the stored integer as a bare number
	ZeroIsUnset  bool

	Chosen  bool // the program chooses the values
	Counted bool // they come from reserved blocks

	Timeline *Timeline // nil if the IDs hold no time

	Entity  reflect.Type                 // of a typed or masked ID
	Prefix  string                       // of a typed or masked ID, without the last underscore
	Masked  bool                         // the stored integer must not reach any output or message
	Keys    func() (masking.Keys, error) // of a masked ID
	Members []Member                     // of an enum, in their declared order
	OneOf   []*Description               // the types that a OneOf holds

	// Check reports a fault in the user's declaration, such as a bad prefix or a
	// nil mask. The mask may be set late, so do not keep the result.
	Check func() error

	address uintptr // of the type of a pointer to Type
}

// Scan returns the ID that is stored as the given value.
func (d *Description) Scan(stored any) (driver.Valuer, error) {
	id := reflect.New(d.Type)
	err := id.Interface().(sql.Scanner).Scan(stored)
	return id.Elem().Interface().(driver.Valuer), err
}

// Member is one value of an enum.
type Member struct {
	Name   string
	Stored int64
}

// Timeline relates a type's IDs to the times at which they were made.
type Timeline struct {
	// Bound returns the smallest plain ID made at t or later. A time outside the
	// format's years stands for their nearer end.
	Bound func(t time.Time) driver.Valuer

	// If VersionDigits is set, an ID between two bounds holds a time only if its
	// dashed hex has one of these digits at VersionPlace, which counts from 1.
	VersionDigits string
	VersionPlace  int

	// At returns the plain ID number n of t's millisecond, where n wraps round at
	// the last. It returns an error if t is outside the format's years.
	At func(t time.Time, n uint64) (driver.Valuer, error)
}

// Handle is a description as an ID type's IDFormat method returns it. It shows
// users nothing, so that Description can change.
type Handle struct{ description *Description }

type described interface{ IDFormat() Handle }

var descriptions sync.Map // from reflect.Type to *Description

// Of returns the description of t, or nil if t is not an ID type. A pointer to
// an ID is not one, and nor is a struct that embeds an ID.
func Of(t reflect.Type) *Description {
	if t == nil || t.Kind() != reflect.Int64 && t.Kind() != reflect.Array && t.Kind() != reflect.String {
		return nil
	}
	cached, ok := descriptions.Load(t)
	if !ok {
		var d *Description
		if id, ok := reflect.Zero(t).Interface().(described); ok {
			d = id.IDFormat().description
		}
		if d != nil && d.Type != t {
			d = nil // the type forwards IDFormat to an ID, and may differ from it in any other method
		}
		cached, _ = descriptions.LoadOrStore(t, d)
	}
	return cached.(*Description)
}

// For returns the description of T, or nil if T is not an ID type.
func For[T any]() *Description { return ofTarget((*T)(nil)) }

// known spares the methods of generic types a look-up in descriptions, which costs more
// than writing an ID. A slot keeps the first description whose type's address leads to it.
var known [4096]atomic.Pointer[Description]

func ofTarget(pointer any) *Description {
	address := typeAddress(pointer)
	slot := &known[address/32%uintptr(len(known))]
	first := slot.Load()
	if first != nil && first.address == address {
		return first
	}
	d := Of(reflect.TypeOf(pointer).Elem())
	if first == nil && d != nil {
		slot.Store(d)
	}
	return d
}

// typeAddress returns the first word of an interface. Package reflect takes ten times as long to do so.
func typeAddress(value any) uintptr { return *(*uintptr)(unsafe.Pointer(&value)) }

// InNull returns the description of T if t is sql.Null[T], and otherwise nil.
func InNull(t reflect.Type) *Description {
	if t.Kind() != reflect.Struct || t.PkgPath() != "database/sql" || !strings.HasPrefix(t.Name(), "Null[") {
		return nil
	}
	return Of(t.Field(0).Type)
}

// Parts returns t, and each field, key and element in it, at any depth. It passes over
// the fields for which follow is false.
func Parts(t reflect.Type, follow func(reflect.StructField) bool) []reflect.StructField {
	parts, seen := []reflect.StructField{{Type: t}}, map[reflect.Type]bool{}
	for next := 0; next < len(parts); next++ {
		switch t, kind := parts[next].Type, parts[next].Type.Kind(); {
		case seen[t]:
		case kind == reflect.Map:
			parts = append(parts, reflect.StructField{Type: t.Key()}, reflect.StructField{Type: t.Elem()})
		case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array:
			parts = append(parts, reflect.StructField{Type: t.Elem()})
		case kind == reflect.Struct:
			for i := range t.NumField() {
				if follow(t.Field(i)) {
					parts = append(parts, t.Field(i))
				}
			}
		}
		seen[parts[next].Type] = true
	}
	return parts
}
