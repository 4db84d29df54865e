package jsonx_test

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var typeCount = flag.Uint64("types", 600, "how many struct types the property test generates")

type (
	level     int16
	label     string
	blob      []byte
	namedMap  map[string]any
	shouting  string
	promoting struct {
		base
		*Audit
	}
)

func (s shouting) MarshalText() ([]byte, error) { return []byte(strings.ToUpper(string(s))), nil }

func typesOf(values ...any) (all []reflect.Type) {
	for _, v := range values {
		all = append(all, reflect.TypeOf(v))
	}
	return all
}

var (
	idTypes = typesOf(types.Snowflake44(0), types.Suid(0), types.Token(0), types.ExtendedToken(0), types.RONUUID{},
		testids.UserID(0), testids.LinkID(0), testids.EventID{}, testids.OrderID(""), testids.SubjectID(""), testids.BareID(0), testids.Status(0))

	basicTypes = typesOf("", false, 0, int8(0), uint16(0), uint64(0), 0.0, float32(0), level(0), label(""), []byte{}, blob{}, [2]byte{},
		time.Time{}, time.Second, gorm.DeletedAt{})
	otherTypes = append(typesOf(json.Number(""), json.RawMessage{}, uuid.UUID{}, netip.Addr{}, sql.Null[types.Suid]{}, shouting(""),
		jsonx.Number[types.Suid]{}, jsonx.GUID[types.Snowflake44]{}, optional[int]{}, alwaysZero{}, tree{}, promoting{},
		namedMap{}, map[string]any{}), anyType, anyType, anyType)
	keyTypes = append(typesOf("", "", 0, uint8(0), label(""), uuid.UUID{}), idTypes...)
	anyType  = reflect.TypeFor[any]()

	fieldNames = []string{"A", "B", "ID", "Id", "Name"}
	tagNames   = []string{"", "", "", "", "", "", "a", "A", "id", "a-b", "a_b", "$ref", "größe", "-"}
	tagOptions = []string{"", "", "", "", ",omitempty", ",omitzero", ",string", ",omitempty,string", ",inline"}

	oddValues = strings.Fields(`null null null null true 0 -0 7 -1 1.0 1e2 300 1e400 "" "7" "+7" "007" ".5" "NaN" "-Inf" "1e2" "0x10"
		"null" "true" "\"x\"" "\u0037" "eA==" "eA" "A" "2020-01-02T03:04:05Z" [] [1] [null] [1,2,3] {} {"a":null} {"A":1,"a":2}`)
	jsonToken = regexp.MustCompile(`"(\\.|[^"\\])*":?|[\w.+-]+|\[]|{}`)
)

// generator draws Go types, values of them and documents for them.
type generator struct{ *rand.Rand }

