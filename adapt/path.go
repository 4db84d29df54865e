package adapt

import (
	"errors"
	"net/url"
	"strings"

	"github.com/idmint/idmint/types"
)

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
	for segment := range strings.SplitSeq(path, "/") {
		if unescaped, err := url.PathUnescape(segment); err == nil && unescaped == text {
			return true
		}
	}
	return false
}
