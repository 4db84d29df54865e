package ecosystem

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"

	"github.com/idmint/idmint/types"
)

var validate = validator.New()

func wantValid(t *testing.T, value any, rule string, want bool) {
	t.Helper()
	if err := validate.Var(value, rule); (err == nil) != want {
		t.Errorf("%s on the %T %v gave %v, want valid: %v", rule, value, value, err, want)
	}
}

func TestValidator(t *testing.T) { eachKind(t, anyKind.testValidator) }

func (k kind[T]) testValidator(t *testing.T) {
	ids := k.ids()
	zero := ids[0]
	for _, rule := range []string{"required", "gt=0", "min=1"} {
		wantValid(t, zero, rule, false)
		wantValid(t, ids[1], rule, true)
	}
	wantValid(t, zero, "omitempty,gt=0", true)
	wantValid(t, zero, "isdefault", true)
	for _, id := range k.invalid {
		wantValid(t, id, "required", k.name() == "Snowflake44")
	}
	wantValid(t, (*T)(nil), "required", false)
	wantValid(t, (*T)(nil), "omitempty,gt=0", true)
	wantValid(t, []T{ids[1], zero}, "dive,required", false)
	wantValid(t, ids[1:3], "unique,dive,required", true)
	if validate.VarWithValue(ids[1], ids[2], "eqfield") == nil || validate.VarWithValue(ids[1], ids[1], "eqfield") != nil {
		t.Errorf("eqfield does not compare %v and %v", ids[1], ids[2])
	}

	for i, id := range ids[1:] {
		if text := id.String(); !strings.ContainsAny(text, ",|'") && !strings.Contains(text, "0x") { // the tag's own syntax
			for rule, holdsForEqual := range map[string]bool{"eq=": true, "oneof=": true, "ne=": false, "noneof=": false} {
				wantValid(t, id, rule+text, holdsForEqual)
				wantValid(t, &id, rule+text, holdsForEqual)
				wantValid(t, ids[i], rule+text, !holdsForEqual)
			}
		}
	}
}

func TestValidatorComparesSnowflake44AsAnInteger(t *testing.T) {
	id := types.Snowflake44(1091)
	for rule, want := range map[string]bool{"gt=1090": true, "gt=1091": false, "min=1000": true, "max=1000": false, "ne=0": true, "numeric": true} {
		wantValid(t, id, rule, want)
	}
	if validate.VarWithValue(id+1, id, "gtfield") != nil || validate.VarWithValue(id, id+1, "gtfield") == nil {
		t.Error("gtfield does not compare the order")
	}
}

func TestValidatorComparesASuidAsText(t *testing.T) {
	wantValid(t, types.MustParseSuid("123"), "eq=123", true)
	wantValid(t, types.MustParseSuid("3v"), "eq=123", false)
	wantValid(t, types.MustParseSuid("123"), "eq=1091", false)
}

func TestValidatorConditionsOnAToken(t *testing.T) {
	type account struct {
		Kind  types.Token
		TaxID string `validate:"required_if=Kind Company"`
	}
	for kind, want := range map[string]bool{"Company": false, "Person": true, "": true} {
		if err := validate.Struct(account{Kind: types.MustParseToken(kind)}); (err == nil) != want {
			t.Errorf("the kind %q gave %v", kind, err)
		}
	}
}

func TestValidatorShowsNoMaskedInteger(t *testing.T) {
	id := maskedID
	var failures validator.ValidationErrors
	if !errors.As(validate.Var(id, "isdefault"), &failures) || fmt.Sprintf("%#v", failures[0].Value()) != fmt.Sprintf("%q", id) {
		t.Errorf("the failures are %#v", failures)
	}
	wantValid(t, id, "eq=2100917226765523696", false)
}
