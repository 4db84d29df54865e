package idtype

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

// The rule for the prefix of a typed ID.
const (
	MaxPrefixLen = 16
	PrefixRule   = "1 to 16 characters: words of the letters a to z, joined by single underscores"
)

var prefixPattern = regexp.MustCompile(`^[a-z]+(_[a-z]+)*$`)

// IsPrefix reports whether s follows [PrefixRule].
func IsPrefix(s string) bool { return len(s) <= MaxPrefixLen && prefixPattern.MatchString(s) }

// PrefixClash returns an error if one of two types could read the other's text.
func PrefixClash(a, b *Description) error {
	if len(a.Prefix) > len(b.Prefix) {
		a, b = b, a
	}
	switch {
	case a.Prefix == "":
		return nil
	case a.Prefix == b.Prefix:
		return fmt.Errorf("%v and %v both have the prefix %q: give each its own", a.Entity, b.Entity, a.Prefix)
	case a.Storage == dialect.UUID && strings.HasPrefix(b.Prefix, a.Prefix+"_"):
		return fmt.Errorf("the prefix %q of %v begins the prefix %q of %v, and a RONUUID's text can hold an underscore: change one",
			a.Prefix, a.Entity, b.Prefix, b.Entity)
	}
	return nil
}
