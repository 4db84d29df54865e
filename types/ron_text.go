package types

import "slices"

const maxRONLen = len("F/") + ronWordLen + len("$") + ronWordLen

var (
	ronVarieties = digitValues(ronDigits[:16])
	ronVersions  = digitValues(ronSeparators)
)

// parseRONUUID reads [variety "/"] value [separator origin], or dashed hex.
func parseRONUUID(text []byte) (RONUUID, error) {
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

func (id RONUUID) appendText(b []byte) []byte {
	if variety := id.Variety(); variety != 0 {
		b = append(b, ronDigits[variety], '/')
	}
	value, version, origin := id.ValueWord(), id.Version(), id.OriginWord()
	b = value.appendDigits(b, value.abridgedLen())
	if version == RONName && origin == 0 {
		return b
	}
	return origin.appendDigits(append(b, ronSeparators[version]), origin.abridgedLen())
}
