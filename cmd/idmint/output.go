package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
)

// table writes rows as aligned text, or as one JSON object a line. Text is
// aligned among the rows since the last Flush.
type table struct {
	*tabwriter.Writer
	asJSON, headed bool
}

func newTable(to io.Writer, asJSON bool) *table {
	return &table{Writer: tabwriter.NewWriter(to, 0, 0, 2, ' ', 0), asJSON: asJSON}
}

func (t *table) add(row kind.Row) {
	if t.asJSON {
		fmt.Fprintln(t, jsonObject(row))
		return
	}
	headings, cells := make([]string, len(row)), make([]string, len(row))
	for i, field := range row {
		headings[i], cells[i] = field.Key, "-"
		if field.Value.Any() != nil {
			cells[i] = cmp.Or(field.Value.String(), `""`)
		}
	}
	if !t.headed {
		fmt.Fprintln(t, strings.ToUpper(strings.Join(headings, "\t")))
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
	t.headed = true
}

// jsonObject keeps the order of the fields, as a map would not.
func jsonObject(row kind.Row) string {
	var members []string
	for _, field := range row {
		if value := field.Value.Any(); field.Value.Kind() == slog.KindString {
			members = append(members, fmt.Sprintf("%q:%q", field.Key, value)) // an ID's text is printable, so Go quotes it as JSON does
		} else if value != nil {
			members = append(members, fmt.Sprintf("%q:%v", field.Key, value))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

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
