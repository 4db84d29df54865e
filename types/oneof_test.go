package types_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestOneOfHoldsEachListedType(t *testing.T) {
	pattern := regexp.MustCompile("^(" + idtype.For[testids.SubjectID]().Schema.Pattern + ")$")
	for _, test := range []struct {
		id           any
		text, stored string
	}{
		{testids.UserID(hidden), "usr_" + hiddenDigits, "usr_" + hiddenDigits},
		{testids.LinkID(1091), "lnk_123", "lnk_1091"},
		{types.MustParse[testids.EventID]("evt__"), "evt__", "evt_09000000-0000-0000-0000-000000000000"},
		{masked[testids.Order](hidden), "ord_0cp06jtd172c94wvn9jmvzvd8s", "ord_" + hiddenDigits},
	} {
		subject := must(types.NewOneOf[testids.Subjects](test.id))
		equal(t, "ID", subject.ID(), test.id)
		equal(t, "JSON", string(must(json.Marshal(subject))), `"`+test.text+`"`)
		equal(t, "the binary form", string(must(subject.MarshalBinary())), test.text)
		equal[any](t, "Value", must(subject.Value()), test.stored)
		equal(t, "Parse", types.MustParse[testids.SubjectID](test.text), subject)
		equal(t, "the schema matches", pattern.MatchString(test.text), true)
		var scanned testids.SubjectID
		wantError(t, "Scan", scanned.Scan([]byte(test.stored)), nil)
		equal(t, "what was scanned", scanned, subject)
	}
}

func TestAnUnsetOneOf(t *testing.T) {
	subject := must(types.NewOneOf[testids.Subjects](testids.UserID(0)))
	equal(t, "the reference", subject, "")
	equal(t, "ID", subject.ID(), nil)
	equal[any](t, "Value", must(subject.Value()), "")
	for _, src := range []any{nil, "", "usr_0"} {
		subject = "usr_1"
		wantError(t, "Scan", subject.Scan(src), nil)
		equal(t, "what was scanned", subject, "")
	}
}

func TestOneOfRefusals(t *testing.T) {
	subject := testids.SubjectID("usr_1")
	for road, err := range map[string]error{
		"another entity":     errorOf(types.NewOneOf[testids.Subjects](testids.TeamID(hidden))),
		"a plain ID":         errorOf(types.NewOneOf[testids.Subjects](types.Snowflake44(hidden))),
		"nil":                errorOf(types.NewOneOf[testids.Subjects](nil)),
		"a made-up text":     errorOf(types.NewOneOf[testids.Subjects](testids.OrderID("ord_0cp06jtd172c94wvn9jmvzvd8t"))),
		"another prefix":     subject.UnmarshalText([]byte("team_" + hiddenDigits)),
		"the stored form":    subject.UnmarshalText([]byte("ord_" + hiddenDigits)),
		"a JSON number":      json.Unmarshal([]byte(hiddenDigits), &subject),
		"Scan of the text":   subject.Scan("ord_0cp06jtd172c94wvn9jmvzvd8s"),
		"Scan of RON text":   subject.Scan("evt_1CQAneD+replica"),
		"Scan of an integer": subject.Scan(int64(hidden)),
		"Scan of a prefix":   subject.Scan("team_" + hiddenDigits),
		"Value":              errorOf(testids.SubjectID("ord_" + hiddenDigits).Value()),
	} {
		wantError(t, road, err, types.ErrSyntax)
		wantHidden(t, road, fmt.Sprintf("%v %#[1]v", err))
	}
	equal(t, "the receiver", subject, "usr_1")
	equal(t, "the message", errorOf(types.Parse[testids.SubjectID]("team_1")).Error(),
		`invalid ID "(hidden)": it must start with one of "usr_", "lnk_", "evt_", "ord_"`)
}

type (
	oneWord struct{}

	nested      struct{}
	nestedRON   struct{}
	samePrefix  struct{}
	notIDs      struct{}
	unprefixed  struct{}
	noTypes     struct{}
	itself      struct{}
	missingMask struct{}
)

func (oneWord) IDPrefix() string { return "sub" }

func (nested) IDTypes() []any      { return []any{types.SuidOf[oneWord](0), types.RONUUIDOf[twoWords]{}} }
func (nestedRON) IDTypes() []any   { return []any{types.SuidOf[twoWords](0), types.RONUUIDOf[oneWord]{}} }
func (samePrefix) IDTypes() []any  { return []any{testids.UserID(0), maskedID("")} }
func (notIDs) IDTypes() []any      { return []any{testids.UserID(0), nil} }
func (unprefixed) IDTypes() []any  { return []any{testids.BareID(0)} }
func (noTypes) IDTypes() []any     { return nil }
func (itself) IDTypes() []any      { return []any{types.OneOf[itself]("")} }
func (missingMask) IDTypes() []any { return []any{testids.NoMaskID("")} }