func seeded(seed, stream uint64) generator { return generator{rand.New(rand.NewPCG(seed, stream))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) goType(depth int) reflect.Type {
	switch choice := g.IntN(10 + 7*min(depth, 1)); choice {
	case 0, 1, 2, 3:
		return pick(g, idTypes...)
	case 4, 5, 6, 7, 8:
		return pick(g, basicTypes...)
	case 9:
		return pick(g, otherTypes...)
	case 10, 11:
		return reflect.PointerTo(g.goType(depth - 1))
	case 12:
		return reflect.SliceOf(g.goType(depth - 1))
	case 13:
		return reflect.ArrayOf(g.IntN(3), g.goType(depth-1))
	case 14:
		return reflect.MapOf(pick(g, keyTypes...), g.goType(depth-1))
	}
	return g.structType(depth - 1)
}

func (g generator) structType(depth int) reflect.Type {
	var fields []reflect.StructField
	names := map[string]bool{}
	for _, i := range g.Perm(len(fieldNames))[:1+g.IntN(4)] {
		field, tag := reflect.StructField{Name: fieldNames[i], Type: g.goType(depth)}, pick(g, tagNames...)+pick(g, tagOptions...)
		switch choice := g.IntN(40); {
		case choice == 1:
			field.Name, field.PkgPath, tag = strings.ToLower(field.Name)+fmt.Sprint(i), "jsonx_test", ""
		case choice < 10 && depth > 0:
			embedded := g.structType(depth - 1)
			field.Type, field.Anonymous = pick(g, embedded, reflect.PointerTo(embedded)), true
			tag = pick(g, "", "", ",inline", "a", "a,omitzero")
		}
		target := field.Type
		if target.Kind() == reflect.Pointer {
			target = target.Elem()
		}
		if target.PkgPath() != "" || target.Kind() > reflect.Float64 && target.Kind() != reflect.String {
			tag = strings.ReplaceAll(tag, ",string", "")
		}
		if target.Kind() == reflect.Array && target.Len() == 0 {
			tag, _, _ = strings.Cut(tag, ",") // goccy cannot compile an embedded struct that always omits all its fields
		}
		name, _, _ := strings.Cut(tag, ",")
		if name = cmp.Or(name, field.Name); names[name] || name == "-" && tag != "-" {
			continue
		}
		names[name] = true
		if tag != "" {
			field.Tag = reflect.StructTag(fmt.Sprintf("json:%q", tag))
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(fields)
}

// value returns a pointer to a new value of the type.
func (g generator) value(t reflect.Type) reflect.Value {
	v := reflect.New(t)
	g.fill(v.Elem(), 6)
	return v
}

func (g generator) fill(v reflect.Value, depth int) {
	if depth == 0 || g.IntN(6) == 0 || !v.CanSet() {
		return
	}
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		*target = time.Unix(g.Int64N(1<<32), g.Int64N(3)*5e8).UTC()
		return
	case *json.RawMessage:
		*target = []byte(pick(g, oddValues...))
		return
	case *json.Number:
		*target = "1e3"
		return
	}
	switch t := v.Type(); {
	case idtype.Of(t) != nil:
		text := idtype.Of(t).Schema.Example
		if members := idtype.Of(t).Members; len(members) > 0 {
			text = pick(g, members...).Name
		} else if t.Kind() == reflect.String {
			text = maskedText
		}
		_ = json.Unmarshal([]byte(quote(text)), v.Addr().Interface())
	case v.CanInt():
		v.SetInt(g.Int64N(100))
	case v.CanUint():
		v.SetUint(g.Uint64N(100))
	case v.CanFloat():
		v.SetFloat(pick(g, 1.5, 1e21, 1e-7, math.Copysign(0, -1)))
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case t.Kind() == reflect.String:
		v.SetString(pick(g, "a", "b", "null:", "<ä\u2028\"\b", "12", "12", "12", "\xff"))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		g.fill(v.Elem(), depth-1)
	case t.Kind() == reflect.Interface:
		held := reflect.New(g.goType(1))
		g.fill(held.Elem(), depth-1)
		v.Set(pick(g, held, held.Elem()))
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			g.fill(v.Field(i), depth-1)
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range g.IntN(3) {
			key, elem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			g.fill(key, 2)
			g.fill(elem, depth-1)
			v.SetMapIndex(key, elem)
		}
	default:
		if n := g.IntN(3); t.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(t, n, n))
		}
		for i := range v.Len() {
			g.fill(v.Index(i), depth-1)
		}
	}
}

// mutate respells some names of a document, and replaces about one value.
func (g generator) mutate(document []byte) []byte {
	odds := 1 + len(jsonToken.FindAll(document, -1))/2
	return jsonToken.ReplaceAllFunc(document, func(token []byte) []byte {
		switch isName := bytes.HasSuffix(token, []byte(":")); {
		case g.IntN(odds) > 0:
			return token
		case isName:
			return pick(g, bytes.ToLower(token), []byte(`"other":`), fmt.Appendf(nil, "%s%s,%[1]s", token, strings.ReplaceAll(pick(g, oddValues...), "[]", "0")))
		}
		return []byte(pick(g, oddValues...))
	})
}

// mayDiffer matches the documented refusals, which have their own tests. Go's versions also differ on ",string".
var mayDiffer = regexp.MustCompile(`,string|.string. tag|ambiguous|no exported fields`)

func TestGeneratedTypesMatchEncodingJSON(t *testing.T) {
	var read, refused, differing int
	for seed := range *typeCount {
		g := seeded(seed, 0)
		structType := g.structType(2)
		for round := range uint64(6) {
			v := g.value(structType)
			for _, root := range []any{v.Interface(), v.Elem().Interface(), map[string]any{"data": v.Elem().Interface()}} {
				wantSameBytes(t, root)
			}
			document, err := json.Marshal(v.Interface())
			if err != nil {
				continue
			}
			document = g.mutate(document)
			got, want := seeded(seed, round).value(structType).Interface(), seeded(seed, round).value(structType).Interface()
			dec, reference := jsonx.NewDecoder(bytes.NewReader(document)), json.NewDecoder(bytes.NewReader(document))
			reference.UseNumber()
			if round == 0 {
				dec.DisallowUnknownFields()
				reference.DisallowUnknownFields()
			}
			switch err, wantErr := dec.Decode(got), reference.Decode(want); {
			case (err == nil) != (wantErr == nil) && mayDiffer.MatchString(fmt.Sprint(structType, err)):
				differing++
			case (err == nil) != (wantErr == nil):
				t.Errorf("%s into %v: got %v; encoding/json gives %v", document, structType, err, wantErr)
			case err != nil:
				refused++
			case !reflect.DeepEqual(got, want):
				t.Errorf("%s into %v: got %+v; encoding/json gives %+v", document, structType, got, want)
			default:
				read++
			}
		}
		if t.Failed() {
			t.Fatalf("the seed is %d", seed)
		}
	}
	if min(read, refused) < int(*typeCount) || differing > read/4 {
		t.Errorf("%d documents were read, %d refused and %d differ: the generator is too one-sided", read, refused, differing)
	}
}
