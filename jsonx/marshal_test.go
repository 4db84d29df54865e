package jsonx_test

import (
	"encoding"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

// Before Go 1.27, encoding/json escapes the character that replaces invalid UTF-8.
var sameOnEveryGo = strings.NewReplacer(`\\ufffd`, "\ufffd", `\ufffd`, "\ufffd")

func wantSameBytes(t *testing.T, v any) {
	t.Helper()
	want, wantErr := json.Marshal(v)
	got, err := jsonx.Marshal(v)
	if sameOnEveryGo.Replace(string(got)) != sameOnEveryGo.Replace(string(want)) || (err == nil) != (wantErr == nil) {
		t.Errorf("%T: got %s, %v; encoding/json gives %s, %v", v, got, err, want, wantErr)
	}
}

// containersOf puts v in each kind of place that Go and JSON have.
func containersOf(v reflect.Value) []reflect.Value {
	t := v.Type()
	pointer := reflect.New(t)
	pointer.Elem().Set(v)
	array := reflect.New(reflect.ArrayOf(1, t)).Elem()
	array.Index(0).Set(v)
	boxed := reflect.New(reflect.TypeFor[any]()).Elem()
	boxed.Set(v)
	mapOf := func(key, value reflect.Value) reflect.Value {
		m := reflect.MakeMap(reflect.MapOf(key.Type(), value.Type()))
		m.SetMapIndex(key, value)
		return m
	}
	all := []reflect.Value{
		pointer, reflect.Zero(pointer.Type()), array, array.Slice(0, 1), reflect.Zero(reflect.SliceOf(t)),
		boxed, mapOf(reflect.ValueOf("k"), v),
	}
	if v.Comparable() && t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		all = append(all, mapOf(v, reflect.ValueOf(1)))
	}
	for _, tag := range []reflect.StructTag{``, `json:"a,omitempty"`, `json:"a,omitzero"`, `json:"a,string"`} {
		field := reflect.StructField{Name: "A", Type: t, Tag: tag}
		for i, fields := range [][]reflect.StructField{{field}, {{Name: "B", Type: reflect.TypeFor[bool]()}, field}} {
			s := reflect.New(reflect.StructOf(fields)).Elem()
			s.Field(i).Set(v)
			all = append(all, s)
		}
	}
	return all
}

