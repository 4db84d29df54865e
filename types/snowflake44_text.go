package types

import (
	"encoding/binary"
	"strconv"
)

// Every Snowflake44 made since 1961 has 19 digits, so that length has a fast path.
const (
	maxDecimalLen = 19
	eachByte      = 0x0101010101010101
	asciiZeros    = '0' * eachByte
)

// parseSnowflake44 reads eight digits at a time, one in each byte of a uint64.
func parseSnowflake44(text []byte) (Snowflake44, error) {
	if len(text) != maxDecimalLen {
		return parseAnySnowflake44(text)
	}
	first, second, third := text[0]-'0', text[1]-'0', text[2]-'0'
	middle := binary.LittleEndian.Uint64(text[3:]) ^ asciiZeros
	tail := binary.LittleEndian.Uint64(text[11:]) ^ asciiZeros
	head := uint64(first)*100 + uint64(second)*10 + uint64(third)
	id := Snowflake44(head*1e16 + joinDigits(middle)*1e8 + joinDigits(tail))
	if first > 9 || second > 9 || third > 9 || !areDigits(middle, tail) || !id.IsValid() {
		return parseAnySnowflake44(text)
	}
	return id, nil
}

// areDigits reports whether all 16 bytes are from 0 to 9.
func areDigits(a, b uint64) bool {
	return (a|b|(a+6*eachByte)|(b+6*eachByte))&(0xf0*eachByte) == 0
}

// joinDigits adds up eight digits, the most significant in the lowest byte.
func joinDigits(digits uint64) uint64 {
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return fours * (10000<<32 + 1) >> 32
}

func parseAnySnowflake44(text []byte) (Snowflake44, error) {
	if guid, ok := parseDashedHex(text); ok {
		return Snowflake44FromUUID(guid)
	}
	n, err := parseDecimal(text, "the decimal digits of a whole number")
	return Snowflake44(n), err
}

// AppendText appends the decimal digits to b.
func (id Snowflake44) AppendText(b []byte) ([]byte, error) {
	if id < 1e18 || cap(b)-len(b) < maxDecimalLen {
		return id.appendAnyText(b)
	}
	text := (*[maxDecimalLen]byte)(b[len(b) : len(b)+maxDecimalLen])
	first, firstTen := uint64(id)/1e18, uint64(id)/1e9
	putNineDigits((*[10]byte)(text[9:]), uint32(uint64(id)-firstTen*1e9))
	putNineDigits((*[10]byte)(text[:]), uint32(firstTen-first*1e9))
	text[0] = '0' + byte(first)
	return b[:len(b)+maxDecimalLen], nil
}

// putNineDigits writes a spare zero and then n. It goes from the right, so that
// each word covers the spare zero of the one before.
func putNineDigits(text *[10]byte, n uint32) {
	thousands, millions := n/1e3, n/1e6
	*(*[4]byte)(text[6:]) = decimalTriples[n-thousands*1e3]
	*(*[4]byte)(text[3:]) = decimalTriples[thousands-millions*1e3]
	*(*[4]byte)(text[0:]) = decimalTriples[millions]
}

// decimalTriples holds 0000 to 0999, each ready to be stored as one word.
var decimalTriples = func() (triples [1000][4]byte) {
	for n := range triples {
		triples[n] = [4]byte{'0', '0' + byte(n/100), '0' + byte(n/10%10), '0' + byte(n%10)}
	}
	return triples
}()

func (id Snowflake44) appendAnyText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return b, snowflakeName.integerError(int64(id), "it is negative")
	}
	return strconv.AppendInt(b, int64(id), 10), nil
}
