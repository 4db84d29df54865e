// Package excerpt shortens bad input for an error message.
package excerpt

import "unicode/utf8"

// MaxLen is the most bytes of an input that an error shows.
const MaxLen = 64

// Of returns input or, if that is longer than [MaxLen], its first whole characters and "...".
func Of[Text string | []byte](input Text) string {
	if len(input) <= MaxLen {
		return string(input)
	}
	end := MaxLen
	for end > MaxLen-utf8.UTFMax && !utf8.RuneStart(input[end]) {
		end--
	}
	return string(input[:end]) + "..."
}
