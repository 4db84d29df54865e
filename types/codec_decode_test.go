package types_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/idmint/idmint/types"
)

// fromBinary converts without validating. It fails only on the length.
func fromBinary[T types.AnyID](data []byte) (id T, ok bool) {
	_, err := binary.Decode(data, binary.BigEndian, &id)
	return id, err == nil && len(data) == binary.Size(id)
}

func (c codec[T]) plainBinary(data []byte) (T, error) {
	if c.derived != nil && c.derived.open != nil {
		return c.derived.open(data)
	}
	id, ok := fromBinary[T](data)
	if !ok {
		return id, types.ErrSyntax
	}
	if _, valid := c.plainText(id); !valid {
		return id, types.ErrRange
	}
	return id, nil
}

func (c codec[T]) plainInteger(digits string) (id T, err error) {
	n, err := plainDecimal(digits)
	if err != nil {
		return id, err
	}
	return c.plainBinary(binary.BigEndian.AppendUint64(nil, uint64(n)))
}

func (c codec[T]) checkBinary(t tester, data []byte) {
	want, err := c.plainBinary(data)
	c.checkDecode(t, "UnmarshalBinary", data, func(d decoder) error { return d.UnmarshalBinary(data) }, want, err)
	if !errors.Is(err, types.ErrSyntax) {
		c.checkValue(t, want)
	}
}

func (c codec[T]) plainScan(src any) (id T, err error) {
	if c.derived != nil {
		return c.derived.scan(src)
	}
	_, isRON := any(id).(types.RONUUID)
	switch src := src.(type) {
	case nil:
		return id, nil
	case int64, uint64:
		if !isRON {
			return c.plainInteger(fmt.Sprint(src))
		}
	case string:
		if isRON {
			return c.plainParse(src)
		}
		return c.plainInteger(src)
	case []byte:
		if !isRON || len(src) != 16 {
			return c.plainScan(string(src))
		}
		if slices.Min(src) < ' ' || slices.Max(src) > '~' {
			return c.plainBinary(src)
		}
	}
	return id, types.ErrSyntax
}

func (c codec[T]) checkScan(t tester, src any) {
	want, err := c.plainScan(src)
	c.checkDecode(t, "Scan", src, func(d decoder) error { return d.Scan(src) }, want, err)
	if err == nil {
		value, _ := want.Value()
		c.checkDecode(t, "Scan", value, func(d decoder) error { return d.Scan(value) }, want, nil)
	}
}

func (c codec[T]) plainJSON(data []byte) (id T, err error) {
	var text string
	switch {
	case string(data) == "null":
		return c.previous, nil
	case json.Unmarshal(data, &text) == nil:
		return c.plainParse(text)
	case c.readsJSONNumber && json.Valid(data):
		return c.plainInteger(string(data))
	}
	return id, types.ErrSyntax
}

func (c codec[T]) checkJSON(t tester, data []byte) {
	data = bytes.Trim(data, " \t\r\n") // as a decoder does
	want, err := c.plainJSON(data)
	c.checkDecode(t, "UnmarshalJSON", string(data), func(d decoder) error { return d.UnmarshalJSON(data) }, want, err)
	if err == nil {
		written, _ := want.MarshalJSON()
		c.checkDecode(t, "UnmarshalJSON", string(written), func(d decoder) error { return d.UnmarshalJSON(written) }, want, nil)
	}
}
