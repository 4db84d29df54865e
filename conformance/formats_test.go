package conformance_test

import (
	"bytes"
	"database/sql"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	goccy "github.com/goccy/go-json"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func pass(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// strict turns an error of neither class into a test failure, where the kit
// itself would accept it.
func strict[In, Out any](t *testing.T, call func(In) (Out, error)) func(In) (Out, error) {
	return func(in In) (Out, error) {
		out, err := call(in)
		if err != nil && !errors.Is(err, types.ErrSyntax) && !errors.Is(err, types.ErrRange) {
			t.Errorf("%v: the error wraps neither ErrSyntax nor ErrRange: %v", in, err)
		}
		return out, err
	}
}

func marshalText[T types.AnyID](id T) (string, error) {
	text, err := id.MarshalText()
	return string(text), err
}

func unmarshalText[T types.AnyID](text string) (id T, err error) {
	err = any(&id).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	return id, err
}

func viaBinary[T types.AnyID](id T) (back T, err error) {
	data, err := id.MarshalBinary()
	if err == nil {
		err = any(&back).(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	}
	return back, err
}

// viaScan scans an ID's Value, after a driver has changed its type.
func viaScan[T types.AnyID](driver func(value any) any) func(T) (T, error) {
	return func(id T) (back T, err error) {
		value, err := id.Value()
		if err == nil {
			err = any(&back).(sql.Scanner).Scan(driver(value))
		}
		return back, err
	}
}

func viaJSON[T any](marshal func(any) ([]byte, error), unmarshal func([]byte, any) error) func(T) (T, error) {
	return func(id T) (back T, err error) {
		data, err := marshal(id)
		if err == nil {
			err = unmarshal(data, &back)
		}
		return back, err
	}
}

func viaMapKey[T types.AnyID](id T) (back T, err error) {
	keys, err := viaJSON[map[T]bool](jsonx.Marshal, json.Unmarshal)(map[T]bool{id: true})
	for back = range keys {
		break
	}
	return back, err
}

// testThrough runs every section of T's vectors through the steps in turn: from
// the text to the ID, and from the ID to the text.
func testThrough[T types.AnyID](t *testing.T, steps ...func(T) (T, error)) {
	t.Helper()
	through := func(id T) (_ T, err error) {
		for _, step := range steps {
			if id, err = step(id); err != nil {
				break
			}
		}
		return id, err
	}
	format := func(id T) (string, error) {
		id, err := through(id)
		return id.String(), err
	}
	parse := func(text string) (T, error) {
		id, err := unmarshalText[T](text)
		if err != nil {
			return id, err
		}
		return through(id)
	}
	pass(t, conformance.TestText(strict(t, format), strict(t, parse)))
}

func testInMemory[T types.AnyID](parse func(string) (T, error)) func(*testing.T) {
	return func(t *testing.T) {
		pass(t, conformance.TestText(strict(t, marshalText[T]), strict(t, parse)))
		pass(t, conformance.TestText(strict(t, marshalText[T]), strict(t, unmarshalText[T])))
		for name, step := range map[string]func(T) (T, error){
			"binary":        viaBinary[T],
			"Scan":          viaScan[T](func(value any) any { return value }),
			"Scan a string": viaScan[T](func(value any) any { return fmt.Sprint(value) }),
			"Scan bytes":    viaScan[T](func(value any) any { return fmt.Append(nil, value) }),
			"encoding/json": viaJSON[T](json.Marshal, json.Unmarshal),
			"jsonx":         viaJSON[T](jsonx.Marshal, jsonx.Unmarshal),
			"map key":       viaMapKey[T],
		} {
			t.Run(name, func(t *testing.T) {
				pass(t, conformance.TestRoundTrip(step))
				testThrough(t, step)
			})
		}
	}
}

func TestFormatsInMemory(t *testing.T) {
	t.Run("Snowflake44", testInMemory(types.ParseSnowflake44))
	t.Run("Token", testInMemory(types.ParseToken))
	t.Run("ExtendedToken", testInMemory(types.ParseExtendedToken))
	t.Run("Suid", testInMemory(types.ParseSuid))
	t.Run("RONUUID", testInMemory(types.ParseRONUUID))
}

func TestJSONLibraries(t *testing.T) {
	t.Run("encoding/json", func(t *testing.T) { pass(t, conformance.TestJSON(json.Marshal, json.Unmarshal)) })
	t.Run("jsonx", func(t *testing.T) { pass(t, conformance.TestJSON(jsonx.Marshal, jsonx.Unmarshal)) })
	t.Run("goccy", func(t *testing.T) { pass(t, conformance.TestJSON(goccy.Marshal, goccy.Unmarshal)) })
}

func TestJSONXWritesTheSameBytes(t *testing.T) {
	both := func(v any) ([]byte, error) {
		want, _ := json.Marshal(v)
		got, err := jsonx.Marshal(v)
		if !bytes.Equal(got, want) {
			t.Errorf("jsonx wrote %s, and encoding/json %s", got, want)
		}
		return got, err
	}
	pass(t, conformance.TestJSON(both, json.Unmarshal))
}