func TestMarshalMatchesEncodingJSONInEveryContainer(t *testing.T) {
	var nest func(v reflect.Value, depth int)
	nest = func(v reflect.Value, depth int) {
		wantSameBytes(t, v.Interface())
		if depth > 0 {
			for _, container := range containersOf(v) {
				nest(container, depth-1)
			}
		}
	}
	nest(reflect.ValueOf(types.Suid(1091)), 3)
	for _, v := range []any{
		types.Snowflake44(math.MaxInt64), types.MustParseToken("Größe"), types.MustParseExtendedToken(`A&'\`), types.MustParseRONUUID("A/LED+x"),
		types.Snowflake44(0), types.Suid(0), types.Token(0), types.ExtendedToken(0), types.RONUUID{},
		types.Token(-1), types.RONUUID{8: 0x80},
		jsonx.Number[types.Suid]{ID: 5}, jsonx.Number[types.Suid]{}, jsonx.GUID[types.Snowflake44]{ID: 5},
		"<\u2028\b\f\x7f>", "\xff", "null:", []byte("x"), [2]byte{1}, 1e21, float32(1e-7), math.Copysign(0, -1), math.NaN(),
		time.Unix(1, 5).UTC(), time.Time{}, time.Second, json.Number("1e3"), json.Number(""), json.RawMessage("[ 1 ]"), struct{}{},
	} {
		nest(reflect.ValueOf(v), 2)
	}
}

type (
	Base struct {
		ID   types.Suid `json:"id"`
		Name string
	}
	Audit struct{ By, Name string }
	base  struct{ ID types.Suid }
	tree  struct {
		ID       types.Suid
		Children []tree
	}
	alwaysZero struct{ ID types.Suid }
	byPointer  struct{ ID types.Suid }
	idPointer  *types.Suid
)

func (a Audit) author() string                  { return a.By }
func (alwaysZero) IsZero() bool                 { return true }
func (*byPointer) MarshalJSON() ([]byte, error) { return []byte(`"custom"`), nil }

func TestMarshalMatchesEncodingJSONOnAwkwardTypes(t *testing.T) {
	id := types.Suid(1091)
	name := types.MustParseExtendedToken
	for _, v := range []any{
		nil,
		map[*types.Suid]int{nil: 1, &id: 2},
		map[encoding.TextMarshaler]int{id: 1},
		map[types.Suid]int{9: 1, 10: 2, 33: 3, 1024: 4},
		map[types.ExtendedToken]int{name("A&"): 1, name("A+"): 2, name(`A\`): 3, name("A"): 4, name("A!"): 5, name("Aä"): 6},
		map[jsonx.Number[types.Suid]]int{{ID: 1}: 1},
		tree{1, []tree{{ID: 2}}},
		[]idPointer{&id},
		byPointer{1}, &byPointer{1}, []byPointer{{1}},
		struct {
			Base
			Audit
		}{Base{id, "hidden by the clash"}, Audit{By: Audit{By: "me"}.author()}},
		struct {
			Base `json:"base"`
			*Audit
		}{Base: Base{ID: id}},
		struct {
			N     int
			Audit `json:"-"`
		}{},
		struct{ base }{base{id}},
		struct {
			types.Suid
			Lost int
		}{id, 1},
		struct {
			types.Suid
			types.Token
		}{id, 1},
		struct {
			hidden  map[int]int
			_       byte
			Skipped func() `json:"-"`
			ID      types.Suid
			Zero    alwaysZero `json:",omitzero"`
		}{hidden: map[int]int{}, ID: id, Zero: alwaysZero{id}},
		[]struct {
			hidden  string
			_       byte
			Skipped any `json:"-"`
			ID      types.Suid
			End     struct{}
		}{{hidden: "x", ID: id}, {Skipped: 1, ID: id + 1}},
	} {
		wantSameBytes(t, v)
	}
}

func TestMarshalNilMapKeyInEveryOrder(t *testing.T) {
	one, other := types.Suid(1), types.MustParseSuid("zzzzzzzzzz")
	for range 200 { // the order of a map is random
		wantSameBytes(t, map[*types.Suid]string{nil: "a", &one: "b", &other: "c"})
	}
}

type marshalerFunc func() ([]byte, error)

type calling struct{ marshal marshalerFunc }

func (c calling) MarshalJSON() ([]byte, error) { return c.marshal() }

func TestFailingMethodIsCalledOnce(t *testing.T) {
	for name, fail := range map[string]marshalerFunc{
		"error":         func() ([]byte, error) { return nil, errBroken },
		"bad output":    func() ([]byte, error) { return []byte("{"), nil },
		"panic":         func() ([]byte, error) { panic(errBroken) },
		"runtime error": func() ([]byte, error) { return new(calling).MarshalJSON() },
	} {
		calls := 0
		method := calling{func() ([]byte, error) { calls++; return fail() }}
		for _, v := range []any{
			method, map[string]calling{"a": method}, map[string]any{"a": method, "id": types.Suid(1)}, map[int][]any{1: {method}},
			struct {
				ID   types.Suid
				Data any
			}{1, &method},
		} {
			calls = 0
			var err error
			panicked := func() (value any) {
				defer func() { value = recover() }()
				_, err = jsonx.Marshal(v)
				return nil
			}()
			if wantPanic := name == "panic" || name == "runtime error"; calls != 1 || wantPanic != (panicked != nil) || wantPanic != (err == nil) {
				t.Errorf("%s in a %T: %d calls, the error %v and the panic %v", name, v, calls, err, panicked)
			}
		}
	}
}

func TestMarshalMatchesEncodingJSONOnTimes(t *testing.T) {
	g := seeded(1, 0)
	const year = 366 * 24 * 60 * 60
	first, end := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).Unix(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	for range 20_000 {
		seconds := pick(g, first-year+g.Int64N(10_002*year), first-1e5+g.Int64N(2e5), end-1e5+g.Int64N(2e5), g.Int64N(10)*10, g.Int64())
		unit := int64(math.Pow10(g.IntN(10)))
		zone := pick(g, time.UTC, time.Local, time.FixedZone("", 60*(g.IntN(3000)-1500)), time.FixedZone("", g.IntN(200)-100))
		at := time.Unix(seconds, g.Int64N(1e9)/unit*unit).In(zone)
		wantSameBytes(t, struct {
			At      time.Time
			Deleted gorm.DeletedAt
		}{at, gorm.DeletedAt{Time: at, Valid: g.IntN(2) == 0}})
	}
}
