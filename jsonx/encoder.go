package jsonx

import (
	"bufio"
	"errors"
	"io"
	"iter"
)

// Encoder writes a stream of JSON values, one a line.
type Encoder struct {
	w io.Writer
}

var errNoWriter = errors.New("jsonx: an Encoder must come from NewEncoder, with a writer")

// NewEncoder returns an encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return &Encoder{w} }

// Encode writes the JSON of v and a newline, in one call of Write. It writes
// nothing if v cannot be marshaled.
func (e *Encoder) Encode(v any) error {
	if e.w == nil {
		return errNoWriter
	}
	data, err := Marshal(v)
	if err != nil {
		return err
	}
	_, err = e.w.Write(append(data, '\n'))
	return err
}

// EncodeArray writes elements as one JSON array and a newline, in constant
// memory. It stops at the first error and leaves the array unclosed, so that no
// reader takes a part for the whole.
func EncodeArray[T any](e *Encoder, elements iter.Seq2[T, error]) error {
	if e.w == nil {
		return errNoWriter
	}
	out := bufio.NewWriter(e.w) // keeps its first error, so only the last write needs a check
	_ = out.WriteByte('[')
	separator := ""
	for element, err := range elements {
		var data []byte
		if err == nil {
			data, err = Marshal(&element) // addressable, as in a slice
		}
		if err != nil {
			_ = out.Flush()
			return err
		}
		_, _ = out.WriteString(separator)
		if _, err := out.Write(data); err != nil {
			return err
		}
		separator = ","
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}
