// Package table writes rows as aligned text or as JSON lines. The first row fixes
// the widths, so a row can be written before the next is known.
package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Column is a heading in text, and a key in JSON.
type Column struct {
	Name  string
	Width int
}

// Row has a cell for each column.
type Row []Cell

// Cell is one value. The zero Cell is absent: "-" in text, and left out of JSON.
type Cell struct {
	text   string
	quoted bool
}

// String returns the value as text.
func (c Cell) String() string { return c.text }

// Text returns a cell that is a string in JSON.
func Text(s string) Cell { return Cell{text: s, quoted: true} }

// Number returns a cell that is a number in JSON, so n must be below 2^53.
func Number[N int | int64](n N) Cell { return Cell{text: strconv.FormatInt(int64(n), 10)} }

// Bool returns a cell that is true or false.
func Bool(b bool) Cell { return Cell{text: strconv.FormatBool(b)} }

// Time returns a cell in RFC 3339 and UTC, to the millisecond unless t is finer.
func Time(t time.Time) Cell {
	if t.Nanosecond()%1e6 != 0 {
		return Text(t.UTC().Format(time.RFC3339Nano))
	}
	return Text(t.UTC().Format("2006-01-02T15:04:05.000Z"))
}

// Writer buffers rows until [Writer.Flush].
type Writer struct {
	out     *bufio.Writer
	columns []Column
	asJSON  bool
	started bool
	line    bytes.Buffer
	encoder *json.Encoder // writes to line
}

// NewWriter returns a writer. In text, the first row brings the headings with it.
func NewWriter(to io.Writer, columns []Column, asJSON bool) *Writer {
	w := &Writer{out: bufio.NewWriterSize(to, 64<<10), columns: slices.Clone(columns), asJSON: asJSON}
	w.encoder = json.NewEncoder(&w.line)
	w.encoder.SetEscapeHTML(false)
	return w
}

// Write adds a row.
func (w *Writer) Write(row Row) error {
	w.line.Reset()
	if w.asJSON {
		if err := w.appendObject(row); err != nil {
			return err
		}
	} else {
		if !w.started {
			w.widen(row)
			w.appendText(w.headings())
		}
		w.appendText(row)
	}
	w.started = true
	_, err := w.out.Write(w.line.Bytes())
	return err
}

// Flush writes the rows so far.
func (w *Writer) Flush() error { return w.out.Flush() }

// widen makes room for a row's cells, such as a text with a prefix.
func (w *Writer) widen(row Row) {
	for i, cell := range row {
		w.columns[i].Width = max(w.columns[i].Width, utf8.RuneCountInString(cell.text))
	}
}

func (w *Writer) headings() (row Row) {
	for _, column := range w.columns {
		row = append(row, Text(strings.ToUpper(column.Name)))
	}
	return row
}

func (w *Writer) appendText(row Row) {
	padding := 0
	for i, cell := range row {
		text := cell.text
		switch cell {
		case Cell{}:
			text = "-"
		case Text(""):
			text = `""`
		}
		w.line.WriteString(strings.Repeat(" ", padding))
		w.line.WriteString(text)
		padding = max(w.columns[i].Width-utf8.RuneCountInString(text), 0) + 2
	}
	w.line.WriteByte('\n')
}

func (w *Writer) appendObject(row Row) error {
	opening := `{"`
	for i, cell := range row {
		if cell == (Cell{}) {
			continue
		}
		w.line.WriteString(opening + w.columns[i].Name + `":`)
		opening = `,"`
		if !cell.quoted {
			w.line.WriteString(cell.text)
			continue
		}
		if err := w.encoder.Encode(cell.text); err != nil {
			return err
		}
		w.line.Truncate(w.line.Len() - len("\n"))
	}
	w.line.WriteString("}\n")
	return nil
}
