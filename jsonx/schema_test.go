package jsonx_test

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/testdb"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func TestSchemas(t *testing.T) {
	t.Run("Snowflake44", testSchema[types.Snowflake44])
	t.Run("Suid", testSchema[types.Suid])
	t.Run("Token", testSchema[types.Token])
	t.Run("ExtendedToken", testSchema[types.ExtendedToken])
	t.Run("RONUUID", testSchema[types.RONUUID])
}

// randomTexts returns the texts of valid IDs of every length.
func randomTexts[T types.ID]() []string {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	for len(texts) < 5000 {
		var id T
		data, _ := id.AppendBinary(nil)
		for at := 0; at < len(data); at += 8 {
			binary.BigEndian.PutUint64(data[at:], random.Uint64()>>random.IntN(64)<<random.IntN(12))
		}
		if any(&id).(encoding.BinaryUnmarshaler).UnmarshalBinary(data) == nil {
			texts = append(texts, id.String())
		}
	}
	return texts
}

func testSchema[T types.ID](t *testing.T) {
	schema, all := jsonx.SchemaOf[T](), loadVectors[T](t)
	fits := map[string]bool{}
	for _, text := range append(randomTexts[T](), schema.Examples...) {
		fits[text] = true
	}
	for _, v := range all.Valid {
		fits[v.Text] = true
	}
	for _, v := range all.Invalid {
		if v.Error == "syntax" {
			fits[v.Input] = false
		}
	}
	check(t, jsonx.Unmarshal([]byte(quote(schema.Examples[0])), new(T)))

	pattern := regexp.MustCompile(schema.Pattern)
	for text, want := range fits {
		length := utf8.RuneCountInString(text)
		if pattern.MatchString(text) != want || want && (length < schema.MinLength || length > schema.MaxLength) {
			t.Errorf("%q: want a fit to be %v", text, want)
		}
	}

	t.Run("ECMAScript", func(t *testing.T) {
		if _, err := exec.LookPath("node"); err != nil {
			testdb.Skip(t, "install Node.js to test the patterns in JavaScript")
		}
		input, err := jsonx.Marshal([]any{schema, fits})
		check(t, err)
		node := exec.CommandContext(t.Context(), "node", "-e", `
			const [schema, fits] = JSON.parse(require("fs").readFileSync(0, "utf8"));
			for (const pattern of [new RegExp(schema.pattern), new RegExp(schema.pattern, "u")])
				for (const [text, want] of Object.entries(fits)) require("assert").equal(pattern.test(text), want, text);`)
		node.Stdin = bytes.NewReader(input)
		if output, err := node.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, output)
		}
	})
}
