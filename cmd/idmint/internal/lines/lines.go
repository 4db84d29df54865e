// Package lines reads text files as editors, shells and spreadsheets save them.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxBytes = 4096

// Line is a line that is not blank, without the spaces round it.
type Line struct {
	Number int // from 1
	Text   string
}

// All yields each line as soon as it has ended, in constant memory. The input is
// UTF-8, or UTF-16 with a byte order mark. An error is the last thing yielded.
func All(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		scanner := bufio.NewScanner(transform.NewReader(r, encodings.BOMOverride(encodings.UTF8.NewDecoder())))
		scanner.Buffer(nil, maxBytes+len("\r\n"))
		scanner.Split(splitLines)
		number := 1
		// After a read error, Scan gives a part of a line, which could pass for another ID.
		for ; scanner.Scan() && scanner.Err() == nil; number++ {
			if text := Trim(scanner.Text()); text != "" && !yield(Line{number, text}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{}, fmt.Errorf("line %d is over %d bytes long", number, maxBytes))
		} else if err != nil {
			yield(Line{}, err)
		}
	}
}

// splitLines is bufio.ScanLines, and also ends a line at a lone CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); 0 <= i && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// Trim removes spaces, and invisible marks such as the byte order mark of a joined file.
func Trim(text string) string {
	return strings.TrimFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) })
}
