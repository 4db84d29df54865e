package types

import (
	"database/sql/driver"
	"encoding/binary"
	"strconv"
)

const integerBinaryLen = 8

// integerFormat is the stored form that the integer types share.
type integerFormat[T IntegerID] struct {
	name      typeName
	fromInt64 func(int64) (T, error)
}

func (f *integerFormat[T]) value(id T) (driver.Value, error) {
	if _, err := f.fromInt64(int64(id)); err != nil {
		return nil, err
	}
	return int64(id), nil
}

func (f *integerFormat[T]) scan(id *T, src any) error {
	switch src := src.(type) {
	case nil:
		*id = 0
		return nil
	case int64:
		return decodeInto(id, f.fromInt64, src)
	case uint64:
		return decodeInto(id, f.parseDecimal, strconv.AppendUint(nil, src, 10))
	case []byte:
		return decodeInto(id, f.parseDecimal, src)
	case string:
		return decodeInto(id, f.parseDecimal, []byte(src))
	}
	return f.name.scanTypeError(src, "bigint")
}

// parseDecimal reads the stored integer, and never the ID's text: the Suid
// "123" is the integer 1091, so a guess would misread keys.
func (f *integerFormat[T]) parseDecimal(digits []byte) (T, error) {
	n, err := parseDecimal(f.name, digits)
	if err != nil {
		return 0, err
	}
	return f.fromInt64(n)
}

func (f *integerFormat[T]) appendBinary(b []byte, id T) ([]byte, error) {
	if _, err := f.fromInt64(int64(id)); err != nil {
		return b, err
	}
	return binary.BigEndian.AppendUint64(b, uint64(id)), nil
}

func (f *integerFormat[T]) unmarshalBinary(id *T, data []byte) error {
	if len(data) != integerBinaryLen {
		return f.name.binaryLengthError(data, integerBinaryLen)
	}
	return decodeInto(id, f.fromInt64, int64(binary.BigEndian.Uint64(data)))
}
