package enum

import (
	"go/token"
	"strings"
	"testing"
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

// A member that is accepted is safe in Go source, and the file's header gives it back.
func FuzzMember(f *testing.F) {
	for _, spelling := range spellings {
		f.Add(spelling.argument)
	}
	f.Fuzz(func(t *testing.T, argument string) {
		m, err := parseMember(argument)
		if err != nil {
			return
		}
		again, err := parseMember(m.String())
		if err != nil || again != m || !token.IsIdentifier("Status"+m.GoName) || m.Token <= 0 || strings.ContainsAny(m.String(), "\"\\ \r\n") {
			t.Errorf("%q gives %#v, and then %#v, %v", argument, m, again, err)
		}
	})
}
