package main

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// passwordPatterns capture what stands before a password, and what stands after it.
var passwordPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(://[^\s:/]*:).*(@)`),                     // in a URL
	regexp.MustCompile(`(\w:)\S*(@tcp\(|@unix\(|@/)`),             // in a MySQL driver's DSN
	regexp.MustCompile(`("[^\s":]+:)[^"]*(\.\.\.")`),              // in either, cut short before its @
	regexp.MustCompile(`(?i)(password=|pwd=)(?:'[^']*'|[^\s"]+)`), // as a parameter
}

// safeWriter is standard error. Messages quote arguments, and a DSN can land in any
// of them by mistake, so it hides passwords and escapes what would steer a terminal.
// Each write must be a whole message.
type safeWriter struct{ to io.Writer }

func (w safeWriter) Write(message []byte) (int, error) {
	var safe strings.Builder
	for _, char := range hidePasswords(string(message)) {
		if unicode.IsGraphic(char) || char == '\n' || char == '\t' {
			safe.WriteRune(char)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(char), "'"))
		}
	}
	if _, err := fmt.Fprint(w.to, safe.String()); err != nil {
		return 0, err
	}
	return len(message), nil
}

func hidePasswords(message string) string {
	for _, pattern := range passwordPatterns {
		message = pattern.ReplaceAllString(message, "${1}xxxxx${2}")
	}
	return message
}
