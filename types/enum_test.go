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

const statusMembers = "it must be one of Open, InReview, Closed"

func plainParseStatus(text string) (testids.Status, error) {
	token, err := plainParseToken(text)
	if err == nil && !slices.Contains([]string{"", "Open", "InReview", "Closed"}, text) {
		return 0, types.ErrRange
	}
	return testids.Status(token), err
}

func checkEnumText(t tester, text string) {
	want, wantErr := checkParser(t, testids.ParseStatus, plainParseStatus, text)
	statuses := codec[testids.Status]{previous: 77}
	for road, decode := range map[string]func(decoder) error{
		"UnmarshalText":  func(d decoder) error { return d.UnmarshalText([]byte(text)) },
		"UnmarshalParam": func(d decoder) error { return d.UnmarshalParam(text) },
		"UnmarshalJSON":  func(d decoder) error { return d.UnmarshalJSON(must(json.Marshal(text))) },
	} {
		statuses.checkDecode(t, road, text, decode, want, wantErr)
		if err := decode(new(testids.Status)); err != nil && !strings.HasSuffix(err.Error(), statusMembers) {
			t.Fatalf("%s(%q) does not list the members: %v", road, text, err)
		}
	}
}

// plainReadRefund reads a member's text, or with orToken also the name of its Token.
func plainReadRefund(text string, orToken bool) (testids.Refund, error) {
	for member, name := range map[string]string{
		"": "", "low": "Low", "medium": "Medium", "high": "High", "partially_refunded": "Partiallyref", "2fa": "TwoFactor",
	} {
		if text == member || orToken && text == name {
			return testids.Refund(must(plainParseToken(name))), nil
		}
	}
	_, err := plainParseToken(text)
	return 0, cmp.Or(err, types.ErrRange)
}

func checkRespeltEnumText(t tester, text string) {
	refunds := codec[testids.Refund]{previous: 77}
	want, err := checkParser(t, testids.ParseRefund, func(text string) (testids.Refund, error) { return plainReadRefund(text, false) }, text)
	refunds.checkDecode(t, "UnmarshalParam", text, func(d decoder) error { return d.UnmarshalParam(text) }, want, err)
	want, err = plainReadRefund(text, true)
	refunds.checkDecode(t, "UnmarshalText", text, func(d decoder) error { return d.UnmarshalText([]byte(text)) }, want, err)
}

func FuzzRespeltEnum(f *testing.F) {
	for _, seed := range []string{"low", "Low", "partially_refunded", "Partiallyref", "PartiallyRefunded", "2fa", "TwoFactor", "TWO_FACTOR"} {
		f.Add(seed)
	}
	fuzzText(f, "token", checkRespeltEnumText)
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
		token := types.MustParseToken(status.String())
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
	for refund, want := range map[testids.Refund]struct{ text, token string }{
		testids.RefundLow:               {"low", "Low"},
		testids.RefundPartiallyRefunded: {"partially_refunded", "Partiallyref"},
		testids.Refund2fa:               {"2fa", "TwoFactor"},
	} {
		equal(t, "String", refund.String(), want.text)
		equal(t, "JSON", string(must(json.Marshal(refund))), `"`+want.text+`"`)
		equal[any](t, "Value", must(refund.Value()), int64(types.MustParseToken(want.token)))
		equal(t, "the parsed member", must(testids.ParseRefund(want.text)), refund)

		// A document may be from before the member was respelt. A request may not.
		for _, text := range []string{want.text, want.token} {
			var fromJSON, fromText testids.Refund
			wantError(t, text, json.Unmarshal([]byte(`"`+text+`"`), &fromJSON), nil)
			wantError(t, text, fromText.UnmarshalText([]byte(text)), nil)
			equal(t, "the decoded members", [2]testids.Refund{fromJSON, fromText}, [2]testids.Refund{refund, refund})
		}
		wantError(t, "Parse of the Token's name", errorOf(testids.ParseRefund(want.token)), types.ErrRange)
		wantError(t, "a parameter with the Token's name", new(testids.Refund).UnmarshalParam(want.token), types.ErrRange)
	}
	for text, want := range map[string]error{"Archived": types.ErrRange, "LOW": types.ErrRange, "archived": types.ErrSyntax, "partially-refunded": types.ErrSyntax} {
		err := new(testids.Refund).UnmarshalText([]byte(text))
		wantError(t, text, err, want)
		wantMessage(t, err, "it must be one of low, medium, high, partially_refunded, 2fa")
	}
}

func TestAnEnumComparesInItsDeclaredOrder(t *testing.T) {
	ordered := slices.Concat([]testids.Refund{0}, testids.RefundValues(), []testids.Refund{testids.Refund(types.MustParseToken("Ab")), testids.Refund(types.MustParseToken("Archived"))})
	for i, a := range ordered {
		for j, b := range ordered {
			equal(t, fmt.Sprintf("%#v.Compare(%#v)", a, b), a.Compare(b), max(-1, min(i-j, 1)))
		}
	}
}

func TestAnEnumRefusesAnotherEnumsNumbers(t *testing.T) {
	for n := int64(1); n <= 31; n++ {
		refund := testids.RefundLow
		wantError(t, "Scan", refund.Scan(n), types.ErrRange)
		wantError(t, "Scan of digits", refund.Scan(fmt.Append(nil, n)), types.ErrRange)
		wantError(t, "UnmarshalBinary", refund.UnmarshalBinary(must(types.Token(n).MarshalBinary())), types.ErrRange)
		equal(t, "the receiver", refund, testids.RefundLow)
		wantError(t, "Value", errorOf(testids.Refund(n).Value()), types.ErrRange)
		wantError(t, "JSON", errorOf(json.Marshal(testids.Refund(n))), types.ErrRange)
		wantError(t, "MarshalBinary", errorOf(testids.Refund(n).MarshalBinary()), types.ErrRange)
	}
	wantMessage(t, new(testids.Refund).Scan(int64(2)), "another kind of enum")
	equal(t, "String", testids.Refund(2).String(), "Refund(2)")
}

func TestGoSyntaxNamesAnEnumsMembers(t *testing.T) {
	equal(t, "%#v", fmt.Sprintf("%#v", []testids.Refund{testids.RefundLow, testids.Refund2fa, 0, 77}),
		"[]testids.Refund{RefundLow, Refund2fa, testids.Refund(0), testids.Refund(77)}")
}
