package types

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
)

const maxRONLen = len("F/") + ronWordLen + len("$") + ronWordLen

var (
	ronVarieties = digitValues(ronDigits[:16])
	ronVersions  = digitValues(ronSeparators)
)

// parseRONUUID has a fast path for events, hashes and random numbers: a value of
// five digits or more, and an origin of all ten.
func parseRONUUID(text []byte) (id RONUUID, err error) {
	words, variety := text, byte(0)
	if len(text) > 2 && text[1] == '/' {
		words, variety = text[2:], ronVarieties[text[0]]
	}
	valueLen := len(words) - 1 - ronWordLen
	if valueLen < groupLen || valueLen > ronWordLen {
		return parseAnyRONUUID(text)
	}
	// The value's first five digits and its last five overlap, unless it has ten.
	const groupBits = groupLen * ronDigitBits
	end, zeroBits := (*[groupLen + 1 + ronWordLen]byte)(words[valueLen-groupLen:]), uint(ronWordLen-valueLen)*ronDigitBits
	value := ronGroups.read(words)<<groupBits | ronGroups.read(end[:])<<(zeroBits%64)
	version := ronVersions[end[groupLen]]
	origin := ronGroups.read(end[groupLen+1:])<<groupBits | ronGroups.read(end[2*groupLen+1:])
	if value|origin < 0 || (variety|version)&notDigit != 0 {
		return parseAnyRONUUID(text)
	}
	// Filling the result in place saves makeRONUUID's copy.
	binary.BigEndian.PutUint64(id[:8], uint64(variety)<<ronWordBits|uint64(value))
	binary.BigEndian.PutUint64(id[8:], uint64(version)<<ronWordBits|uint64(origin))
	return id, nil
}

// parseAnyRONUUID reads [variety "/"] value [separator origin], or dashed hex.
func parseAnyRONUUID(text []byte) (RONUUID, error) {
	if len(text) > maxInputLen {
		return RONUUID{}, ronName.tooLongError(text)
	}
	if u, ok := parseDashedHex(text); ok {
		return RONUUIDFromUUID(u)
	}

	var variety, version byte
	at := 0
	hasVariety := len(text) > 1 && text[1] == '/'
	if hasVariety {
		if variety, at = ronVarieties[text[0]], 2; variety == notDigit {
			return RONUUID{}, ronName.characterError(text, 0, "a variety is one of 0-9 and A-F")
		}
	}
	value, valueLen := scanRONWord(text[at:])
	at += valueLen

	var origin RONWord
	var originLen int
	if at < len(text) && ronVersions[text[at]] != notDigit {
		version = ronVersions[text[at]]
		origin, originLen = scanRONWord(text[at+1:])
		at += 1 + originLen
	}

	if valueLen == ronWordLen+1 && !hasVariety && joinsVariety(text[:valueLen], RONVersion(version)) {
		variety, valueLen = ronVarieties[text[0]], ronWordLen
	}
	switch {
	case at < len(text):
		return RONUUID{}, ronName.characterError(text, at, ronAdvice(text[at]))
	case valueLen == 0:
		return RONUUID{}, ronName.syntaxError(text, "it has no value")
	case valueLen > ronWordLen || originLen > ronWordLen:
		return RONUUID{}, ronName.rangeError(text, ronWordTooLong)
	}
	return makeRONUUID(RONVariety(variety), value, RONVersion(version), origin), nil
}

// joinsVariety reports whether 11 digits are a variety and a word. Allowing it
// everywhere would read "Description" as "D/escription".
func joinsVariety(digits []byte, version RONVersion) bool {
	if version.isEvent() {
		return ronVarieties[digits[0]] != notDigit
	}
	return !slices.ContainsFunc(digits, func(c byte) bool { return !isDecimalDigit(c) })
}

func ronAdvice(unexpected byte) string {
	switch {
	case unexpected == ' ':
		return "a URL turns + into a space: escape it as %2B, or use dashed hex"
	case unexpected == '/':
		return "a variety is one digit, at the start"
	case ronVersions[unexpected] != notDigit:
		return "RON text has one separator, and dashed hex has 36 characters"
	}
	return ronAlphabetAdvice
}

// AppendText appends the canonical RON text to b.
func (id RONUUID) AppendText(b []byte) ([]byte, error) {
	first, second := binary.BigEndian.Uint64(id[:8]), binary.BigEndian.Uint64(id[8:])
	version := second >> ronWordBits
	if version >= uint64(len(ronSeparators)) || second%64 == 0 || cap(b)-len(b) < maxRONLen {
		return id.appendAnyText(b)
	}
	// The origin has all 10 digits, so it covers the value's trailing zeros.
	text := (*[maxRONLen]byte)(b[len(b) : len(b)+maxRONLen])
	at := 0
	if variety := first >> ronWordBits; variety != 0 {
		text[0], text[1], at = ronDigits[variety], '/', 2
	}
	putRONWord((*[ronWordLen]byte)(text[at:]), first)
	at += RONWord(first).abridgedLen()
	tail := (*[1 + ronWordLen]byte)(text[at:])
	tail[0] = ronSeparators[version]
	putRONWord((*[ronWordLen]byte)(tail[1:]), second)
	return b[:len(b)+at+len(tail)], nil
}

