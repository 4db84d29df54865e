package jsonx_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

const (
	stored     = 2100917226765523696
	storedText = "2100917226765523696"
	storedGUID = "00000000-0000-0000-1d27-f5162bdb9af0"
	maskedText = "ord_0cp06jtd172c94wvn9jmvzvd8s"
)

func TestTypedIDs(t *testing.T) {
	testTyped[testids.UserID](t, "usr_"+storedText, `"team_7"`, `"7"`, `7`)
	testTyped[testids.BareID](t, storedText, `"usr_7"`)
	testTyped[testids.LinkID](t, "lnk_1z4", `"1z4"`, `"lnk_!"`)
	testTyped[testids.EventID](t, "evt_1CQAneD+replica", `"1CQAneD+replica"`)
	testTyped[testids.OrderID](t, maskedText, quote(maskedText[:29]+"t"), quote("ord_"+storedText), storedText)
	testTyped[testids.SubjectID](t, maskedText, `"team_7"`, quote("ord_"+storedText), storedText)
	testTyped[testids.SubjectID](t, "lnk_1z4", `"lnk_!"`)
	testTyped[testids.Status](t, "InReview", `"in review"`, "464399")
}

func testTyped[T types.AnyID](t *testing.T, text string, refused ...string) {
	id := types.MustParse[T](text)
	roundTrip(t, []*T{&id, nil}, "["+quote(text)+",null]")
	roundTrip(t, map[T]T{id: id}, "{"+quote(text)+":"+quote(text)+"}")
	for _, input := range refused {
		wantPath(t, jsonx.Unmarshal([]byte(`{"ids":[null,`+input+`]}`), new(struct{ IDs []T })), "ids[1]", types.ErrSyntax)
	}
}

func TestUnsetIDsAreWrittenAsTheEmptyText(t *testing.T) {
	type unset struct {
		User    testids.UserID
		Event   testids.EventID
		Order   testids.OrderID
		Subject testids.SubjectID
		Status  testids.Status
		Plain   types.Suid
	}
	roundTrip(t, unset{}, `{"User":"","Event":"","Order":"","Subject":"","Status":"","Plain":"0"}`)
}

func TestTypedIDsInWrappers(t *testing.T) {
	roundTrip(t, jsonx.Number[testids.UserID]{ID: stored}, storedText)
	roundTrip(t, jsonx.Number[testids.LinkID]{ID: 1091}, "1091")
	roundTrip(t, jsonx.Number[testids.Status]{ID: testids.StatusOpen}, "464399")
	roundTrip(t, jsonx.Number[testids.Status]{}, "0")
	roundTrip(t, map[jsonx.GUID[testids.UserID]]int{{ID: stored}: 1}, "{"+quote(storedGUID)+":1}")
	event := types.MustParse[testids.EventID]("evt_1CQAneD+replica")
	roundTrip(t, jsonx.GUID[testids.EventID]{ID: event}, quote(event.UUID().String()))

	status := jsonx.Number[testids.Status]{ID: testids.StatusOpen}
	if err := jsonx.Unmarshal([]byte("1"), &status); !errors.Is(err, types.ErrRange) || status.ID != testids.StatusOpen {
		t.Errorf("a token that is no member gave %v, %v", status.ID, err)
	}
}

func wantHidden(t *testing.T, road string, err error) {
	t.Helper()
	if err == nil || strings.Contains(fmt.Sprintf("%v %#[1]v", err), storedText) || holds(reflect.ValueOf(err), storedText) {
		t.Errorf("%s: got %v, want an error without the integer", road, err)
	}
}

