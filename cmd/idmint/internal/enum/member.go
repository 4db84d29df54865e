package enum

import (
	"fmt"
	"go/token"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/types"
)

// Member is one value of an enum.
type Member struct {
	Text   string
	GoName string // the end of its constant's name
	Token  types.Token

	argument  string
	shortened bool // its Token is only the first letters of its text
}

// String returns the member as the command line gives it.
func (m Member) String() string { return m.argument }

var (
	memberText = regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`)
	wordEnd    = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// parseMember reads TEXT or TEXT=Token. Databases hold the Tokens that it derives,
// so its rules can never change.
func parseMember(argument string) (Member, error) {
	argument = norm.NFC.String(argument)
	text, tokenName, named := strings.Cut(argument, "=")
	if !memberText.MatchString(text) || len(text) > excerpt.MaxLen {
		return Member{}, fmt.Errorf("the member %q must start with a letter or a digit, and hold only those, _ and -, in %d bytes", excerpt.Of(text), excerpt.MaxLen)
	}
	m := Member{Text: text, GoName: text, argument: argument}
	if !isTokenName(text) {
		m.GoName = pascalCase(text)
	}
	if !named {
		tokenName = m.GoName
		if letters := []rune(m.GoName); !isTokenName(tokenName) && !strings.ContainsFunc(text, unicode.IsDigit) {
			tokenName = capitalize(string(letters[:min(len(letters), types.TokenPlaces)]))
			m.shortened = len(letters) > types.TokenPlaces
		}
	}
	var err error
	switch m.Token, err = types.ParseToken(tokenName); {
	case isTokenName(tokenName):
		return m, nil
	case named && err != nil:
		return m, fmt.Errorf("the member %s: %w", text, err)
	}
	return m, fmt.Errorf("the member %s needs a Token of letters to be stored as: write %[1]s=Name", text)
}

// isTokenName reports whether text is a Token's name, and not its raw form.
func isTokenName(text string) bool {
	_, err := types.ParseToken(text)
	return err == nil && token.IsExported(text) && !strings.Contains(text, "_")
}

func pascalCase(text string) string {
	words := strings.FieldsFunc(wordEnd.ReplaceAllString(text, "${1}_${2}"), func(c rune) bool { return c == '_' || c == '-' })
	for i, word := range words {
		words[i] = capitalize(word)
	}
	return strings.Join(words, "")
}

func capitalize(word string) string {
	letters := []rune(strings.ToLower(word))
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}
