package types_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/idmint/idmint/types"
)

// The plain_*_test.go files are a second implementation of docs/formats.md,
// written to be obvious and not fast. The real codecs are held equal to it.

const maxTextBytes = 64

var (
	decimalPattern   = regexp.MustCompile(`^-?[0-9]+$`)
	dashedHexPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
)

func plainDecimal(s string) (int64, error) {
	if len(s) > maxTextBytes || !decimalPattern.MatchString(s) {
		return 0, types.ErrSyntax
	}
	n, _ := new(big.Int).SetString(s, 10)
	if s[0] == '-' || !n.IsInt64() {
		return 0, types.ErrRange
	}
	return n.Int64(), nil
}

func plainDashedHex(s string) (b [16]byte, ok bool) {
	if !dashedHexPattern.MatchString(s) {
		return b, false
	}
	decoded, err := hex.DecodeString(strings.ReplaceAll(s, "-", ""))
	return [16]byte(decoded), err == nil
}

func plainDashedHexText(b [16]byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func plainParseSnowflake44(s string) (types.Snowflake44, error) {
	if b, ok := plainDashedHex(s); ok {
		n := new(big.Int).SetBytes(b[:])
		if !n.IsInt64() {
			return 0, types.ErrRange
		}
		return types.Snowflake44(n.Int64()), nil
	}
	n, err := plainDecimal(s)
	return types.Snowflake44(n), err
}

func plainSnowflake44Text(id types.Snowflake44) (text string, valid bool) {
	return strconv.FormatInt(int64(id), 10), id >= 0
}

const suidDigits = "0123456789acdefghijkmnprstuvwxyz"

var suidExpansion = strings.NewReplacer("b", "00", "l", "01", "o", "02", "q", "03")

func plainParseSuid(s string) (types.Suid, error) {
	asciiLower := func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}
	digits := suidExpansion.Replace(strings.TrimPrefix(strings.Map(asciiLower, s), "suid:"))
	if len(s) > maxTextBytes || digits == "" {
		return 0, types.ErrSyntax
	}
	n := new(big.Int)
	for _, r := range digits {
		digit := strings.IndexRune(suidDigits, r)
		if digit < 0 {
			return 0, types.ErrSyntax
		}
		n.Mul(n, big.NewInt(32)).Add(n, big.NewInt(int64(digit)))
	}
	if n.BitLen() > 53 {
		return 0, types.ErrRange
	}
	return types.Suid(n.Int64()), nil
}

func plainSuidBase32(id types.Suid) string {
	last := string(suidDigits[id%32])
	if id < 32 {
		return last
	}
	return plainSuidBase32(id/32) + last
}

func plainSuidText(id types.Suid) (text string, valid bool) {
	if id < 0 || id >= 1<<53 {
		return "", false
	}
	text = plainSuidBase32(id)
	if id > 3 && id/4%256 == 0 {
		text = text[:len(text)-2] + string("bloq"[id%4])
	}
	return text, true
}

const (
	ronDigits     = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~"
	ronSeparators = "$%+-"
)

var (
	ronPattern     = regexp.MustCompile(`^(?:([0-9A-F])/)?([0-9A-Za-z_~]+)(?:([$%+-])([0-9A-Za-z_~]*))?$`)
	ronWordPattern = regexp.MustCompile(`^[0-9A-Za-z_~]+$`)
)

func plainParseRONUUID(s string) (types.RONUUID, error) {
	var id types.RONUUID
	if b, ok := plainDashedHex(s); ok {
		return plainRONUUIDFromBytes(b)
	}
	parts := ronPattern.FindStringSubmatch(s)
	if len(s) > maxTextBytes || parts == nil {
		return id, types.ErrSyntax
	}
	variety, value, separator, origin := parts[1], parts[2], parts[3], parts[4]
	if variety == "" && len(value) == 11 && strings.Contains(ronDigits[:16], value[:1]) &&
		(strings.Trim(value, "0123456789") == "" || separator == "+" || separator == "-") {
		variety, value = value[:1], value[1:]
	}
	if len(value) > 10 || len(origin) > 10 {
		return id, types.ErrRange
	}
	// The index of an absent part is 0, which is its default.
	binary.BigEndian.PutUint64(id[:8], uint64(strings.Index(ronDigits, variety))<<60|plainRONWord(value))
	binary.BigEndian.PutUint64(id[8:], uint64(strings.Index(ronSeparators, separator))<<60|plainRONWord(origin))
	return id, nil
}

func plainRONUUIDFromBytes(b [16]byte) (types.RONUUID, error) {
	if b[8] >= 0b0100_0000 {
		return types.RONUUID{}, types.ErrRange
	}
	return b, nil
}

func plainParseRONWord(s string) (types.RONWord, error) {
	switch {
	case len(s) > maxTextBytes || !ronWordPattern.MatchString(s):
		return 0, types.ErrSyntax
	case len(s) > 10:
		return 0, types.ErrRange
	}
	return types.RONWord(plainRONWord(s)), nil
}

func plainRONWord(digits string) (word uint64) {
	for _, r := range digits + strings.Repeat("0", 10-len(digits)) {
		word = word*64 + uint64(strings.IndexRune(ronDigits, r))
	}
	return word
}

// plainRONParts returns the unabridged parts of an ID's text.
func plainRONParts(id types.RONUUID) (variety, value, separator, origin string) {
	padded := func(word uint64) (digits string) {
		for range 10 {
			digits, word = string(ronDigits[word%64])+digits, word/64
		}
		return digits
	}
	high, low := binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:])
	return fmt.Sprintf("%X/", high>>60), padded(high), string(ronSeparators[low>>60%4]), padded(low)
}

func plainRONUUIDText(id types.RONUUID) (text string, valid bool) {
	abridged := func(word string) string { return word[:1] + strings.TrimRight(word[1:], "0") }
	variety, value, separator, origin := plainRONParts(id)
	text = variety + abridged(value) + separator + abridged(origin)
	_, err := plainRONUUIDFromBytes(id)
	return strings.TrimSuffix(strings.TrimPrefix(text, "0/"), "$0"), err == nil
}
