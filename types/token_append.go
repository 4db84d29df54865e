package types

import (
	"encoding/binary"
	"unicode/utf8"
)

// AppendText appends the text that [Token.String] returns to b.
func (id Token) AppendText(b []byte) ([]byte, error) {
	if !id.IsValid() || cap(b)-len(b) < maxTokenLen {
		return id.appendAnyText(b)
	}
	// Two places at a time. Each remainder only spares a bounds check.
	text := (*[maxTokenLen]byte)(b[len(b) : len(b)+maxTokenLen])
	rest, size := uint64(id), uint64(0)
	spelt := spellings[rest%placePairs|afterGap]
	for ; rest >= placePairs && spelt != 0; spelt = spellings[rest%placePairs|spelt.state()] {
		binary.LittleEndian.PutUint16(text[size%16:], spelt.letters())
		size += spelt.size()
		rest /= placePairs
	}
	if spelt == 0 {
		return id.appendAnyText(b)
	}
	// The last pair may have one letter, and no later one to cover a spare byte.
	last := spelt.size() - 1
	text[size%16] = byte(spelt.letters())
	text[(size+last)%16] = byte(spelt.letters() >> (last % 2 * 8))
	return b[:len(b)+int(size+last+1)], nil
}

// appendAnyText also writes umlauts and raw forms, and grows b.
func (id Token) appendAnyText(b []byte) ([]byte, error) {
	if err := checkCodePage(tokenName, int64(id)); err != nil {
		return b, err
	}
	start, letters := len(b), &capitalLetters
	for rest := id; rest != 0; rest >>= symbolBits {
		switch s := symbol(rest & symbolMask); {
		case letters == &capitalLetters && !s.hasCapital():
			return appendRawSymbols(b[:start], int64(id), '.'), nil
		case s == gapSymbol:
			letters = &capitalLetters
		default:
			b, letters = utf8.AppendRune(b, letters[s]), &smallLetters
		}
	}
	return b, nil
}

// spelling is what two places of a name add to its text. It is packed into a word,
// so that one load fetches it: two letters, how many of them count, and afterGap
// if the second place is a gap. Zero means that no ASCII name has these places.
type spelling uint32

const (
	placePairs = 1 << (2 * symbolBits)
	afterGap   = placePairs
)

func (s spelling) letters() uint16 { return uint16(s >> 16) }
func (s spelling) size() uint64    { return uint64(uint8(s)) }
func (s spelling) state() uint64   { return uint64(s & afterGap) }

// spellings is indexed by two places, plus afterGap if a capital is due.
var spellings = func() (table [2 * placePairs]spelling) {
	for i := range table {
		table[i] = spell(i&afterGap != 0, symbol(i&symbolMask), symbol(i>>symbolBits&symbolMask))
	}
	return table
}()

func spell(capital bool, places ...symbol) (spelt spelling) {
	for _, s := range places {
		char := smallLetters[s]
		if capital {
			char = capitalLetters[s]
		}
		if char >= utf8.RuneSelf || capital && !s.hasCapital() {
			return 0
		}
		if capital = s == gapSymbol; !capital {
			spelt += spelling(char)<<(16+8*spelt.size()) + 1
		}
	}
	if capital {
		spelt |= afterGap
	}
	return spelt
}
