package idlist

import (
	"regexp"
	"strings"
	"unicode"
)

// Trim removes spaces of every sort, the byte order mark of a file that was joined
// on, and the mark with which DOS ends a file.
func Trim(text string) string {
	return strings.TrimFunc(text, func(c rune) bool {
		return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) || c == '\x1a'
	})
}

var quotes = [][2]string{
	{`"`, `"`}, {`="`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}, {"«", "»"}, {"»", "«"},
}

// Unquote removes one pair of quotes, and the spaces inside them. It also knows
// ="123", which makes a spreadsheet keep digits as text.
func Unquote(text string) string {
	for _, pair := range quotes {
		if rest, ok := strings.CutPrefix(text, pair[0]); ok {
			if inner, ok := strings.CutSuffix(rest, pair[1]); ok {
				return Trim(inner)
			}
		}
	}
	return text
}

var (
	scientific = regexp.MustCompile(`^[-+]?\d+([.,]\d+)?[Ee][-+]?\d+$`)

	// Spreadsheets switch to this form at 12 digits, and no ID has over 19.
	spreadsheetNumber = regexp.MustCompile(`^[1-9]([.,]\d+)?E\+1[1-8]$`)
)

// IsScientific reports whether text is a number with an exponent, such as 2.1e18.
func IsScientific(text string) bool { return scientific.MatchString(text) }

// IsSpreadsheetNumber reports whether text is exactly what a spreadsheet makes of a
// long integer, such as 2.10092E+18 or 2E+18.
func IsSpreadsheetNumber(text string) bool {
	return strings.Contains(text, "E+") && spreadsheetNumber.MatchString(text)
}
