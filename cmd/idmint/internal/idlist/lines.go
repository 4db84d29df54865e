// Package idlist reads lists of IDs as editors, shells and spreadsheets save them.
package idlist

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// MaxLineBytes is how much of a line is kept. It leaves room for a column's padding.
const MaxLineBytes = 4096

// Line is one line of a list.
type Line struct {
	Number  int    // from 1
	Text    string // in UTF-8, without the line end
	TooLong bool   // Text is only the start
}

// Lines yields each line as soon as it has ended, in constant memory. Lines end in
// LF, CRLF or CR. The input is UTF-8, UTF-16 or UTF-32, and a line that is not valid
// in it is read as Windows-1252.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		in, err := decode(bufio.NewReaderSize(r, 64<<10))
		if err != nil {
			yield(Line{}, err)
			return
		}
		scanner := lineScanner{in: in}
		for number := 1; ; number++ {
			tooLong, err := scanner.scan()
			atEnd := errors.Is(err, io.EOF)
			switch {
			case err != nil && !atEnd:
				yield(Line{}, err) // the part of a line could pass for another ID
				return
			case atEnd && len(scanner.line) == 0:
				return
			case !yield(Line{number, toUTF8(scanner.line), tooLong}, nil) || atEnd:
				return
			}
		}
	}
}

// lineScanner differs from bufio.Scanner in going on after a line that is too long.
type lineScanner struct {
	in      *bufio.Reader
	line    []byte
	afterCR bool // waiting to see whether LF follows would hold a line back
}

func (s *lineScanner) scan() (tooLong bool, err error) {
	for s.line = s.line[:0]; ; {
		c, err := s.in.ReadByte()
		if err != nil {
			return tooLong, err
		}
		endsCRLF := s.afterCR && c == '\n'
		s.afterCR = c == '\r'
		switch {
		case endsCRLF:
		case c == '\n' || c == '\r':
			return tooLong, nil
		case len(s.line) < MaxLineBytes:
			s.line = append(s.line, c)
		default:
			tooLong = true
		}
	}
}

func toUTF8(line []byte) string {
	if utf8.Valid(line) {
		return string(line)
	}
	text := make([]rune, len(line))
	for i, c := range line {
		text[i] = charmap.Windows1252.DecodeByte(c)
	}
	return string(text)
}
