//go:build go1.27 && goexperiment.jsonv2

package jsonx_test

import (
	"encoding/json/jsontext"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

// redacted has only the methods that Go 1.27 adds.
type redacted struct {
	ID       types.Suid
	Password string
}

func (redacted) MarshalJSONTo(out *jsontext.Encoder) error {
	return out.WriteToken(jsontext.String("redacted"))
}

func (*redacted) UnmarshalJSONFrom(in *jsontext.Decoder) error { return in.SkipValue() }

func TestMarshalJSONToIsCalledInEveryContainer(t *testing.T) {
	for _, inner := range containersOf(reflect.ValueOf(redacted{7, "hunter2"})) {
		wantSameBytes(t, inner.Interface())
		for _, outer := range containersOf(inner) {
			wantSameBytes(t, outer.Interface())
		}
	}
}

func TestUnmarshalJSONFromIsNotPassedOver(t *testing.T) {
	const body = `[{"password":"hunter2"}]`
	var users []redacted
	if err := jsonx.Unmarshal([]byte(body), &users); err == nil || !strings.Contains(err.Error(), "needs an UnmarshalJSON") || users != nil {
		t.Errorf("got %v, %v", users, err)
	}
	if status := statusOf(post(strings.NewReader(body)), &users); status != http.StatusInternalServerError {
		t.Errorf("the status is %d", status)
	}
}
