package types_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// checkUnset sends zero's text along every road. A request is refused, and a document gives zero.
func checkUnset[T types.AnyID](t *testing.T, set T, zeroText, written, shown string) {
	t.Helper()
	var zero T
	wantError(t, "Parse of "+zeroText, errorOf(types.Parse[T](zeroText)), types.ErrRange)
	wantError(t, "Parse of the empty text", errorOf(types.Parse[T]("")), types.ErrSyntax)
	wantError(t, "Parse of "+shown, errorOf(types.Parse[T](shown)), map[bool]error{true: types.ErrRange, false: types.ErrSyntax}[shown == zeroText])
	for name, read := range textHooks {
		id := set
		into := any(&id).(readingHooks)
		if isRequest := name == "Bind" || name == "Receiver" || name == "UnmarshalGQL"; isRequest {
			wantError(t, name+" of "+zeroText, read(into, zeroText), types.ErrRange)
			equal(t, "the ID after "+name, id, set)
			wantError(t, name+" of the empty text", read(into, ""), nil)
		} else {
			wantError(t, name+" of "+written, read(into, written), nil)
			equal(t, "the ID after "+name, id, zero)
			id = set
			wantError(t, name+" of "+zeroText, read(into, zeroText), nil)
		}
		equal(t, "the ID after "+name, id, zero)
	}
	var gql strings.Builder
	any(zero).(interface{ MarshalGQL(io.Writer) }).MarshalGQL(&gql)
	equal(t, "MarshalGQL", gql.String(), `"`+written+`"`)
	equal(t, "JSON", string(must(json.Marshal(zero))), `"`+written+`"`)
	equal(t, "String", zero.String(), shown)
	equal(t, "IsValid", zero.IsValid(), true)
	equal(t, "a marshaler returns nil", must(zero.MarshalText()) == nil || must(zero.MarshalBinary()) == nil, false)
}

func TestNoRequestNamesAnUnsetID(t *testing.T) {
	checkUnset(t, types.Snowflake44(7), "0", "0", "0")
	checkUnset(t, types.Suid(7), "0", "0", "0")
	checkUnset(t, types.RONUUID{7}, "0", "0", "0")
	checkUnset(t, testids.BareID(7), "0", "0", "0")
	checkUnset(t, testids.UserID(7), "usr_0", "", "usr_(unset)")
	checkUnset(t, testids.UserID(7), "usr_00000000-0000-0000-0000-000000000000", "", "usr_(unset)")
	checkUnset(t, testids.LinkID(7), "lnk_b", "", "lnk_(unset)")
	checkUnset(t, testids.EventID{7}, "evt_0$0", "", "evt_(unset)")
	checkUnset(t, maskedID(hiddenText), "usr_65j6yk0vck7fqnvxgas2avfeh1", "", "usr_(unset)")
	checkUnset(t, testids.SubjectID("usr_7"), "usr_0", "", "(unset)")
}

func TestTokensAndEnumsHaveAnEmptyZero(t *testing.T) {
	equal(t, "a Token", types.MustParse[types.Token](""), 0)
	equal(t, "an ExtendedToken", types.MustParse[types.ExtendedToken](""), 0)
	equal(t, "an enum", types.MustParse[testids.Status](""), 0)
	equal(t, "its text", testids.Status(0).String(), "")
}
