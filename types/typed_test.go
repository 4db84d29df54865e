package types_test

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// Customer holds its own ID type, as a model does.
type Customer struct {
	ID        CustomerID
	Name      string
	CreatedAt time.Time
	Referrer  *Customer
}

type CustomerID = types.Snowflake44Of[Customer]

func (Customer) IDPrefix() string { return "cus" }

func wantMessage(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestTypedErrorsShowTheWholeText(t *testing.T) {
	for _, test := range []struct {
		err  error
		want string
	}{
		{errorOf(types.Parse[testids.UserID]("team_1")), `invalid usr ID "team_1": it must start with "usr_"`},
		{json.Unmarshal([]byte("12"), new(testids.UserID)), `invalid usr ID "12": it must start with "usr_"`},
		{errorOf(types.Parse[testids.UserID]("usr_-1")), `invalid usr ID "usr_-1": after the prefix, it is negative`},
		{errorOf(types.Parse[testids.BareID]("-1")), `invalid Snowflake44 "-1": it is negative`},
	} {
		equal(t, "the message", test.err.Error(), test.want)
	}
}

func TestTypedIDsKeepThePlainFields(t *testing.T) {
	snowflake, event := types.NewSnowflake44(), types.NewRONUUID()
	equal(t, "Untyped", testids.UserID(snowflake).Untyped(), snowflake)
	equal(t, "Time", testids.UserID(snowflake).Time(), snowflake.Time())
	equal(t, "UUID", testids.UserID(snowflake).UUID(), snowflake.UUID())
	equal(t, "Untyped", masked[testids.Order](int64(snowflake)).Untyped(), snowflake)
	equal(t, "Time", masked[testids.Order](int64(snowflake)).Time(), snowflake.Time())
	equal(t, "Untyped", testids.EventID(event).Untyped(), event)
	equal(t, "Time", must(testids.EventID(event).Time()), must(event.Time()))
	equal(t, "UUID", testids.EventID(event).UUID(), event.UUID())
	equal(t, "Untyped", testids.LinkID(2020).Untyped(), types.Suid(2020))
}

type (
	longPrefix    struct{}
	digitPrefix   struct{}
	onPointer     struct{}
	twoWords      struct{}
	longestPrefix struct{}
)

func (longPrefix) IDPrefix() string    { return "abcdefghijklmnopq" }
func (digitPrefix) IDPrefix() string   { return "v2" }
func (longestPrefix) IDPrefix() string { return "abcdefgh_ijklmno" }
func (twoWords) IDPrefix() string      { return "sub_sched" }
func (*onPointer) IDPrefix() string    { return "ptr" }

// checkFaultyEntity expects errors that name the entity and do not blame the input.
func checkFaultyEntity[T types.AnyID](t *testing.T, entity string) {
	t.Helper()
	var id T
	into := any(&id).(decoder)
	for _, err := range []error{
		errorOf(types.Parse[T]("usr_1")), into.UnmarshalText([]byte("1")), into.UnmarshalJSON([]byte(`"1"`)), into.UnmarshalParam("1"),
		errorOf(id.MarshalText()), errorOf(id.MarshalJSON()), errorOf(id.AppendText(nil)),
	} {
		wantMessage(t, err, entity)
		equal(t, "it is ErrSyntax", errors.Is(err, types.ErrSyntax), false)
	}
}

func TestABadPrefixIsAnErrorThatNamesTheEntity(t *testing.T) {
	checkFaultyEntity[testids.BadPrefixID](t, "testids.BadPrefix")
	checkFaultyEntity[types.SuidOf[longPrefix]](t, "longPrefix")
	checkFaultyEntity[types.RONUUIDOf[digitPrefix]](t, "digitPrefix")
	checkFaultyEntity[types.Snowflake44Of[types.Entity]](t, "types.Entity is an interface")
}

func TestABadPrefixGivesNoTextThatAParserReads(t *testing.T) {
	id := testids.BadPrefixID(77)
	equal(t, "String", id.String(), "Snowflake44(77)")
	equal[any](t, "Value", must(id.Value()), int64(77))
}

func TestAPrefixMayHaveInnerUnderscores(t *testing.T) {
	type id = types.SuidOf[twoWords]
	equal(t, "the text", id(2020).String(), "sub_sched_1z4")
	equal(t, "the ID", types.MustParse[id]("sub_sched_1z4"), 2020)
	for _, text := range []string{"sub_1z4", "sub_sched", "sub_sched1z4", "sub_sched__1z4"} {
		wantError(t, text, errorOf(types.Parse[id](text)), types.ErrSyntax)
	}
}

func TestAnEntityMayBeAPointer(t *testing.T) {
	equal(t, "the text", types.Snowflake44Of[*Customer](7).String(), "cus_7")
	equal(t, "the ID", types.MustParse[types.SuidOf[*onPointer]]("ptr_1z4"), 2020)
}

func TestMixingEntitiesDoesNotCompile(t *testing.T) {
	output, err := exec.Command("go", "build", "./testdata/mixed").CombinedOutput()
	if err == nil {
		t.Fatal("the program compiled")
	}
	for _, want := range []string{"mixed.go:14:10: cannot use team", "mixed.go:15:10: cannot use plain", "mixed.go:16:10: cannot use masked", "mixed.go:17:14: invalid operation"} {
		if !strings.Contains(string(output), want) {
			t.Errorf("%q is missing from:\n%s", want, output)
		}
	}
	equal(t, "the number of errors", strings.Count(string(output), "mixed.go:"), 4)
}