func TestMaskedIntegerNeverLeaves(t *testing.T) {
	id, bad := testids.OrderID(maskedText), testids.OrderID(storedText)
	type tagged struct {
		ID testids.OrderID `json:",string"`
	}
	for _, v := range []any{id, &id, tagged{id}, []any{id}, map[testids.OrderID]int{id: 1}, map[*testids.OrderID]int{&id: 1}, map[string]any{"id": id}} {
		if data, err := jsonx.Marshal(v); err != nil || !strings.Contains(string(data), quote(maskedText)) {
			t.Errorf("a %T was written as %s, %v", v, data, err)
		}
	}
	for _, v := range []any{bad, []any{bad}, tagged{bad}, map[string]*testids.OrderID{"a": &bad}, testids.SubjectID("ord_" + storedText)} {
		_, err := jsonx.Marshal(v)
		wantHidden(t, fmt.Sprintf("%T", v), err)
	}
	if _, ok := reflect.TypeOf(&id).MethodByName("UUID"); ok {
		t.Error("a masked ID has a UUID method, so jsonx.GUID takes it")
	}
}

func TestMaskedIntegerNeverComesIn(t *testing.T) {
	type loose struct {
		Count int `json:",string"`
	}
	for _, c := range []struct {
		document string
		target   any
	}{
		{`#`, new(testids.OrderID)}, {`"#"`, new(testids.OrderID)}, {`["ord_#"]`, new([]testids.OrderID)},
		{`#`, new(testids.SubjectID)}, {`"ord_#"`, new(testids.SubjectID)}, {`{"ord_#":1}`, new(map[testids.SubjectID]int)},
		{`{"id":"#"}`, new(struct {
			ID testids.OrderID `json:",string"`
		})},
		{`{"#":1}`, new(map[testids.OrderID]int)}, {`{"#":"x"}`, new(map[testids.OrderID]int)}, {`{"#":1}`, new(map[testids.NoMaskID]int)},
		{`{"#":{"id":"!"}}`, new(map[testids.OrderID]viaJSONX)}, {`{"#":{"count":[]}}`, new(map[testids.OrderID]loose)},
		{`{"#":{"count":"+1"}}`, new(map[testids.OrderID]loose)},
	} {
		document := strings.ReplaceAll(c.document, "#", storedText)
		wantHidden(t, fmt.Sprintf("%s into a %T", c.document, c.target), jsonx.Unmarshal([]byte(document), c.target))
	}
	for _, document := range []string{`{"#":}`, `{"#"}`, `{"#":[`} {
		document = strings.ReplaceAll(document, "#", storedText)
		wantHidden(t, document, jsonx.Unmarshal([]byte(document), new(map[testids.OrderID]int)))
		wantHidden(t, "a stream", jsonx.NewDecoder(strings.NewReader(document)).Decode(new(map[testids.OrderID]int)))
	}
	for _, err := range jsonx.DecodeArray[testids.OrderID](jsonx.NewDecoder(strings.NewReader(storedText))) {
		wantHidden(t, "no array", err)
	}
	var v struct{ Totals map[testids.OrderID]int }
	wantPath(t, jsonx.Unmarshal([]byte(`{"totals":{"`+maskedText+`":1,"`+storedText+`":2}}`), &v), "totals", types.ErrSyntax)
	wantPath(t, jsonx.Unmarshal([]byte(`{"`+maskedText+`":"!"}`), new(map[testids.OrderID]types.Suid)), maskedText, types.ErrSyntax)
}

func TestBadDeclarationIsTheServersFault(t *testing.T) {
	for _, target := range []any{new([]testids.NoMaskID), new([]testids.BadPrefixID), new([]optional[testids.NoMaskID])} {
		if status := statusOf(post(strings.NewReader(`["1"]`)), target); status != http.StatusInternalServerError {
			t.Errorf("a %T gave the status %d", target, status)
		}
	}
}

func TestSchemaOfTypedIDs(t *testing.T) {
	if schema := jsonx.SchemaOf[testids.UserID](); !strings.HasPrefix(schema.Pattern, "^(usr_") || schema.Enum != nil {
		t.Errorf("got %+v", schema)
	}
	if schema := jsonx.SchemaOf[testids.Status](); !slices.Equal(schema.Enum, []string{"Open", "InReview", "Closed", "low", "high", "partially_refunded", "2fa"}) {
		t.Errorf("got %+v", schema)
	}
	if data, err := jsonx.Marshal(jsonx.SchemaOf[types.Token]()); err != nil || strings.Contains(string(data), "enum") {
		t.Errorf("got %s, %v", data, err)
	}
}
