package main

import (
	"io"
	"regexp"
	"strconv"
	"strings"
)

// passwordPatterns capture what stands before a password, and what stands after it.
var passwordPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(://[^\s:/]*:).*(@)`),                     // in a URL
	regexp.MustCompile(`(\w:)\S*(@tcp\(|@unix\(|@/)`),             // in a MySQL driver's DSN
	regexp.MustCompile(`("[^\s":]+:)[^"]*(\.\.\.")`),              // in either, cut short before its @
	regexp.MustCompile(`(?i)(password=|pwd=)(?:'[^']*'|[^\s"]+)`), // as a parameter
}

var unprintable = regexp.MustCompile(`[^\pL\pM\pN\pP\pS\p{Zs}\n\t]`)

// safeWriter is standard error. Messages quote arguments, and a DSN can land in any
// of them by mistake, so it hides passwords and escapes what would steer a terminal.
// Each write must be a whole message.
type safeWriter struct{ to io.Writer }

func (w safeWriter) Write(message []byte) (int, error) {
	safe := strings.ToValidUTF8(string(message), "\ufffd")
	for _, pattern := range passwordPatterns {
		safe = pattern.ReplaceAllString(safe, "${1}xxxxx${2}")
	}
	safe = unprintable.ReplaceAllStringFunc(safe, func(char string) string { return strings.Trim(strconv.Quote(char), `"`) })
	_, err := io.WriteString(w.to, safe)
	return len(message), err
}
