package types_test

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/idmint/idmint/types"
)

const (
	capitals        = "ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÜ"
	smallLetters    = "abcdefghijklmnopqrstuvwxyzäöüß"
	tokenSymbols    = "_" + capitals + "ß."
	extendedSymbols = "_" + capitals + "ß#"

	extendedDigits       = "1234567890"
	extendedDigitSymbols = "IZEHSGLBPO"
	extendedMarks        = `#+,.?()-&@:'\/=*![]%^`
)

var (
	composeUmlauts = strings.NewReplacer(
		"a\u0308", "ä", "o\u0308", "ö", "u\u0308", "ü", "A\u0308", "Ä", "O\u0308", "Ö", "U\u0308", "Ü")

	tokenNamePattern = regexp.MustCompile(`^([A-ZÄÖÜ][A-ZÄÖÜa-zäöüß.]*)?$`)
	namelessPattern  = regexp.MustCompile(`^[_.ß]|_([^A-ZÄÖÜ]|$)`)

	markSymbols = map[rune]string{
		'#': "#", '+': "A", ',': "C", '.': "D", '?': "F", '(': "J", ')': "K",
		'-': "M", '&': "N", '@': "Q", ':': "R", '\'': "T", '\\': "U", '/': "V",
		'=': "W", '*': "X", '!': "Y", ']': "Ä", '[': "Ö", '%': "Ü", '^': "ß",
	}
)

func plainPack(raw, symbols string) (int64, error) {
	places, alphabet := []rune(raw), []rune(symbols)
	var n int64
	for _, r := range slices.Backward(places) {
		code := slices.Index(alphabet, r)
		if code < 0 {
			return 0, types.ErrSyntax
		}
		n = n*32 + int64(code)
	}
	if len(places) > 12 {
		return 0, types.ErrRange
	}
	return n, nil
}

func plainUnpack(n int64, symbols string) (raw string) {
	for alphabet := []rune(symbols); n > 0; n /= 32 {
		raw += string(alphabet[n%32])
	}
	return raw
}

func plainParseRawToken(s string) (types.Token, error) {
	if len(s) > maxTextBytes {
		return 0, types.ErrSyntax
	}
	n, err := plainPack(composeUmlauts.Replace(s), tokenSymbols)
	return types.Token(n), err
}

func plainParseToken(s string) (types.Token, error) {
	text, raw := composeUmlauts.Replace(s), ""
	switch {
	case len(s) > maxTextBytes:
		return 0, types.ErrSyntax
	case tokenNamePattern.MatchString(text):
		for i, r := range text {
			if i > 0 && unicode.IsUpper(r) {
				raw += "_"
			}
			raw += string(unicode.ToUpper(r))
		}
	case namelessPattern.MatchString(text) && !strings.HasSuffix(text, "_"):
		raw = text
	default:
		return 0, types.ErrSyntax
	}
	n, err := plainPack(raw, tokenSymbols)
	return types.Token(n), err
}

func plainTokenText(id types.Token) (text string, valid bool) {
	if id < 0 || id >= 1<<60 {
		return "", false
	}
	raw := plainUnpack(int64(id), tokenSymbols)
	if raw == "" || namelessPattern.MatchString(raw) {
		return raw, true
	}
	for word := range strings.SplitSeq(raw, "_") {
		letters := []rune(word)
		text += string(letters[0]) + strings.ToLower(string(letters[1:]))
	}
	return text, true
}

// extendedState is where the encoder of an ExtendedToken stands.
type extendedState struct{ lowerExpected, runOpen bool }

// write returns the symbols for r, or none if r is outside the alphabet.
func (s extendedState) write(r rune) (symbols string, next extendedState) {
	escape, closer := "#", ""
	if s.runOpen {
		escape, closer = "", "_"
	}
	if i := strings.IndexRune(extendedDigits, r); i >= 0 {
		return escape + extendedDigitSymbols[i:i+1], extendedState{runOpen: true}
	}
	if symbol, ok := markSymbols[r]; ok {
		return escape + symbol, extendedState{runOpen: s.runOpen}
	}
	if !strings.ContainsRune(capitals+smallLetters, r) {
		return "", s
	}
	if strings.ContainsRune(smallLetters, r) != s.lowerExpected {
		closer += "_"
	}
	return closer + string(unicode.ToUpper(r)), extendedState{lowerExpected: true}
}

func plainParseExtendedToken(s string) (types.ExtendedToken, error) {
	if len(s) > maxTextBytes {
		return 0, types.ErrSyntax
	}
	var raw, symbols string
	var state extendedState
	for _, r := range composeUmlauts.Replace(s) {
		if symbols, state = state.write(r); symbols == "" {
			return 0, types.ErrSyntax
		}
		raw += symbols
	}
	n, err := plainPack(raw, extendedSymbols)
	return types.ExtendedToken(n), err
}

func plainParseRawExtendedToken(s string) (types.ExtendedToken, error) {
	if len(s) > maxTextBytes {
		return 0, types.ErrSyntax
	}
	n, err := plainPack(composeUmlauts.Replace(s), extendedSymbols)
	if _, valid := plainExtendedTokenText(types.ExtendedToken(n)); !valid {
		return 0, types.ErrRange
	}
	return types.ExtendedToken(n), err
}

func plainExtendedTokenText(id types.ExtendedToken) (text string, valid bool) {
	if id < 0 || id >= 1<<60 {
		return "", false
	}
	return extendedState{}.search(plainUnpack(int64(id), extendedSymbols))
}

// search finds the name that encodes to raw by trying every character, so that
// it has no decoding rules to get wrong.
func (s extendedState) search(raw string) (name string, found bool) {
	if raw == "" {
		return "", true
	}
	for _, step := range extendedSteps[s] {
		if rest, ok := strings.CutPrefix(raw, step.symbols); ok {
			if name, found := step.next.search(rest); found {
				return string(step.character) + name, true
			}
		}
	}
	return "", false
}

type extendedStep struct {
	character rune
	symbols   string
	next      extendedState
}

var extendedSteps = func() map[extendedState][]extendedStep {
	steps := map[extendedState][]extendedStep{}
	for _, state := range []extendedState{{}, {lowerExpected: true}, {runOpen: true}} {
		for _, r := range capitals + smallLetters + extendedDigits + extendedMarks {
			symbols, next := state.write(r)
			steps[state] = append(steps[state], extendedStep{r, symbols, next})
		}
	}
	return steps
}()
