package idtype

// MaxPrefixLen is the most letters in the prefix of a typed ID.
const MaxPrefixLen = 16

// IsPrefix reports whether s is from 1 to 16 of the letters a to z.
func IsPrefix(s string) bool {
	for _, c := range []byte(s) {
		if c-'a' > 'z'-'a' {
			return false
		}
	}
	return 0 < len(s) && len(s) <= MaxPrefixLen
}
