package jsonx_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

const accepted = "(accepted)"

func wantUnsetAt(t *testing.T, body string, target any, path string) {
	t.Helper()
	err := jsonx.ReadRequest(httptest.NewRecorder(), post(strings.NewReader(body)), target)
	var fault *jsonx.RequestError
	switch {
	case path == accepted:
		if err != nil {
			t.Errorf("%s into a %T: %v", body, target, err)
		}
	case !errors.As(err, &fault) || fault.Status != http.StatusBadRequest:
		t.Errorf("%s into a %T gave %v, want a 400", body, target, err)
	default:
		wantPath(t, err, path, types.ErrRange)
	}
}

func TestRequestMustSetEachID(t *testing.T) {
	testRequired[types.Snowflake44](t, storedText, "0")
	testRequired[types.Suid](t, "1z4", "0")
	testRequired[types.RONUUID](t, "1CQAneD+replica", "0")
	testRequired[testids.UserID](t, "usr_7", "usr_0", "")
	testRequired[testids.BareID](t, "7", "0")
	testRequired[testids.LinkID](t, "lnk_1z4", "lnk_0", "")
	testRequired[testids.EventID](t, "evt_1CQAneD+replica", "evt_0", "")
	testRequired[testids.OrderID](t, maskedText, "")
	testRequired[testids.SubjectID](t, maskedText, "")
}

func testRequired[T types.AnyID](t *testing.T, valid string, unset ...string) {
	t.Helper()
	type request struct {
		OrderID T `json:"orderId"`
	}
	type exempt struct {
		ID        T
		Key       T `gorm:"column:k; primaryKey"`
		Public    T `idmint:"auto"`
		OmitZero  T `json:",omitzero"`
		OmitEmpty T `json:"e,omitempty"`
		Skipped   T `json:"-"`
		hidden    T
		Null      sql.Null[T]
		Absent    request `json:",omitzero"`
		Pointer   *T
		List      []T
		Values    map[string]T
		Keys      map[T]int
		Items     []*request
	}
	wantUnsetAt(t, `{"orderId":`+quote(valid)+`}`, new(request), accepted)
	for _, body := range []string{`{}`, `null`, `{"orderId":null}`, `{"order_id":` + quote(valid) + `}`} {
		wantUnsetAt(t, body, new(request), "orderId")
	}
	wantUnsetAt(t, `{"pointer":null,"list":[],"items":[null]}`, &exempt{hidden: *new(T)}, accepted)
	wantUnsetAt(t, `{"list":[`+quote(valid)+`,null]}`, new(exempt), "List[1]")
	wantUnsetAt(t, `{"items":[{"orderId":`+quote(valid)+`},{}]}`, new(exempt), "Items[1].orderId")
	wantUnsetAt(t, `null`, new(T), "")
	for _, text := range unset {
		for body, path := range map[string]string{
			`{"id":#,"key":#,"public":#,"omitZero":#,"e":#}`: accepted,
			`{"pointer":#}`:             "Pointer",
			`{"list":[#]}`:              "List[0]",
			`{"values":{"a b":#}}`:      `Values["a b"]`,
			`{"keys":{#:1}}`:            "Keys",
			`{"items":[{"orderId":#}]}`: "Items[0].orderId",
		} {
			wantUnsetAt(t, strings.ReplaceAll(body, "#", quote(text)), new(exempt), path)
		}
	}
}

func TestRequestMayLeaveATokenOrEnumFieldUnset(t *testing.T) {
	type request struct {
		Role     types.Token
		Roles    []*types.ExtendedToken
		Status   testids.Status
		Pointer  *testids.Status
		Statuses []testids.Status
	}
	wantUnsetAt(t, `{"status":"","roles":[""]}`, new(request), accepted)
	wantUnsetAt(t, `{"pointer":""}`, new(request), "Pointer")
	wantUnsetAt(t, `{"statuses":["Open",""]}`, new(request), "Statuses[1]")
}

type (
	Owned struct {
		Owner testids.UserID `json:"owner"`
	}
	// patch is a field that can be absent, null or set.
	patch[T any] struct {
		Value         T
		IsSet, IsNull bool
	}
	validated struct {
		Owner testids.UserID `json:"owner"`
	}
	ring struct {
		Owner testids.UserID
		Next  *ring
	}
)

func (p *patch[T]) UnmarshalJSON(data []byte) error {
	p.IsSet, p.IsNull = true, string(data) == "null"
	return json.Unmarshal(data, &p.Value)
}

func (v *validated) UnmarshalJSON(data []byte) error {
	type fields validated
	return json.Unmarshal(data, (*fields)(v))
}

func TestUnsetIDsInOtherShapes(t *testing.T) {
	cycle := &ring{Owner: 7}
	cycle.Next = cycle
	type shadowing struct {
		Owned
		Optional *testids.UserID `json:"owner"`
	}
	type wrapped struct {
		N jsonx.Number[testids.UserID]
		G jsonx.GUID[types.RONUUID] `json:",omitzero"`
	}
	for _, c := range []struct {
		body   string
		target any
		path   string
	}{
		{`{}`, new(struct{ Owned }), "owner"},
		{`{}`, new(struct{ *Owned }), accepted},
		{`{"owner":""}`, new(struct{ *Owned }), "owner"},
		{`{}`, new(struct{ In Owned }), "In.owner"},
		{`{}`, new(shadowing), accepted},
		{`{}`, new(struct {
			gormplugin.Model[testids.OrderID]
		}), accepted},
		{`{}`, &Owned{Owner: 7}, accepted},
		{`{"owner":""}`, &Owned{Owner: 7}, "owner"},
		{`{}`, cycle, accepted},
		{`{"data":{}}`, &struct{ Data any }{new(Owned)}, "Data.owner"},
		{`{"a":[1,{"b":null}]}`, new(any), accepted},
		{`{"p":null}`, new(struct{ P, Q patch[testids.UserID] }), accepted},
		{`{}`, new(validated), "owner"},
		{`{"n":7}`, new(wrapped), accepted},
		{`{"n":0}`, new(wrapped), "N"},
	} {
		wantUnsetAt(t, c.body, c.target, c.path)
	}
	check(t, jsonx.Unmarshal([]byte(`{"owner":"usr_0"}`), new(Owned))) // stored documents hold it
}
