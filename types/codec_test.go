package types_test

import (
	"database/sql"
	"encoding"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"

	"github.com/idmint/idmint/types"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// codec holds every method of one ID type equal to its plain twin.
type codec[T types.AnyID] struct {
	parse, plainParse func(string) (T, error)
	plainText         func(T) (text string, valid bool)
	readsJSONNumber   bool
	previous          T // what a receiver holds before a call

	derived *derivedTwin[T] // nil for a plain type
}

var (
	snowflakes     = codec[types.Snowflake44]{types.ParseSnowflake44, plainParseSnowflake44, plainSnowflake44Text, true, 77, nil}
	tokens         = codec[types.Token]{types.ParseToken, plainParseToken, plainTokenText, true, 77, nil}
	extendedTokens = codec[types.ExtendedToken]{types.ParseExtendedToken, plainParseExtendedToken, plainExtendedTokenText, false, 77, nil}
	suids          = codec[types.Suid]{types.ParseSuid, plainParseSuid, plainSuidText, false, 77, nil}
	ronUUIDs       = codec[types.RONUUID]{types.ParseRONUUID, plainParseRONUUID, plainRONUUIDText, false, types.RONUUID{0: 7, 15: 7}, nil}
)

type anyCodec interface {
	checkText(t tester, text string)
	checkScan(t tester, src any)
	checkJSON(t tester, data []byte)
	checkBinary(t tester, data []byte)
}

var codecs = []anyCodec{snowflakes, tokens, extendedTokens, suids, ronUUIDs, userIDs, bareIDs, linkIDs, eventIDs, maskedIDs}

type decoder interface {
	sql.Scanner
	json.Unmarshaler
	encoding.TextUnmarshaler
	encoding.BinaryUnmarshaler
	UnmarshalParam(string) error
}

// agree checks a result against the twin's: the same value or the same class of error.
func agree[V comparable](t tester, call string, input any, got V, err error, want V, wantErr error) {
	var detail *types.Error
	if got != want || !errors.Is(err, wantErr) || err != nil && (!errors.As(err, &detail) || detail.Reason == "") {
		t.Helper()
		t.Fatalf("%T: %s(%#v) = %v, %v; want %v, %v", got, call, input, got, err, want, wantErr)
	}
}

func checkParser[V comparable](t tester, parse, plain func(string) (V, error), text string) (V, error) {
	want, wantErr := plain(text)
	got, err := parse(text)
	agree(t, "Parse", text, got, err, want, wantErr)
	return got, wantErr
}

// checkDecode runs a method that writes to its receiver, which an error must leave alone.
func (c codec[T]) checkDecode(t tester, call string, input any, decode func(decoder) error, want T, wantErr error) {
	if wantErr != nil {
		want = c.previous
	}
	got := c.previous
	err := decode(any(&got).(decoder))
	agree(t, call, input, got, err, want, wantErr)
}

func (c codec[T]) checkText(t tester, text string) {
	id, err := checkParser(t, c.parse, c.plainParse, text)

	// The digits on both sides would mislead a parser that reads outside its slice.
	const margin = "11111111"
	buffer := []byte(margin + text + margin)
	c.checkDecode(t, "UnmarshalText", text, func(d decoder) error { return d.UnmarshalText(buffer[len(margin):][:len(text)]) }, id, err)
	if string(buffer) != margin+text+margin {
		t.Fatalf("%T: UnmarshalText(%q) changed its input to %q", id, text, buffer)
	}
	if err == nil {
		c.checkValue(t, id)
	}
	checkRequest(t, c, text)
}

// checkRequest checks the parsers that refuse an unset ID.
func checkRequest[T types.AnyID](t tester, c codec[T], text string) {
	plainRequest := func(text string) (T, error) {
		id, err := c.plainParse(text)
		switch any(id).(type) {
		case types.Token, types.ExtendedToken:
			return id, err
		}
		switch {
		case text == "":
			return id, types.ErrSyntax
		case err == nil && id == *new(T):
			return id, types.ErrRange
		}
		return id, err
	}
	id, err := checkParser(t, types.Parse[T], plainRequest, text)
	unescaped, _ := url.PathUnescape(text)
	switch {
	case text == "":
		err = nil
	case unescaped != text && unescaped != "" && !strings.Contains(text, "/") && errorOf(plainRequest(unescaped)) == nil:
		err = types.ErrSyntax
	}
	c.checkDecode(t, "UnmarshalParam", text, func(d decoder) error { return d.UnmarshalParam(text) }, id, err)
}

func readDocument[T types.AnyID](text string) (id T, err error) {
	err = any(&id).(decoder).UnmarshalText([]byte(text))
	return id, err
}

// storedForms returns what Value and MarshalBinary give for an ID, valid or not.
func (c codec[T]) storedForms(id T) (value any, data []byte) {
	data = storedBytes(id)
	if len(data) == 16 {
		return plainDashedHexText([16]byte(data)), data
	}
	stored := int64(binary.BigEndian.Uint64(data))
	if _, masked := any(id).(maskedID); masked {
		data = nil
		if stored != 0 {
			data = plainSeal(stored)
		}
	}
	return stored, data
}

func storedBytes[T types.AnyID](id T) []byte {
	if masked, ok := any(id).(maskedID); ok {
		return storedBytes(must(plainUnmask(string(masked))))
	}
	return must(binary.Append(nil, binary.BigEndian, id))
}

// checkValue checks everything that writes an ID, and that its text reads back.
func (c codec[T]) checkValue(t tester, id T) {
	text, valid := c.plainText(id)
	value, data := c.storedForms(id)
	shown, quoted := text, `"`+strings.ReplaceAll(text, `\`, `\\`)+`"`
	if text == "" && c.derived != nil {
		shown = c.derived.prefix + "(unset)"
	}
	var wantErr error
	if !valid {
		shown = fmt.Sprintf("%s(%v)", reflect.TypeFor[T]().Name(), value)
		if c.derived != nil {
			shown = c.derived.invalidText(value)
		}
		text, quoted, value, data, wantErr = "", "", int64(-1), nil, types.ErrRange
		if reflect.TypeFor[T]().Kind() == reflect.Array {
			value = "ffffffff-ffff-ffff-ffff-ffffffffffff"
		}
	}
	if id.String() != shown || id.IsValid() != valid || id.IsZero() != (id == *new(T)) {
		t.Fatalf("%T %q: String, IsValid and IsZero are %q, %t and %t", id, shown, id, id.IsValid(), id.IsZero())
	}
	gotValue, err := id.Value()
	agree[any](t, "Value", shown, gotValue, err, value, wantErr)
	got, err := id.MarshalText()
	agree(t, "MarshalText", shown, string(got), err, text, wantErr)
	got, err = id.MarshalJSON()
	agree(t, "MarshalJSON", shown, string(got), err, quoted, wantErr)
	got, err = id.MarshalBinary()
	agree(t, "MarshalBinary", shown, string(got), err, string(data), wantErr)
	checkAppend(t, id.AppendText, text, wantErr)
	checkAppend(t, id.AppendBinary, string(data), wantErr)
	if valid {
		back, err := c.parse(text)
		agree(t, "Parse", text, back, err, id, nil)
	}
}

// checkAppend appends to buffers that are too small, exactly large enough and
// roomy. Only the bytes of the result may change.
func checkAppend(t tester, appendTo func([]byte) ([]byte, error), want string, wantErr error) {
	const filler = "................................................................................"
	for _, prefix := range []string{"", "id="} {
		for _, room := range []int{0, max(len(want)-1, 0), len(want), len(want) + 1, len(want) + 32} {
			buffer := []byte(prefix + filler)
			got, err := appendTo(buffer[: len(prefix) : len(prefix)+room])
			agree(t, "Append", want, string(got), err, prefix+want, wantErr)
			after := buffer[len(prefix)+min(room, len(want)):]
			moved := room >= len(want) && len(got) > 0 && &got[0] != &buffer[0]
			if moved || string(after) != filler[:len(after)] || string(buffer[:len(prefix)]) != prefix {
				t.Fatalf("appending %q to %q with room for %d bytes left the buffer as %q (moved: %t)", want, prefix, room, buffer, moved)
			}
		}
	}
}
