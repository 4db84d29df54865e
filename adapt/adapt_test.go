package adapt_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"testing"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// The module ecosystem tests each adapter with its library.

const maskedText = "ord_0cp06jtd172c94wvn9jmvzvd8s"

func TestPathIDRefusesAnUnsetID(t *testing.T) {
	for value, want := range map[string]error{"usr_0": types.ErrRange, "usr_%30": types.ErrRange, "": types.ErrSyntax} {
		if id, err := adapt.PathID[testids.UserID](value, "/users/"+value); !errors.Is(err, want) {
			t.Errorf("%q gave %v, %v", value, id, err)
		}
	}
	if id, err := adapt.PathID[testids.OrderID]("", "/orders/"); !errors.Is(err, types.ErrSyntax) {
		t.Errorf("an empty masked ID gave %v, %v", id, err)
	}
}

func TestPathID(t *testing.T) {
	for _, test := range []struct{ value, requestURI, want string }{
		{"lww", "/events/lww", "lww"},
		{"lww", "/events/lww.json", "lww"},
		{"C%2FUSD", "/events/C%2FUSD", "C/USD"},
		{"C%2FUSD", "/events/C%2fUSD?next=/C%252FUSD", "C/USD"},
		{"C%2FUSD", "http://example.com/events/C%2FUSD/parts", "C/USD"},
		{"C%2FUSD", "/events/C%252FUSD", "C%2FUSD"},
		{"C%252FUSD", "/events/C%252FUSD", "C%2FUSD"},
		{"4%35", "/events/4%2535", "4%35"},
		{"4%5", "/events/4%255", "4%5"},
		{"4%255", "/events/4%255", "4%5"},

		{"C%2FUSD", "/events/C%2FUSD.json", ""},
		{"C%2FUSD", "/events/C%2FUSD/C%252FUSD", ""},
		{"C%2FUSD", "", ""},
		{"a%20b", "/events/a%20b", ""},
	} {
		id, err := adapt.PathID[types.RONUUID](test.value, test.requestURI)
		if (err != nil) != (test.want == "") || err == nil && id.String() != test.want {
			t.Errorf("%q in %q gave %v, %v, want %q", test.value, test.requestURI, id, err, test.want)
		}
	}
}

func TestTextKeepsItsIDOnAnError(t *testing.T) {
	text := adapt.Text[testids.UserID]{ID: 7}
	if err := text.UnmarshalText([]byte("team_8")); !errors.Is(err, types.ErrSyntax) || text.String() != "usr_7" {
		t.Errorf("got %v, %v", text, err)
	}
}

func TestAdaptersFindEveryIDTypeInAStruct(t *testing.T) {
	type node struct {
		ID       types.Suid
		Parent   *node
		Children []node
		Owners   map[testids.UserID][2]*testids.OrderID
		Inner    struct{ Status testids.Status }
		Count    int64
	}
	parsers := adapt.EnvParsers[node, func(string) (any, error)]()
	want := []any{types.Suid(1091), testids.UserID(7), testids.OrderID(maskedText), testids.StatusOpen}
	if len(parsers) != len(want) {
		t.Fatalf("found %v", slices.Collect(maps.Keys(parsers)))
	}
	for _, id := range want {
		if got, err := parsers[reflect.TypeOf(id)](fmt.Sprint(id)); err != nil || got != id {
			t.Errorf("read %v as %v, %v", id, got, err)
		}
	}
}

func ExampleText() {
	var after adapt.Text[types.Suid]
	err := after.UnmarshalText([]byte("123"))
	fmt.Println(after, int64(after.ID), err)
	// Output: 123 1091 <nil>
}

func ExamplePathID() {
	request := httptest.NewRequest(http.MethodGet, "/prices/C%2FUSD", nil)
	for _, fromRouter := range []string{"C%2FUSD", "C/USD"} {
		fmt.Println(adapt.PathID[types.RONUUID](fromRouter, request.RequestURI))
	}
	// Output:
	// C/USD <nil>
	// C/USD <nil>
}
