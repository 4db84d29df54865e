package types_test

import (
	"encoding/json"
	"errors"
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
