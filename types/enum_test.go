package types_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

const statusMembers = "it must be one of Open, InReview, Closed, low, high, partially_refunded, 2fa"

// tokenNames holds the name of the Token that each member's text is stored as.
var tokenNames = map[string]string{
	"": "", "Open": "Open", "InReview": "InReview", "Closed": "Closed",
	"low": "Low", "high": "High", "partially_refunded": "Partiallyref", "2fa": "TwoFactor",
}

// plainReadStatus reads a member's text, or with orToken also the name of its Token.
func plainReadStatus(text string, orToken bool) (testids.Status, error) {
	for member, name := range tokenNames {
		if text == member || orToken && text == name {
			return testids.Status(must(plainParseToken(name))), nil
		}
	}
	_, err := plainParseToken(text)
	return 0, cmp.Or(err, types.ErrRange)
}

func checkEnumText(t tester, text string) {
	_, _ = checkParser(t, testids.ParseStatus, func(text string) (testids.Status, error) { return plainReadStatus(text, false) }, text)
	statuses := codec[testids.Status]{previous: 77}
	for road, decode := range map[string]func(decoder) error{
		"UnmarshalText":  func(d decoder) error { return d.UnmarshalText([]byte(text)) },
		"UnmarshalParam": func(d decoder) error { return d.UnmarshalParam(text) },
		"UnmarshalJSON":  func(d decoder) error { return d.UnmarshalJSON(must(json.Marshal(text))) },
	} {
		want, wantErr := plainReadStatus(text, road != "UnmarshalParam")
		statuses.checkDecode(t, road, text, decode, want, wantErr)
		if err := decode(new(testids.Status)); err != nil && !strings.HasSuffix(err.Error(), statusMembers) {
			t.Fatalf("%s(%q) does not list the members: %v", road, text, err)
		}
	}
}

func FuzzEnum(f *testing.F) {
	for _, seed := range []string{"low", "Low", "partially_refunded", "Partiallyref", "PartiallyRefunded", "2fa", "TwoFactor", "TWO_FACTOR"} {
		f.Add(seed)
	}
	fuzzText(f, "token", checkEnumText)
}

func TestAnEnumReadsOnlyItsMembers(t *testing.T) {
	for _, text := range []string{"", "Open", "InReview", "Closed", "open", "OPEN", "IN_REVIEW", "Archived", " Open", "464399"} {
		checkEnumText(t, text)
	}
	equal(t, "the message", errorOf(testids.ParseStatus("Archived")).Error(), `invalid Status "Archived": `+statusMembers)

	status := testids.StatusOpen
	for _, literal := range []string{"464399", "0", "-1", "true"} {
		err := json.Unmarshal([]byte(literal), &status)
		wantError(t, literal, err, types.ErrSyntax)
		wantMessage(t, err, statusMembers)
	}
	equal(t, "the status", status, testids.StatusOpen)
}

func TestAnEnumIsStoredAsItsToken(t *testing.T) {
	for _, status := range testids.StatusValues() {
		token := types.MustParseToken(tokenNames[status.String()])
		equal(t, "Token", status.Token(), token)
		equal(t, "Value", must(status.Value()), must(token.Value()))
		equal(t, "IsKnown", status.IsKnown(), true)
	}
	equal(t, "zero is a member", testids.Status(0).IsKnown(), false)
}

func TestANewerMemberLoadsPrintsAndSaves(t *testing.T) {
	newer := types.MustParseToken("Archived")
	var status, cached testids.Status
	wantError(t, "Scan", status.Scan(int64(newer)), nil)
	wantError(t, "null", json.Unmarshal([]byte("null"), &status), nil)
	equal(t, "IsKnown", status.IsKnown(), false)
	equal(t, "JSON", string(must(json.Marshal(status))), `"Archived"`)
	equal[any](t, "Value", must(status.Value()), int64(newer))
	wantError(t, "UnmarshalBinary", cached.UnmarshalBinary(must(status.MarshalBinary())), nil)
	equal(t, "the cached status", cached, status)
	equal(t, "an invalid token is refused", errors.Is(status.Scan(int64(-1)), types.ErrRange), true)
}

