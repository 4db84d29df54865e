package enum

import (
	"go/token"
	"strings"
	"testing"
	"unicode"

	"github.com/idmint/idmint/types"
)

// Databases hold these Tokens, so no row of this table may change.
var spellings = []struct{ argument, text, goName, token string }{
	{"InReview", "InReview", "InReview", "InReview"},
	{"in_review", "in_review", "InReview", "InReview"},
	{"in-review", "in-review", "InReview", "InReview"},
	{"IN_REVIEW", "IN_REVIEW", "InReview", "InReview"},
	{"inReview", "inReview", "InReview", "InReview"},
	{"in__review_", "in__review_", "InReview", "InReview"},
	{"open", "open", "Open", "Open"},
	{"OPEN", "OPEN", "OPEN", "OPEN"},
	{"CANCELLED", "CANCELLED", "Cancelled", "Cancelled"},
	{"partially_refunded", "partially_refunded", "PartiallyRefunded", "Partiallyref"},
	{"PaymentPending", "PaymentPending", "PaymentPending", "Paymentpendi"},
	{"awaiting_review", "awaiting_review", "AwaitingReview", "Awaitingrevi"},
	{"not_yet_paid", "not_yet_paid", "NotYetPaid", "NotYetPaid"},
	{"not_yet_given", "not_yet_given", "NotYetGiven", "Notyetgiven"},
	{"u\u0308ber_maß", "über_maß", "ÜberMaß", "ÜberMaß"},
	{"2fa=TwoFactor", "2fa", "2fa", "TwoFactor"},
	{"2FA=TwoFactor", "2FA", "2fa", "TwoFactor"},
	{"open=OPEN", "open", "Open", "OPEN"},
	{"Active=Open", "Active", "Active", "Open"},
}

func TestSpellings(t *testing.T) {
	for _, want := range spellings {
		m, err := parseMember(want.argument)
		if err != nil || m.Text != want.text || m.GoName != want.goName || m.Token.String() != want.token {
			t.Errorf("%s gives %s, %s, %v and the error %v, want %+v", want.argument, m.Text, m.GoName, m.Token, err, want)
		}
	}
}

// plainToken derives a member's Token a letter at a time. It is zero if the text needs one named.
func plainToken(text string) types.Token {
	var pascal, oneCapital []rune
	previous := '_'
	for _, c := range text {
		if c != '_' && c != '-' {
			oneCapital = append(oneCapital, unicode.ToLower(c))
			pascal = append(pascal, unicode.ToLower(c))
			if previous == '_' || previous == '-' || unicode.IsLower(previous) && unicode.IsUpper(c) {
				pascal[len(pascal)-1] = unicode.ToUpper(unicode.ToLower(c))
			}
		}
		previous = c
	}
	oneCapital[0] = pascal[0]
	for _, name := range []string{text, string(pascal), string(oneCapital[:min(len(oneCapital), 12)])} {
		if stored, err := types.ParseToken(name); err == nil && token.IsExported(name) && !strings.Contains(name, "_") {
			return stored
		}
	}
	return 0
}

// A member that is accepted has the Token of the plain rules, is safe in Go source, and the file's header gives it back.
func FuzzMember(f *testing.F) {
	for _, spelling := range spellings {
		f.Add(spelling.argument)
	}
	f.Fuzz(func(t *testing.T, argument string) {
		m, err := parseMember(argument)
		if err != nil {
			return
		}
		if want := plainToken(m.Text); m.String() == m.Text && m.Token != want {
			t.Errorf("%q is stored as %v, want %v", argument, m.Token, want)
		}
		again, err := parseMember(m.String())
		if err != nil || again != m || !token.IsIdentifier("Status"+m.GoName) || m.Token <= 0 || strings.ContainsAny(m.String(), "\"\\ \r\n") {
			t.Errorf("%q gives %#v, and then %#v, %v", argument, m, again, err)
		}
	})
}
