package types

import "unicode/utf8"

// escapedChars holds the digit or mark that each symbol stands for after an
// escape, or in a run that a digit has opened.
var escapedChars = [32]rune([]rune(`_+8,.3?641()7-&09@:5'\/=*!2][%^#`))

var escapedSymbols = func() map[rune]symbol {
	symbols := make(map[rune]symbol)
	for s := gapSymbol + 1; s <= specialSymbol; s++ {
		symbols[escapedChars[s]] = s
	}
	return symbols
}()

func parseExtendedToken(text []byte) (ExtendedToken, error) {
	if len(text) > maxInputLen {
		return 0, extendedTokenName.tooLongError(text)
	}
	packer, read := packExtendedName(text)
	if read < len(text) {
		return 0, extendedTokenName.characterError(text, read,
			`a name has only A-Z, a-z, Ä, Ö, Ü, ä, ö, ü, ß, digits and the marks #+,.?()-&@:'\/=*!][%^`)
	}
	packed, err := packer.finish(extendedTokenName, text, "shorten it, or change less often between cases, digits and marks")
	return ExtendedToken(packed), err
}

// packExtendedName stops at the first character that has no symbol.
func packExtendedName(text []byte) (packer symbolPacker, read int) {
	expectCapital, inRun := true, false
	for read < len(text) {
		char, size := nextTokenChar(text[read:])
		if s, capital, ok := letterSymbol(char); ok {
			if inRun {
				packer.add(gapSymbol)
			}
			if capital != expectCapital {
				packer.add(gapSymbol)
			}
			packer.add(s)
			expectCapital, inRun = false, false
		} else if s, ok := escapedSymbols[char]; ok {
			if !inRun {
				packer.add(specialSymbol)
			}
			packer.add(s)
			expectCapital, inRun = true, inRun || isDecimalDigit(byte(char))
		} else {
			break
		}
		read += size
	}
	return packer, read
}

// appendName decodes leniently, then proves the name by encoding it again.
func (id ExtendedToken) appendName(b []byte) (_ []byte, ok bool) {
	if id>>tokenBits != 0 {
		return b, false
	}
	start := len(b)
	capital, escaped, inRun := true, false, false
	for rest := id; rest != 0; rest >>= symbolBits {
		switch s := symbol(rest & symbolMask); {
		case s == gapSymbol && inRun:
			inRun = false
		case s == gapSymbol:
			capital = !capital
		case escaped || inRun:
			char := byte(escapedChars[s])
			b = append(b, char)
			capital, escaped, inRun = true, false, inRun || isDecimalDigit(char)
		case s == specialSymbol:
			escaped = true
		case capital:
			b, capital = utf8.AppendRune(b, capitalLetters[s]), false
		default:
			b = utf8.AppendRune(b, smallLetters[s])
		}
	}
	packer, _ := packExtendedName(b[start:])
	return b, packer.places <= TokenPlaces && packer.packed == int64(id)
}