func TestAnEnumHasTheTextsOfItsAPI(t *testing.T) {
	for status, want := range map[testids.Status]struct{ text, token string }{
		testids.StatusLow:               {"low", "Low"},
		testids.StatusPartiallyRefunded: {"partially_refunded", "Partiallyref"},
		testids.Status2fa:               {"2fa", "TwoFactor"},
	} {
		equal(t, "String", status.String(), want.text)
		equal(t, "JSON", string(must(json.Marshal(status))), `"`+want.text+`"`)
		equal[any](t, "Value", must(status.Value()), int64(types.MustParseToken(want.token)))
		equal(t, "the parsed member", must(testids.ParseStatus(want.text)), status)

		// A document may be from before the member was respelt. A request may not.
		for _, text := range []string{want.text, want.token} {
			var fromJSON, fromText testids.Status
			wantError(t, text, json.Unmarshal([]byte(`"`+text+`"`), &fromJSON), nil)
			wantError(t, text, fromText.UnmarshalText([]byte(text)), nil)
			equal(t, "the decoded members", [2]testids.Status{fromJSON, fromText}, [2]testids.Status{status, status})
		}
		wantError(t, "Parse of the Token's name", errorOf(testids.ParseStatus(want.token)), types.ErrRange)
		wantError(t, "a parameter with the Token's name", new(testids.Status).UnmarshalParam(want.token), types.ErrRange)
	}
	for text, want := range map[string]error{"Archived": types.ErrRange, "LOW": types.ErrRange, "archived": types.ErrSyntax, "partially-refunded": types.ErrSyntax} {
		err := new(testids.Status).UnmarshalText([]byte(text))
		wantError(t, text, err, want)
		wantMessage(t, err, statusMembers)
	}
}

func TestAnEnumComparesInItsDeclaredOrder(t *testing.T) {
	ordered := slices.Concat([]testids.Status{0}, testids.StatusValues(), []testids.Status{testids.Status(types.MustParseToken("Ab")), testids.Status(types.MustParseToken("Archived"))})
	for i, a := range ordered {
		for j, b := range ordered {
			equal(t, fmt.Sprintf("%#v.Compare(%#v)", a, b), a.Compare(b), max(-1, min(i-j, 1)))
		}
	}
}

func TestAnEnumRefusesAnotherEnumsNumbers(t *testing.T) {
	for n := int64(1); n <= 31; n++ {
		status := testids.StatusLow
		wantError(t, "Scan", status.Scan(n), types.ErrRange)
		wantError(t, "Scan of digits", status.Scan(fmt.Append(nil, n)), types.ErrRange)
		wantError(t, "UnmarshalBinary", status.UnmarshalBinary(must(types.Token(n).MarshalBinary())), types.ErrRange)
		equal(t, "the receiver", status, testids.StatusLow)
		wantError(t, "Value", errorOf(testids.Status(n).Value()), types.ErrRange)
		wantError(t, "JSON", errorOf(json.Marshal(testids.Status(n))), types.ErrRange)
		wantError(t, "MarshalBinary", errorOf(testids.Status(n).MarshalBinary()), types.ErrRange)
	}
	wantMessage(t, new(testids.Status).Scan(int64(2)), "another kind of enum")
	equal(t, "String", testids.Status(2).String(), "Status(2)")
}

func TestGoSyntaxNamesAnEnumsMembers(t *testing.T) {
	equal(t, "%#v", fmt.Sprintf("%#v", []testids.Status{testids.StatusLow, testids.Status2fa, 0, 77}),
		"[]testids.Status{StatusLow, Status2fa, testids.Status(0), testids.Status(77)}")
}
