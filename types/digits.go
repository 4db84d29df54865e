package types

// notDigit marks a byte outside the alphabet in a table made by digitValues. No
// digit has this bit, so one test of several ORed values checks them all.
const notDigit = 0x80

// digitValues maps each byte of the alphabets to its place in them.
func digitValues(alphabets ...string) (values [256]byte) {
	for i := range values {
		values[i] = notDigit
	}
	for _, alphabet := range alphabets {
		for value, digit := range []byte(alphabet) {
			values[digit] = byte(value)
		}
	}
	return values
}

const groupLen = 5

// groupTable reads five digits with no shift and no branch. It holds what each
// byte is worth in each place, and -1 for a byte that is no digit.
type groupTable [groupLen][256]int32

func newGroupTable(values [256]byte, digitBits int) (table groupTable) {
	for place := range table {
		for c, value := range values {
			table[place][c] = -1
			if value != notDigit {
				table[place][c] = int32(value) << ((groupLen - 1 - place) * digitBits)
			}
		}
	}
	return table
}

// read returns the value of the first five bytes, or -1 unless all are digits.
func (t *groupTable) read(text []byte) int64 {
	return int64(t[4][text[4]] | t[3][text[3]] | t[2][text[2]] | t[1][text[1]] | t[0][text[0]])
}

// readOne returns the value of a digit, or -1.
func (t *groupTable) readOne(c byte) int64 { return int64(t[groupLen-1][c]) }

// digitPairs returns the two digits of every number below the square of the base.
func digitPairs(alphabet string) [][2]byte {
	pairs := make([][2]byte, 0, len(alphabet)*len(alphabet))
	for _, first := range []byte(alphabet) {
		for _, second := range []byte(alphabet) {
			pairs = append(pairs, [2]byte{first, second})
		}
	}
	return pairs
}