func TestTheLongerPrefixWins(t *testing.T) {
	equal[any](t, "the shorter", types.MustParse[types.OneOf[nested]]("sub_sched").ID(), types.SuidOf[oneWord](types.MustParseSuid("sched")))
	equal[any](t, "the longer", types.MustParse[types.OneOf[nested]]("sub_sched_a").ID(), types.RONUUIDOf[twoWords](types.MustParseRONUUID("a")))
}

func TestAFaultySetIsAnErrorThatNamesIt(t *testing.T) {
	checkFaultyEntity[types.OneOf[nestedRON]](t, `the prefix "sub" of types_test.oneWord begins`)
	checkFaultyEntity[types.OneOf[samePrefix]](t, `both have the prefix "usr"`)
	checkFaultyEntity[types.OneOf[notIDs]](t, "notIDs lists <nil>")
	checkFaultyEntity[types.OneOf[unprefixed]](t, "unprefixed lists")
	checkFaultyEntity[types.OneOf[noTypes]](t, "noTypes lists no ID type")
	checkFaultyEntity[types.OneOf[itself]](t, "itself lists")
	checkFaultyEntity[types.OneOf[types.EntitySet]](t, "is an interface")
	wantMessage(t, errorOf(types.NewOneOf[noTypes](testids.UserID(1))), "noTypes lists no ID type")
	wantMessage(t, idtype.For[types.OneOf[missingMask]]().Check(), "NoMask has no mask")
}

// plainSubjects has a masked member with the prefix that the plain twins know.
type plainSubjects struct{}

type plainSubjectID = types.OneOf[plainSubjects]

func (plainSubjects) IDTypes() []any {
	return []any{maskedID(""), testids.LinkID(0), testids.EventID{}}
}

// plainReference reads a text with one member's twin, and returns the forms of a reference to that ID.
func plainReference[T types.AnyID](c codec[T], input string) (text, stored string, err error) {
	id, err := c.plainParse(input)
	if err != nil || id == *new(T) {
		return "", "", err
	}
	text, _ = c.plainText(id)
	value, _ := c.storedForms(id)
	return text, fmt.Sprint(c.derived.prefix, value), nil
}

func plainOneOf(input string) (text, stored string, err error) {
	switch {
	case strings.HasPrefix(input, "usr_") || input == "":
		return plainReference(maskedIDs, input)
	case strings.HasPrefix(input, "lnk_"):
		return plainReference(linkIDs, input)
	case strings.HasPrefix(input, "evt_"):
		return plainReference(eventIDs, input)
	}
	return "", "", types.ErrSyntax
}

func checkOneOfText(t tester, input string) {
	c := codec[plainSubjectID]{previous: "lnk_77", plainParse: func(input string) (plainSubjectID, error) {
		text, _, err := plainOneOf(input)
		return plainSubjectID(text), err
	}}
	text, stored, wantErr := plainOneOf(input)
	c.checkDecode(t, "UnmarshalText", input, func(d decoder) error { return d.UnmarshalText([]byte(input)) }, plainSubjectID(text), wantErr)
	checkRequest(t, c, input)
	if wantErr == nil {
		c.checkDecode(t, "Scan", stored, func(d decoder) error { return d.Scan(stored) }, plainSubjectID(text), nil)
	}

	// A conversion can put the input there as it is.
	if wantErr == nil && text == "" && input != "" {
		wantErr = types.ErrRange
	}
	if wantErr != nil {
		stored = "invalid"
	}
	value, err := plainSubjectID(input).Value()
	agree[any](t, "Value", input, value, err, stored, wantErr)
	written, err := plainSubjectID(input).MarshalText()
	agree(t, "MarshalText", input, string(written), err, text, wantErr)

	// Scan takes only what Value writes.
	var scanned plainSubjectID
	if err := scanned.Scan(input); err == nil && !scanned.IsZero() {
		agree[any](t, "Value after Scan", input, must(scanned.Value()), nil, input, nil)
	} else if err != nil && !errors.Is(err, types.ErrSyntax) && !errors.Is(err, types.ErrRange) {
		t.Fatalf("Scan(%q) gave %v", input, err)
	}
}

func FuzzOneOf(f *testing.F) {
	fuzzText(f, "*", func(t tester, text string) {
		for _, prefix := range []string{"", "usr_", "lnk_", "evt_"} {
			checkOneOfText(t, prefix+text)
		}
	})
}
