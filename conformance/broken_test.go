package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/types"
)

func TestTextCatchesBrokenCodecs(t *testing.T) {
	t.Run("float rounding", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.Snowflake44, error) {
			id, err := types.ParseSnowflake44(text)
			return types.Snowflake44(float64(id)), err
		})
		wantFailure(t, err, `Snowflake44: reading text "9007199254740993": got "9007199254740992", want "9007199254740993"`)
	})
	t.Run("truncation", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.Token, error) {
			letters := []rune(text)
			return types.ParseToken(string(letters[:min(len(letters), 12)]))
		})
		wantFailure(t, err, `Token: reading text "Abcdefghijklm" (needs 13 places): got "Abcdefghijkl", want an error`)
	})
	t.Run("case folding", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.RONUUID, error) { return types.ParseRONUUID(strings.ToUpper(text)) })
		wantFailure(t, err, `RONUUID: reading text "lww": got "LWW", want "lww"`, `"a/LED" (variety in lower case)`)
	})
	t.Run("trimming", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.Snowflake44, error) {
			return types.ParseSnowflake44(strings.TrimSpace(text))
		})
		wantFailure(t, err, `" 12" (space): got "12", want an error`)
	})
	t.Run("dropped errors", func(t *testing.T) {
		err := conformance.TestText(
			func(id types.ExtendedToken) (string, error) { return id.String(), nil },
			func(text string) (types.ExtendedToken, error) {
				id, _ := types.ParseExtendedToken(text)
				return id, nil
			})
		wantFailure(t, err, "writing ExtendedToken(31) as text", `reading text "A B"`)
	})
	t.Run("text that is not canonical", func(t *testing.T) {
		err := conformance.TestText(func(id types.Suid) (string, error) { return id.Base32(), nil }, types.ParseSuid)
		wantFailure(t, err, `Suid: writing 1024 as text: got "100", want "1b"`)
	})
	t.Run("accepted text refused", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.Snowflake44, error) {
			n, err := strconv.ParseUint(text, 10, 63)
			return types.Snowflake44(n), err
		})
		wantFailure(t, err, "(GUID form)")
		if !errors.Is(err, strconv.ErrSyntax) {
			t.Errorf("the codec's own error is lost: %v", err)
		}
	})
	t.Run("wrong class", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.Suid, error) {
			id, err := types.ParseSuid(text)
			if err != nil {
				return 0, types.ErrSyntax
			}
			return id, nil
		})
		wantFailure(t, err, `"80000000000" (2^53): the error does not wrap "value out of range"`)
	})
	t.Run("panic", func(t *testing.T) {
		err := conformance.TestText(marshalText, func(text string) (types.Suid, error) { return types.MustParseSuid(text), nil })
		wantFailure(t, err, `"Suid:" (prefix alone): panic:`, `"1ä" (outside the alphabet): panic:`)
	})
}

func TestTextAllowsFlattenedErrors(t *testing.T) {
	pass(t, conformance.TestText(marshalText, func(text string) (types.Suid, error) {
		id, err := types.ParseSuid(text)
		if err != nil {
			return 0, errors.New(err.Error())
		}
		return id, nil
	}))
}

func TestRoundTripCatchesBrokenCarriers(t *testing.T) {
	wantFailure(t, conformance.TestRoundTrip(func(id types.Token) (types.Token, error) { return types.FromInt64[types.Token](int64(float64(id))) }),
		`Token: round trip of "Abcdefghijkl"`)
	wantFailure(t, conformance.TestRoundTrip(func(id types.Suid) (types.Suid, error) { return types.FromInt64[types.Suid](int64(int32(id))) }),
		`Suid: round trip of "400000000b": got "0"`)
	wantFailure(t, conformance.TestRoundTrip(func(id types.RONUUID) (types.RONUUID, error) { return id, nil }),
		"round trip of RONUUID(f47ac10b-58cc-4372-a567-0e02b2c3d479)")
	wantFailure(t, conformance.TestRoundTrip(func(id types.Snowflake44) (types.Snowflake44, error) { return id, nil }),
		"round trip of Snowflake44(-1)")
}

func TestJSONCatchesBrokenLibraries(t *testing.T) {
	t.Run("numbers read as floats", func(t *testing.T) {
		err := conformance.TestJSON(json.Marshal, func(data []byte, v any) error {
			var tree any
			if err := json.Unmarshal(data, &tree); err != nil {
				return err
			}
			data, _ = json.Marshal(tree)
			return json.Unmarshal(data, v)
		})
		wantFailure(t, err, `Snowflake44: reading the bare JSON value 9007199254740993: got "9007199254740992"`, "Token: reading the bare JSON value 1.0")
	})
	t.Run("digits written bare", func(t *testing.T) {
		digits := regexp.MustCompile(`"([0-9]+)"`)
		err := conformance.TestJSON(func(v any) ([]byte, error) {
			data, err := json.Marshal(v)
			return digits.ReplaceAll(data, []byte("$1")), err
		}, json.Unmarshal)
		wantFailure(t, err, "writing 524288 as JSON string: malformed result: 524288 is not a string", "writing 524288 as JSON map key: malformed result")
	})
	t.Run("case folding", func(t *testing.T) {
		err := conformance.TestJSON(json.Marshal, func(data []byte, v any) error { return json.Unmarshal(bytes.ToLower(data), v) })
		wantFailure(t, err, `ExtendedToken: reading JSON map key "Admin": got "admin"`)
	})
	t.Run("escapes left in", func(t *testing.T) {
		err := conformance.TestJSON(json.Marshal, func(data []byte, v any) error {
			return json.Unmarshal(bytes.ReplaceAll(data, []byte(`\u`), []byte(`\\u`)), v)
		})
		wantFailure(t, err, `Suid: reading "1b" in JSON escapes`)
	})
	t.Run("null read as zero", func(t *testing.T) {
		err := conformance.TestJSON(json.Marshal, func(data []byte, v any) error {
			return json.Unmarshal(bytes.ReplaceAll(data, []byte("null"), []byte(`"0"`)), v)
		})
		wantFailure(t, err, `Suid: reading JSON null over "1b": got "0"`)
	})
	t.Run("dropped errors", func(t *testing.T) {
		err := conformance.TestJSON(
			func(v any) ([]byte, error) { data, _ := json.Marshal(v); return data, nil },
			func(data []byte, v any) error { _ = json.Unmarshal(data, v); return nil })
		wantFailure(t, err, "writing Token(-1) as JSON string", `reading JSON string "admin"`, `reading JSON map key "admin"`, "Suid: reading the bare JSON value 123")
	})
}
