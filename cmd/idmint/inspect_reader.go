package main

import (
	"fmt"
	"strings"

	"github.com/idmint/idmint/cmd/idmint/internal/idlist"
	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/cmd/idmint/internal/table"
	"github.com/idmint/idmint/internal/dialect"
)

// spreadsheetDigits is how many digits of a number a spreadsheet keeps.
const spreadsheetDigits = 15

// storedColumn is where every kind has the stored value.
const storedColumn = 1

// idReader reads IDs as people paste and save them, and refuses what has two readings.
type idReader struct {
	kind        *kind.Kind
	stored      bool
	prefixGiven bool

	// Counts of the IDs read, for doubts that no single ID can settle.
	total, numeric, long, roundLooking, prefixLooking int
}

// argument prefers the exact reading, since the shell has already removed quotes.
func (r *idReader) argument(text string) (table.Row, error) {
	if row, err := r.parse(text); err == nil {
		r.count(text)
		return row, nil
	}
	return r.cell(idlist.Trim(text))
}

// cell reads a trimmed line.
func (r *idReader) cell(line string) (table.Row, error) {
	text := idlist.Unquote(line)
	if r.kind.Format.Chosen && !r.stored && text != line {
		if _, err := r.parse(line); err == nil {
			return nil, fmt.Errorf(`%s is ambiguous, as a name may hold single quotes: write "%[1]s" to keep them, or "%s" to drop them`, line, text)
		}
	}
	row, err := r.parse(text)
	switch {
	case err == nil && idlist.IsSpreadsheetNumber(text):
		return nil, fmt.Errorf("%w; if it really is the ID, give it as an argument", roundedError(text))
	case err == nil:
		r.count(text)
		return row, nil
	case idlist.IsScientific(text):
		return nil, roundedError(text)
	}
	return nil, fmt.Errorf("%w%s", err, r.hint(text))
}

func (r *idReader) parse(text string) (table.Row, error) {
	if r.stored {
		return r.kind.FromStored(text)
	}
	return r.kind.FromText(text)
}

func roundedError(text string) error {
	return fmt.Errorf("%.64q is a number that a spreadsheet has rounded, and the ID's last digits are lost: export the IDs again, into a column formatted as text", text)
}

func (r *idReader) hint(text string) string {
	other := idReader{kind: r.kind, stored: !r.stored}
	switch _, err := other.parse(text); {
	case err == nil && r.stored:
		return " (if it is text, drop --stored)"
	case err == nil:
		return " (if it is a database value, add --stored)"
	case strings.ContainsAny(text, ",;\t"):
		return " (a line holds one ID, with no other columns or separators)"
	}
	return ""
}

func (r *idReader) count(text string) {
	r.total++
	if _, rest, ok := kind.CutPrefix(text); ok && !r.prefixGiven {
		whole, _ := r.parse(text)
		if plain, err := r.parse(rest); err == nil && plain[storedColumn] != whole[storedColumn] {
			r.prefixLooking++
		}
	}
	if !isDigits(text) {
		return
	}
	r.numeric++
	if digits := strings.TrimLeft(text, "0"); len(digits) >= spreadsheetDigits+3 {
		r.long++
		if len(strings.TrimRight(digits, "0")) <= spreadsheetDigits {
			r.roundLooking++
		}
	}
}

// doubt says if the IDs, though valid, may not be what the user meant.
func (r *idReader) doubt() string {
	switch {
	case r.roundLooking*20 > r.long: // chance gives at most 1 in 1,000
		return fmt.Sprintf("%d of %d IDs have only zeros after their 15th digit, as if a spreadsheet had rounded them", r.roundLooking, r.total)
	case r.prefixLooking > 0:
		return fmt.Sprintf("%d of %d IDs were read as plain IDs that hold an underscore; if that ends a prefix, give --prefix", r.prefixLooking, r.total)
	case r.total > 0 && r.numeric == r.total && !r.stored && r.kind.Format.Storage == dialect.Integer && !r.kind.Format.ReadsNumbers:
		return "the digits were read as text; if they are database values, add --stored"
	}
	return ""
}
