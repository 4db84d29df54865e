package jsonx_test

import (
	"bytes"
	"database/sql"
	"encoding"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestSchemas(t *testing.T) {
	t.Run("Snowflake44", testSchema[types.Snowflake44])
	t.Run("Suid", testSchema[types.Suid])
	t.Run("Token", testSchema[types.Token])
	t.Run("ExtendedToken", testSchema[types.ExtendedToken])
	t.Run("RONUUID", testSchema[types.RONUUID])

	t.Run("typed Snowflake44", testTypedSchema[testids.UserID, types.Snowflake44])
	t.Run("typed Suid", testTypedSchema[testids.LinkID, types.Suid])
	t.Run("typed RONUUID", testTypedSchema[testids.EventID, types.RONUUID])
	t.Run("prefix of two words", testTypedSchema[types.SuidOf[schedule], types.Suid])
	t.Run("masked", testTypedSchema[testids.OrderID, types.Snowflake44])
	t.Run("enum", func(t *testing.T) {
		testFits[testids.Status](t, map[string]bool{"Open": true, "InReview": true, "Closed": true, "Opened": false, "": false})
	})
}

func testTypedSchema[T, Plain types.AnyID](t *testing.T) {
	fits := map[string]bool{"": false, idtype.For[T]().Prefix + "_0": false}
	for _, id := range randomIDs[Plain]() {
		fits[id.String()] = false
		fits[typed[T](t, id).String()] = !id.IsZero()
	}
	testFits[T](t, fits)
}

// typed returns the ID of type T that is stored as plain is.
func typed[T, Plain types.AnyID](t *testing.T, plain Plain) (id T) {
	t.Helper()
	stored, err := plain.Value()
	check(t, errors.Join(err, any(&id).(sql.Scanner).Scan(stored)))
	return id
}

type schedule struct{}

func (schedule) IDPrefix() string { return "sub_sched" }

func TestSchemaOfOneOfIsTheUnionOfItsMembers(t *testing.T) {
	fits := map[string]bool{"": false, "usr_0": false, "team_7": false, "ord_7": false, "usr_1z4": false, "usr_7lnk_7": false, "xlnk_7": false}
	for _, id := range randomIDs[types.Suid]()[:500] {
		fits[typed[testids.LinkID](t, id).String()] = !id.IsZero()
		fits[typed[testids.UserID](t, id).String()] = !id.IsZero()
		fits[typed[testids.OrderID](t, id).String()] = !id.IsZero()
	}
	for _, id := range randomIDs[types.RONUUID]()[:500] {
		fits[typed[testids.EventID](t, id).String()] = !id.IsZero()
	}
	testFits[testids.SubjectID](t, fits)
}

// randomIDs returns valid IDs with texts of every length.
func randomIDs[T types.AnyID]() []T {
	random := rand.New(rand.NewPCG(1, 2))
	var ids []T
	for len(ids) < 5000 {
		var id T
		data, _ := id.AppendBinary(nil)
		for at := 0; at < len(data); at += 8 {
			binary.BigEndian.PutUint64(data[at:], random.Uint64()>>random.IntN(64)<<random.IntN(12))
		}
		if any(&id).(encoding.BinaryUnmarshaler).UnmarshalBinary(data) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func testSchema[T types.AnyID](t *testing.T) {
	all, fits := loadVectors[T](t), map[string]bool{}
	for _, id := range randomIDs[T]() {
		fits[id.String()] = true
	}
	for _, v := range all.Valid {
		fits[v.Text] = true
	}
	for _, v := range all.Invalid {
		if v.Error == "syntax" {
			fits[v.Input] = false
		}
	}
	check(t, jsonx.Unmarshal([]byte(quote(jsonx.SchemaOf[T]().Examples[0])), new(T)))
	testFits[T](t, fits)
}

// testFits checks which texts match the schema, in Go and in JavaScript.
func testFits[T types.AnyID](t *testing.T, fits map[string]bool) {
	schema := jsonx.SchemaOf[T]()
	fits[schema.Examples[0]] = true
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
