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
	rounded      = regexp.MustCompile(`^\d{15}0{3,4}$`)             // a spreadsheet keeps 15 digits of a number
)

const maxHeldLines = 1000

// list is an inspection of standard input, which may be a database's or a spreadsheet's export.
type list struct {
	*inspection
	held  []lines.Line // from the first with two readings, until one shows which is meant
	begun bool         // an ID has been shown
}

func (i *inspection) showList(in io.Reader) error {
	l := list{inspection: i}
	for line, err := range lines.All(flushingReader{in, i.flush}) {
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
		case !l.begun && (heading.MatchString(text) || firstHeading.MatchString(text)):
			l.report("note: line %d is a heading, and is skipped", line.Number)
		default:
			row, err := l.readLine(line.Text)
			l.show("line", line.Number, row, err)
			if err == nil && !l.begun && rounded.MatchString(text) { // in a long list, some later IDs are so by chance
				l.report("note: line %d has only zeros after its 15th digit, as if a spreadsheet had rounded the list", line.Number)
			}
			l.begun = l.begun || err == nil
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
	return !l.kind.Format.Chosen && word.MatchString(text) && (text != row.Text() || !l.begun && title.MatchString(text))
}

func unquote(text string) string {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return lines.Trim(text[1 : len(text)-1])
	}
	return text
}

// flushingReader writes the rows so far before each read. So none waits for
// later input, and the table holds no more than those of one read.
type flushingReader struct {
	in    io.Reader
	flush func() error
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}
