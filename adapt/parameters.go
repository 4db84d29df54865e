package adapt

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/idmint/idmint/types"
)

// Text makes a library read and write an ID as text, where it would see an integer.
// Use it for parameters and configuration. Keep it out of GORM models, where a
// struct is taken for a model.
type Text[T types.AnyID] struct{ ID T }

// String returns the ID's text.
func (t Text[T]) String() string { return t.ID.String() }

// MarshalText returns the ID's text, which is empty if the ID is unset.
func (t Text[T]) MarshalText() ([]byte, error) { return textOf(t.ID) }

// UnmarshalText reads what [types.Parse] reads, and the empty text as unset.
func (t *Text[T]) UnmarshalText(text []byte) (err error) {
	var id T
	if len(text) > 0 {
		id, err = types.Parse[T](string(text))
	}
	if err == nil {
		t.ID = id
	}
	return err
}

var errPathEscapes = errors.New("adapt: the path does not show whether the ID is still escaped: give the ID a segment of its own")

// PathID reads an ID from a router's path value, and unescapes it if the router has
// not. echo and fiber leave "C/USD" as "C%2FUSD", which is another valid RONUUID.
// requestURI is the request's target as it was sent:
//
//	adapt.PathID[types.RONUUID](c.Param("id"), c.Request().RequestURI) // echo
//	adapt.PathID[types.RONUUID](c.Params("id"), c.OriginalURL())       // fiber
//
// A value that holds an escape must be a whole segment of the path. The empty text and
// the text of an unset ID are errors.
func PathID[T types.AnyID](value, requestURI string) (T, error) {
	unescaped, err := url.PathUnescape(value)
	if err != nil || unescaped == value {
		return types.Parse[T](value)
	}
	switch asItIs, escaped := hasSegment(requestURI, value), hasSegment(requestURI, unescaped); {
	case asItIs == escaped:
		var zero T
		return zero, errPathEscapes
	case escaped:
		return types.Parse[T](unescaped)
	}
	return types.Parse[T](value)
}

// hasSegment reports whether some segment of the path unescapes to text.
func hasSegment(requestURI, text string) bool {
	path, _, _ := strings.Cut(requestURI, "?")
	return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
		unescaped, err := url.PathUnescape(segment)
		return err == nil && unescaped == text
	})
}
