package jsonx

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	gojson "github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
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

const whitespace = " \t\r\n"

// Decoder reads a stream of JSON values. It holds one value in memory at a time,
// and sets no limit on that value's size.
type Decoder struct {
	input                 *jsontext.Decoder
	disallowUnknownFields bool
	err                   error // ends the stream
}

// NewDecoder returns a decoder that reads from r, and may read ahead.
func NewDecoder(r io.Reader) *Decoder {
	return &Decoder{input: jsontext.NewDecoder(r, gojson.DefaultOptionsV1())}
}

// DisallowUnknownFields makes it an error for a name to match no field of a struct.
func (d *Decoder) DisallowUnknownFields() { d.disallowUnknownFields = true }

// Decode reads the next value into the pointer v, as [Unmarshal] does. It
// returns io.EOF at the end of the stream.
//
// The stream can go on after a value that does not fit v. Malformed JSON or a
// failed read ends it, and every later call returns the same error.
func (d *Decoder) Decode(v any) error {
	if err := d.ended(); err != nil {
		return err
	}
	value, err := d.input.ReadValue()
	if err := d.check(value.Kind(), err); err != nil {
		return err
	}
	return unmarshal(value, v, d.disallowUnknownFields, d.input)
}

// More reports whether the current array, object or stream has another element.
// It is also true if reading fails, so that the next call returns the error.
func (d *Decoder) More() bool {
	if d.ended() != nil {
		return false
	}
	next := d.input.PeekKind()
	if next == jsontext.KindInvalid {
		_, err := d.input.ReadToken() // returns the error that the peek met
		return !errors.Is(d.check(next, err), io.EOF)
	}
	return next != ']' && next != '}'
}

// Token returns the next token, as encoding/json's Decoder does with UseNumber.
// It lets a caller step into a large document and [Decoder.Decode] its parts.
func (d *Decoder) Token() (json.Token, error) {
	if err := d.ended(); err != nil {
		return nil, err
	}
	token, err := d.input.ReadToken()
	if err := d.check(token.Kind(), err); err != nil {
		return nil, err
	}
	switch kind := token.Kind(); kind {
	case 'n':
		return nil, nil
	case 't', 'f':
		return token.Bool(), nil
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	default:
		return json.Delim(kind), nil
	}
}

func (d *Decoder) ended() error {
	if d.input == nil {
		return errors.New("jsonx: a Decoder must come from NewDecoder")
	}
	return d.err
}

// check ends the stream if a read failed, or took only a part of a number. Like
// encoding/json, goccy would split 0123 into the IDs 0 and 123, and take the last
// digits of an array that is cut short for a whole ID.
func (d *Decoder) check(read jsontext.Kind, err error) error {
	if err == nil && read == '0' {
		switch rest := d.input.UnreadBuffer(); {
		case len(rest) == 0 && d.input.StackDepth() > 0:
			err = io.ErrUnexpectedEOF
		case len(rest) > 0 && strings.IndexByte(whitespace+",]}", rest[0]) < 0:
			err = fmt.Errorf("jsonx: invalid character %q in the number at offset %d", rest[0], d.input.InputOffset())
		}
	}
	if malformed := new(jsontext.SyntacticError); err != nil && errors.As(err, &malformed) {
		malformed.JSONPointer = "" // it may hold a masked key
	}
	d.err = err
	return err
}

// DecodeArray reads the next value, which must be an array or null, an element
// at a time. It stops after the first error.
func DecodeArray[T any](d *Decoder) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := decodeArray(d, yield); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

func decodeArray[T any](d *Decoder, yield func(T, error) bool) error {
	switch first, err := d.Token(); {
	case err != nil || first == nil:
		return err
	case first != json.Delim('['):
		return errors.New("jsonx: the next value is not an array")
	}
	for d.More() {
		var element T
		if err := d.Decode(&element); err != nil {
			return err
		}
		if !yield(element, nil) {
			return nil
		}
	}
	_, err := d.Token()
	return err
}
