package main

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// passwords matches a password in a URL, in a MySQL driver's DSN, or as a parameter.
var passwords = regexp.MustCompile(`(://[^\s:/]*:).*(@)|(\w:)\S*(@(?:tcp|unix)\()|((?i:password|pwd)=)[^\s"]+`)

// safeWriter is standard error. Messages quote arguments, and a DSN can land in any
// of them by mistake, so it hides passwords and escapes what would steer a terminal.
// Each write must be a whole message.
type safeWriter struct{ to io.Writer }

func (w safeWriter) Write(message []byte) (int, error) {
	var safe strings.Builder
	for _, char := range passwords.ReplaceAllString(string(message), "$1$3${5}xxxxx$2$4") {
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
