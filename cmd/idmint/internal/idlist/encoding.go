package idlist

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)

	byteOrderMarks = []struct {
		mark     string
		encoding encoding.Encoding
	}{
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.UseBOM)},
		{"\xff\xfe", utf16LE},
		{"\xfe\xff", utf16BE},
	}
)

// decode turns UTF-16 and UTF-32 into UTF-8, and drops a byte order mark.
func decode(in *bufio.Reader) (*bufio.Reader, error) {
	start, err := peekStart(in)
	if errors.Is(err, io.EOF) {
		// A terminal would wait for a second end of input.
		in, err = bufio.NewReader(bytes.NewReader(start)), nil
	}
	if err != nil {
		return nil, err
	}
	if wide := detect(start); wide != nil {
		return bufio.NewReader(wide.NewDecoder().Reader(in)), nil
	}
	if mark := []byte("\ufeff"); bytes.HasPrefix(start, mark) {
		_, err = in.Discard(len(mark))
	}
	return in, err
}

// peekStart returns what has arrived, once that is enough to tell the encoding. It
// waits for no more than one line that is not empty.
func peekStart(in *bufio.Reader) ([]byte, error) {
	for n := 2; n <= 4; n++ {
		start, err := in.Peek(n)
		if err != nil {
			return start, err
		}
		if last := start[n-1]; last == '\n' || last == '\r' {
			break
		}
	}
	return in.Peek(in.Buffered())
}

func detect(start []byte) encoding.Encoding {
	for _, known := range byteOrderMarks {
		if bytes.HasPrefix(start, []byte(known.mark)) {
			return known.encoding
		}
	}
	// Every character of an ID is below U+0100, so in UTF-16 every other byte is zero.
	var zeros [2]int
	for i, c := range start {
		if c == 0 {
			zeros[i%2]++
		}
	}
	switch half := (len(start)/2 + 1) / 2; {
	case zeros[1] >= half && zeros[1] > 2*zeros[0]:
		return utf16LE
	case zeros[0] >= half && zeros[0] > 2*zeros[1]:
		return utf16BE
	}
	return nil
}
