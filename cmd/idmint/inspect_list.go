package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/cmd/idmint/internal/lines"
)

// Most formats would read these as IDs, though an export means something else by them.
var (
	heading      = regexp.MustCompile(`^([A-Za-z_ .]+[_ .])?(?i:id)$`)
	firstHeading = regexp.MustCompile(`^([A-Za-z]*[a-z]I[dD]|[su]uid|key|pk|ref|name|code|slug|status|subject)$`) // an ID further down
	word         = regexp.MustCompile(`^[A-Za-z]+$`)
	title        = regexp.MustCompile(`^[A-Z][a-z]+$`)
	exponent     = regexp.MustCompile(`^[1-9]([.,]\d+)?E\+1[1-8]$`) // a spreadsheet's form for 12 to 19 digits
)

const (
	maxHeldLines      = 1000
	spreadsheetDigits = 15 // of a number; the rest become zeros
)

// list is an inspection of standard input, which may be a database's or a spreadsheet's export.
type list struct {
	*inspection
	held                []lines.Line // from the first with two readings, until one shows which is meant
	shown, long, zeroed int          // IDs; those of 18 or 19 digits; and those that look rounded
}

func (i *inspection) showList(in io.Reader) error {
	l := list{inspection: i}
	for line, err := range lines.All(&flushingReader{in: in, out: i.out}) {
		if err != nil {
			return err
		}
		text := unquote(line.Text)
		l.text = l.text || l.provesText(text)
		l.held = append(l.held, line)
		if l.text || len(l.held) == 1 && !l.hasTwoReadings(text) {
			l.showHeld()
		} else if len(l.held) == maxHeldLines {
			break
		}
	}
	if len(l.held) > 0 {
		return fmt.Errorf("line %d: %s is ambiguous: add --stored if the list holds database values, or --text if it holds text", l.held[0].Number, l.held[0].Text)
	}
	if l.zeroed*20 > l.long { // chance gives at most 1 in 1,000
		l.report("note: %d of %d IDs have only zeros after their 15th digit, as if a spreadsheet had rounded them", l.zeroed, l.shown)
	}
	return nil
}

// provesText reports whether a line is an ID that is neither a number nor a word.
func (l *list) provesText(text string) bool {
	if rest := withoutPrefix(text); l.stored || !strings.ContainsFunc(rest, unicode.IsDigit) || !strings.ContainsFunc(rest, unicode.IsLetter) {
		return false
	}
	row, err := l.readLine(text)
	return err == nil && row.Text() == text
}

func (l *list) showHeld() {
	for _, line := range l.held {
		switch text := unquote(line.Text); {
		case text == "NULL" || text == "null" || text == `\N`:
			l.report("note: line %d is NULL, and is skipped", line.Number)
		case text == "" && !l.kind.Format.Chosen:
			l.report("note: line %d is an unset ID, and is skipped", line.Number)
		case l.shown == 0 && (heading.MatchString(text) || firstHeading.MatchString(text)):
			l.report("note: line %d is a heading, and is skipped", line.Number)
		default:
			row, err := l.readLine(line.Text)
			l.show("line", line.Number, row, err)
			if err == nil {
				l.count(text)
			}
		}
	}
	l.held = l.held[:0]
}

func (l *list) readLine(line string) (kind.Row, error) {
	text := unquote(line)
	row, err := l.read(text)
	switch {
	case exponent.MatchString(text):
		return nil, fmt.Errorf("%s is a number that a spreadsheet has rounded: export the IDs again, into a column formatted as text", text)
	case strings.ContainsAny(text, "\x00\ufffd"):
		return nil, errors.New("it is not UTF-8: save the list as UTF-8, or as UTF-16 with a byte order mark")
	case err != nil && strings.ContainsAny(text, ",;\t"):
		return nil, fmt.Errorf("%w (a line holds one ID, with no other columns or separators)", err)
	case err != nil:
		return nil, err
	case text == line && (strings.Contains(text, ",") || text[0] == '\''):
		return nil, fmt.Errorf(`%s may be several columns, or quoted: if all of it is the name, write "%[1]s"`, text)
	case heading.MatchString(text) || l.isWord(text, row):
		return nil, fmt.Errorf("%s looks like a title or a heading: remove it, or give it as an argument if it is an ID", text)
	}
	return row, nil
}

// isWord reports whether a generated ID's text is letters that no program would have written.
func (l *list) isWord(text string, row kind.Row) bool {
	return !l.kind.Format.Chosen && word.MatchString(text) && (text != row.Text() || l.shown == 0 && title.MatchString(text))
}

func (l *list) count(text string) {
	l.shown++
	if len(text) >= spreadsheetDigits+3 && isDigits(text) {
		l.long++
		if strings.Trim(text[spreadsheetDigits:], "0") == "" {
			l.zeroed++
		}
	}
}

func unquote(text string) string {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return lines.Trim(text[1 : len(text)-1])
	}
	return text
}

// flushingReader shows the answers so far before it waits for a new line.
type flushingReader struct {
	in      io.Reader
	out     *table
	midLine bool
}

func (r *flushingReader) Read(p []byte) (int, error) {
	if !r.midLine {
		if err := r.out.flush(); err != nil {
			return 0, err
		}
	}
	n, err := r.in.Read(p)
	r.midLine = n > 0 && p[n-1] != '\n'
	return n, err
}
