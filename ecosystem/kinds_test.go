package ecosystem

import (
	"encoding"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// kind is one ID type. The tests of each library are its methods, because a
// generic function cannot be passed to eachKind.
type kind[T types.AnyID] struct {
	invalid []T // values that only a Go conversion makes
}

type anyKind interface {
	name() string

	testNetHTTP(*testing.T)
	testGin(*testing.T)
	testEcho(*testing.T)
	testFiber(*testing.T)
	testHuma(*testing.T)
	testSchema(*testing.T)
	testOapiRuntime(*testing.T)
	testValidator(*testing.T)

	testForm(*testing.T)
	testGorillaSchema(*testing.T)
	testQuerystring(*testing.T)
	testCopier(*testing.T)

	testPgx(*testing.T)
	testSqlx(*testing.T)
	testBun(*testing.T)
	testRedis(*testing.T)

	testYAML(*testing.T)
	testTOML(*testing.T)
	testXML(*testing.T)
	testGob(*testing.T)
	testSlog(*testing.T)
	testFlag(*testing.T)
	testMsgpack(*testing.T)
	testCBOR(*testing.T)
	testBSON(*testing.T)
	testViper(*testing.T)
	testEnv(*testing.T)
}

var kinds = []anyKind{
	kind[types.Snowflake44]{[]types.Snowflake44{-1}},
	kind[types.Token]{[]types.Token{-1, 1 << 60}},
	kind[types.ExtendedToken]{[]types.ExtendedToken{-1, 31, 1 << 60}},
	kind[types.Suid]{[]types.Suid{-1, types.MaxSuid + 1}},
	kind[types.RONUUID]{[]types.RONUUID{{8: 0x80}}},

	kind[testids.UserID]{[]testids.UserID{-1}},
	kind[testids.LinkID]{[]testids.LinkID{-1}},
	kind[testids.EventID]{[]testids.EventID{{8: 0x80}}},
	kind[types.Masked[testids.User]]{[]types.Masked[testids.User]{maskedDigits, "usr_" + maskedDigits}},
	kind[testids.SubjectID]{[]testids.SubjectID{"team_7", "ord_" + maskedDigits}},
	kind[testids.Status]{[]testids.Status{-1, 2}},
}

func eachKind(t *testing.T, test func(anyKind, *testing.T)) {
	t.Helper()
	for _, k := range kinds {
		t.Run(k.name(), func(t *testing.T) { test(k, t) })
	}
}

func (kind[T]) name() string { return idtype.For[T]().Name }

// isString is true for a masked ID and a OneOf, which a library may set to any text.
func (kind[T]) isString() bool { return reflect.TypeFor[T]().Kind() == reflect.String }

func (kind[T]) isArray() bool { return reflect.TypeFor[T]().Kind() == reflect.Array }

func (kind[T]) isInteger() bool { return reflect.TypeFor[T]().Kind() == reflect.Int64 }

// lookalikes are texts that some library takes for a number, a keyword, a date,
// an escape or markup. Most are also the text of an ID of some type.
var lookalikes = strings.Fields(`
	0 00 7 010 089 123 1091 +123 -123 -0 1_000 1,000 1.0 1.5 1. .5 1e5 1E5 1e+5 1e-5
	0x1f 0X1F 0o17 0b11 9007199254740993 9223372036854775807 9223372036854775808
	true True TRUE false False yes Yes no No on On off Off y Y n N
	null Null NULL nil ~ inf .inf .Inf nan NaN .nan .NaN 2016-05-27 12:30 12:30:45
	- -- --- ... . .. ? : # #a a#b & &a *a !a @a % %a = [ ] [] [a] a,b a: ' '' 'a' \ \n a\
	/ a/b a?b a&b=c A%2FLED 4%35 4%25 1+1 1-1 <a>
	Open InReview Closed lnk_123 lnk_1e5 lnk_0x1f lnk_null evt_1e5 evt_C/USD evt_C%2FUSD evt_4%35 evt_1CQAneD+replica
	usr_0 lnk_0 evt_0 open in_review low medium high partially_refunded Partiallyref 2fa TwoFactor 12345678 ord_1234 1CQAneD+1replica evt_1CQAneD+1rep`)

// texts holds the lookalikes and the input of every vector. Each type is tried
// with all of them, so that most are invalid for it.
var texts = loadTexts()

func loadTexts() []string {
	files, _ := filepath.Glob("../conformance/vectors/*.json")
	if len(files) == 0 {
		panic("found no vectors")
	}
	all := slices.Clone(lookalikes)
	for _, file := range files {
		var vectors struct {
			Valid, Accepted, Invalid []struct{ Text, Input, Int string }
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &vectors)
		}
		if err != nil {
			panic(err)
		}
		for _, vector := range slices.Concat(vectors.Valid, vectors.Accepted, vectors.Invalid) {
			all = append(all, vector.Text, vector.Input, vector.Int)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)[1:] // without "", which has rules of its own
}

// ids returns the zero value, then every other ID that has one of the texts.
func (k kind[T]) ids() []T {
	ids := make([]T, 1)
	for _, text := range texts {
		if id, err := types.Parse[T](text); err == nil && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// paramTexts leaves out the texts that the hooks for parameters refuse as ambiguous,
// since they are another ID once unescaped.
func (kind[T]) paramTexts() []string {
	return textsWithout(func(text string) bool {
		unescaped, _ := url.PathUnescape(text)
		_, err := types.Parse[T](unescaped)
		return err == nil && unescaped != text && !strings.Contains(text, "/")
	})
}

// zeroTexts are the texts that a document may hold for an unset ID, and a request may not.
func (kind[T]) zeroTexts() []string {
	return textsWithout(func(text string) bool {
		id, err := unmarshalText[T](text)
		return err != nil || !id.IsZero() || !idtype.For[T]().ZeroIsUnset
	})
}

func unmarshalText[T types.AnyID](text string) (id T, err error) {
	err = any(&id).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	return id, err
}

// storedTexts are the texts that Redis and msgpack read as the parser does. They take
// any token for an enum. They also take the binary form, which may be any 8 or 16 bytes
// that start with a space or a mark, or are not printable ASCII.
func (k kind[T]) storedTexts() []string {
	binaryLen := len(must(k.ids()[0].MarshalBinary()))
	return textsWithout(func(text string) bool {
		if _, err := types.Parse[T](text); err == nil {
			return false
		}
		if _, err := types.ParseToken(text); err == nil && idtype.For[T]().Members != nil {
			return true
		}
		return len(text) == binaryLen && (text < "-" || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }))
	})
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
