package conformance_test

import (
	"bytes"
	"database/sql"
	"encoding"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/uuid"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// These tests check the columns that the kit does not use: the fields of each ID.

type row struct {
	Int                         int64         `json:",string"`
	Block                       int64         `json:",string"`
	Value, Origin               types.RONWord `json:",string"`
	Random, ID, Shard           int
	Sequence                    *int
	Variety                     types.RONVariety
	IsBlock                     bool
	Time                        time.Time
	UUID                        uuid.UUID
	Text, Raw, Base32, Input    string
	Version, Error, Why, Source string
}

type sections struct{ Valid, Raw, Accepted, Invalid, InvalidIntegers, Times, NoTime []row }

// read fails on a section or column that no test knows.
func read(t *testing.T, name string) (file sections) {
	t.Helper()
	data, err := fs.ReadFile(conformance.Vectors(), name)
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil || len(file.Valid) == 0 || len(file.Invalid) == 0 {
		t.Fatalf("%s has %d valid and %d invalid rows: %v", name, len(file.Valid), len(file.Invalid), err)
	}
	return file
}

func same[V comparable](t *testing.T, row row, field string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%d %q: %s is %v, want %v", row.Int, row.Text, field, got, want)
	}
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func TestVectorsIsAFileSystem(t *testing.T) {
	pass(t, fstest.TestFS(conformance.Vectors(), "snowflake44.json", "token.json", "extended_token.json", "suid.json", "ronuuid.json"))
}

func checkIntegers[T types.AnyIntegerID](t *testing.T, file sections, fromInt64 func(int64) (T, error)) {
	t.Helper()
	for _, row := range file.Valid {
		id := must(fromInt64(row.Int))
		same(t, row, "Value", must(id.Value()).(int64), row.Int)
		same(t, row, "binary", [8]byte(must(id.MarshalBinary())), [8]byte(binary.BigEndian.AppendUint64(nil, uint64(row.Int))))
	}
	for _, row := range file.InvalidIntegers {
		id := T(row.Int)
		_, err := fromInt64(row.Int)
		for name, err := range map[string]error{
			"FromInt64":       err,
			"Scan":            any(&id).(sql.Scanner).Scan(row.Int),
			"Scan of digits":  any(&id).(sql.Scanner).Scan(strconv.AppendInt(nil, row.Int, 10)),
			"UnmarshalBinary": any(&id).(encoding.BinaryUnmarshaler).UnmarshalBinary(binary.BigEndian.AppendUint64(nil, uint64(row.Int))),
		} {
			same(t, row, name+" fails with ErrRange", errors.Is(err, types.ErrRange), true)
		}
	}
}

func TestSnowflake44Fields(t *testing.T) {
	file := read(t, "snowflake44.json")
	checkIntegers(t, file, types.FromInt64[types.Snowflake44])
	for _, row := range file.Valid {
		id := types.Snowflake44(row.Int)
		same(t, row, "Time", id.Time(), row.Time)
		same(t, row, "Random", id.Random(), row.Random)
		same(t, row, "UUID", id.UUID(), row.UUID)
		same(t, row, "FromUUID", must(types.Snowflake44FromUUID(row.UUID)), id)
		same(t, row, "the parsed GUID", must(types.ParseSnowflake44(row.UUID.String())), id)
		same(t, row, "Min", must(types.MinSnowflake44(row.Time)), id-types.Snowflake44(row.Random))
	}
}

func TestTokenFields(t *testing.T) {
	file := read(t, "token.json")
	checkIntegers(t, file, types.FromInt64[types.Token])
	valid := map[int64]bool{}
	for _, row := range file.Valid {
		valid[row.Int] = true
		same(t, row, "Raw", types.Token(row.Int).Raw(), row.Raw)
		same(t, row, "the parsed raw form", must(types.ParseRawToken(row.Raw)), types.Token(row.Int))
	}
	for _, row := range file.Raw {
		id := must(types.ParseRawToken(row.Input))
		same(t, row, "the parsed raw form", id, types.Token(row.Int))
		same(t, row, "Raw", id.Raw(), row.Raw)
		same(t, row, "among the valid rows, which go through every format", valid[row.Int], true)
	}
}

func TestExtendedTokenFields(t *testing.T) {
	file := read(t, "extended_token.json")
	checkIntegers(t, file, types.FromInt64[types.ExtendedToken])
	for _, row := range file.Valid {
		same(t, row, "Raw", types.ExtendedToken(row.Int).Raw(), row.Raw)
		same(t, row, "the parsed raw form", must(types.ParseRawExtendedToken(row.Raw)), types.ExtendedToken(row.Int))
	}
}

func TestSuidFields(t *testing.T) {
	file := read(t, "suid.json")
	checkIntegers(t, file, types.FromInt64[types.Suid])
	for _, row := range file.Valid {
		id := types.Suid(row.Int)
		same(t, row, "Base32", id.Base32(), row.Base32)
		same(t, row, "Block", id.Block(), row.Block)
		same(t, row, "ID", id.ID(), row.ID)
		same(t, row, "Shard", id.Shard(), row.Shard)
		same(t, row, "IsBlock", id.IsBlock(), row.IsBlock)
		same(t, row, "FromParts", must(types.SuidFromParts(row.Block, row.ID, row.Shard)), id)
		same(t, row, "the parsed base 32", must(types.ParseSuid(row.Base32)), id)
	}
}

func TestRONUUIDFields(t *testing.T) {
	file := read(t, "ronuuid.json")
	versions := map[string]types.RONVersion{"$": types.RONName, "%": types.RONNumber, "+": types.RONEvent, "-": types.RONDerived}
	for _, row := range file.Valid {
		id := must(types.RONUUIDFromUUID(row.UUID))
		same(t, row, "Variety", id.Variety(), row.Variety)
		same(t, row, "Version", id.Version(), versions[row.Version])
		same(t, row, "ValueWord", id.ValueWord(), row.Value)
		same(t, row, "OriginWord", id.OriginWord(), row.Origin)
		same(t, row, "UUID", id.UUID(), row.UUID)
		same(t, row, "Value", must(id.Value()).(string), row.UUID.String())
		same(t, row, "binary", uuid.UUID(must(id.MarshalBinary())), row.UUID)
		same(t, row, "FromParts", must(types.RONUUIDFromParts(row.Variety, row.Value, versions[row.Version], row.Origin)), id)
	}
	for _, row := range file.Times {
		id, sequence := types.MustParseRONUUID(row.Text), 0
		same(t, row, "Time", must(id.Time()).Truncate(time.Millisecond), row.Time)
		if row.Sequence != nil {
			sequence = *row.Sequence
			same(t, row, "Sequence", must(id.Sequence()), sequence)
		}
		same(t, row, "FromTime", must(types.RONUUIDFromTime(id.Variety(), must(id.Time()), sequence, id.OriginWord())), id)
	}
	for _, row := range file.NoTime {
		_, err := types.MustParseRONUUID(row.Text).Time()
		same(t, row, "Time fails with ErrRange", errors.Is(err, types.ErrRange), true)
	}
}

type (
	shortest struct{ testids.User }
	longest  struct{ testids.User }
)

func (shortest) IDPrefix() string { return "a" }
func (longest) IDPrefix() string  { return "abcdefghijklmnop" }

type maskedRow struct {
	Int                         int64 `json:",string"`
	Prefix, Text, Binary, Input string
}

func checkMasked[E types.MaskedEntity](t *testing.T, vector maskedRow) {
	t.Helper()
	id, where := must(types.FromInt64[types.Masked[E]](vector.Int)), row{Int: vector.Int, Text: vector.Text + vector.Input}
	if vector.Text == "" {
		_, err := types.Parse[types.Masked[E]](vector.Input)
		same(t, where, "the error is ErrSyntax", errors.Is(err, types.ErrSyntax), true)
		return
	}
	var fromBinary types.Masked[E]
	pass(t, fromBinary.UnmarshalBinary(must(hex.DecodeString(vector.Binary))))
	same(t, where, "the parsed binary", fromBinary, id)
	if id.IsZero() {
		_, err := types.Parse[types.Masked[E]](vector.Text)
		same(t, where, "a request's error is ErrRange", errors.Is(err, types.ErrRange), true)
		same(t, where, "a document's ID", must(unmarshalText[types.Masked[E]](vector.Text)), id)
		return
	}
	same(t, where, "the text", id.String(), vector.Text)
	same(t, where, "the parsed text", types.MustParse[types.Masked[E]](vector.Text), id)
	same(t, where, "binary", hex.EncodeToString(must(id.MarshalBinary())), vector.Binary)
}

func TestMaskedVectors(t *testing.T) {
	var file struct{ Valid, Unset, Invalid []maskedRow }
	pass(t, json.Unmarshal(must(fs.ReadFile(conformance.Vectors(), "masked.json")), &file))
	same(t, row{}, "the number of rows", len(file.Valid)+len(file.Unset)+len(file.Invalid), 27)
	checks := map[string]func(*testing.T, maskedRow){
		"usr": checkMasked[testids.User], "ord": checkMasked[testids.Order], "a": checkMasked[shortest], "abcdefghijklmnop": checkMasked[longest],
	}
	for _, vector := range slices.Concat(file.Valid, file.Unset, file.Invalid) {
		checks[vector.Prefix](t, vector)
	}
}

type ownMask struct{ testids.User }

var anotherMask = must(types.NewMask([]byte(testids.SecondSecret)))

func (ownMask) IDMask() *types.Mask { return anotherMask }

func checkOwnType[T types.AnyID](t *testing.T) {
	t.Helper()
	format := func(id T) (string, error) {
		text, err := id.MarshalText()
		return string(text), err
	}
	pass(t, conformance.TestText(format, types.Parse[T]))
	lenient := func(text string) (T, error) {
		id, _ := types.Parse[T](text)
		return id, nil
	}
	if conformance.TestText(format, lenient) == nil {
		t.Errorf("the kit passed a parser of %T that refuses nothing", *new(T))
	}
}

func TestTheKitTakesAUsersOwnTypes(t *testing.T) {
	checkOwnType[types.Snowflake44Of[longest]](t)
	checkOwnType[types.SuidOf[shortest]](t)
	checkOwnType[types.RONUUIDOf[testids.Team]](t)
	checkOwnType[types.Masked[ownMask]](t)
	checkOwnType[testids.Status](t)
	checkOwnType[testids.SubjectID](t)
	err := conformance.TestRoundTrip(func(id testids.NoMaskID) (testids.NoMaskID, error) { return id, nil })
	if err == nil || !strings.Contains(err.Error(), "NoMask has no mask") {
		t.Errorf("a type with no mask gave %v", err)
	}
}