// appendAnyText also abridges the origin, and grows b.
func (id RONUUID) appendAnyText(b []byte) ([]byte, error) {
	if !id.IsValid() {
		return b, id.variantError()
	}
	if variety := id.Variety(); variety != 0 {
		b = append(b, ronDigits[variety], '/')
	}
	value, version, origin := id.ValueWord(), id.Version(), id.OriginWord()
	b = value.appendDigits(b, value.abridgedLen())
	if version == RONName && origin == 0 {
		return b, nil
	}
	return origin.appendDigits(append(b, ronSeparators[version]), origin.abridgedLen()), nil
}

// RONWord is the 60-bit value or origin of a [RONUUID]. Its text is 10 digits of
// base 64, the most significant first, without trailing zeros: "1" is 2^54, and
// 1 is "0000000001".
type RONWord uint64

// RONNever is the time word of an event that never happens, written "~".
const RONNever RONWord = 63 << (ronWordBits - ronDigitBits)

const (
	ronWordName typeName = "RONWord"

	ronDigits            = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~"
	ronDigitBits         = 6
	ronWordLen           = 10
	ronWordBits          = ronWordLen * ronDigitBits
	maxRONWord   RONWord = 1<<ronWordBits - 1

	ronAlphabetAdvice = "a word has only 0-9, A-Z, a-z, '_' and '~'"
	ronWordTooLong    = "a word has at most 10 digits"
)

var (
	ronValues = digitValues(ronDigits)
	ronGroups = newGroupTable(ronValues, ronDigitBits)
	ronPairs  = [1 << (2 * ronDigitBits)][2]byte(digitPairs(ronDigits))
)

// ParseRONWord reads from 1 to 10 digits. Trailing zeros are padding, so "node1"
// and "node10" are one word.
func ParseRONWord(s string) (RONWord, error) { return parseRONWord(ronWordName, []byte(s)) }

func parseRONWord(name typeName, text []byte) (RONWord, error) {
	switch word, length := scanRONWord(text); {
	case len(text) > maxInputLen:
		return 0, name.tooLongError(text)
	case len(text) == 0:
		return 0, name.syntaxError(text, "it is empty")
	case length < len(text):
		return 0, name.characterError(text, length, ronAlphabetAdvice)
	case length > ronWordLen:
		return 0, name.rangeError(text, ronWordTooLong)
	default:
		return word, nil
	}
}

// scanRONWord reads the digits that text starts with. If there are more than
// 10, the word is the last 10.
func scanRONWord(text []byte) (word RONWord, length int) {
	for length < len(text) && ronValues[text[length]] != notDigit {
		word = word<<ronDigitBits | RONWord(ronValues[text[length]])
		length++
	}
	return word << (max(ronWordLen-length, 0) * ronDigitBits) & maxRONWord, length
}

// String returns the digits without trailing zeros.
func (w RONWord) String() string { return w.text(w.abridgedLen()) }

// Padded returns all 10 digits.
func (w RONWord) Padded() string { return w.text(ronWordLen) }

func (w RONWord) text(length int) string {
	if w > maxRONWord {
		return "RONWord(" + strconv.FormatUint(uint64(w), 10) + ")"
	}
	return string(w.appendDigits(make([]byte, 0, ronWordLen), length))
}

func (w RONWord) abridgedLen() int {
	const firstDigit = 1 << (ronWordBits - ronDigitBits) // is written even if it is zero
	return ronWordLen - int(uint32(bits.TrailingZeros64(uint64(w|firstDigit)))/ronDigitBits)
}

func (w RONWord) appendDigits(b []byte, length int) []byte {
	var digits [ronWordLen]byte
	putRONWord(&digits, uint64(w))
	return append(b, digits[:length]...)
}

// putRONWord writes the low 60 bits of w as ten digits.
func putRONWord(text *[ronWordLen]byte, w uint64) {
	*(*[2]byte)(text[0:]) = ronPairs[w>>48%4096]
	*(*[2]byte)(text[2:]) = ronPairs[w>>36%4096]
	*(*[2]byte)(text[4:]) = ronPairs[w>>24%4096]
	*(*[2]byte)(text[6:]) = ronPairs[w>>12%4096]
	*(*[2]byte)(text[8:]) = ronPairs[w%4096]
}
