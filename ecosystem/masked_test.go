package ecosystem

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/go-playground/form/v4"
	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

const (
	maskedInteger = 2100917226765523696
	maskedDigits  = "2100917226765523696"
)

var maskedID = must(types.FromInt64[testids.OrderID](maskedInteger))

func TestNoDocumentShowsAMaskedInteger(t *testing.T) {
	stored, storedInBSON := binary.BigEndian.AppendUint64(nil, maskedInteger), binary.LittleEndian.AppendUint64(nil, maskedInteger)
	for _, c := range []codec{yamlV3, goccyYAML, burntSushiTOML, pelletierTOML, gobCodec, msgpackCodec, cborCodec, bsonCodec} {
		for shape, h := range holders(maskedID) {
			data, err := c.marshal(h)
			if err != nil {
				data = []byte(err.Error())
			}
			if bytes.Contains(data, []byte(maskedDigits)) || bytes.Contains(data, stored) || bytes.Contains(data, storedInBSON) {
				t.Errorf("%s wrote a %s as %q", c.name, shape, data)
			}
		}
	}
}

func TestNoDocumentGivesAMaskedInteger(t *testing.T) {
	var k kind[testids.OrderID]
	for _, format := range []struct {
		documents map[string]string
		codecs    []codec
	}{
		{yamlDocuments, []codec{yamlV3, goccyYAML, viperCodec("yaml")}},
		{tomlDocuments, []codec{burntSushiTOML, pelletierTOML, viperCodec("toml")}},
		{jsonDocuments, []codec{viperCodec("json")}},
	} {
		for _, c := range format.codecs {
			for shape, document := range format.documents {
				if shape == "key" && c.name == burntSushiTOML.name {
					continue // it panics on a string key that has methods
				}
				for _, quote := range []func(string) string{bare, strconv.Quote} {
					k.neverMisreads(t, c.name+" "+shape, []string{maskedDigits}, k.decoder(c, document, quote))
				}
			}
		}
	}
	if _, err := k.decoder(viperCodec("yaml"), yamlDocuments["field"], bare)(maskedDigits); strings.Contains(err.Error(), maskedDigits) {
		t.Errorf("the error shows the integer: %v", err)
	}
}

// gin's Bind lets the client choose the format.
func TestNoBodyGivesGinAMaskedInteger(t *testing.T) {
	var k kind[testids.OrderID]
	s := k.ginService(newGin())
	for contentType, c := range map[string]codec{
		"application/json": {marshal: json.Marshal}, "application/yaml": yamlV3, "application/toml": pelletierTOML,
		"application/bson": bsonCodec, "application/x-msgpack": msgpackCodec,
	} {
		send := func(value any) reader[testids.OrderID] {
			return s.post("/body", contentType, "%s", func(string) string { return string(must(c.marshal(map[string]any{"pointer": value}))) })
		}
		for _, integer := range []any{maskedInteger, 123, maskedDigits, "ord_" + maskedDigits} {
			k.neverMisreads(t, contentType, []string{maskedDigits}, send(integer))
		}
		k.readsExactly(t, contentType, []string{maskedID.String()}, send(maskedID))
	}
}

// These libraries set a string directly, so it is the query that refuses a bad one.
func TestABadMaskedIDNeverReachesAQuery(t *testing.T) {
	type ticket struct {
		N     int
		Order *testids.OrderID
	}
	var k kind[testids.OrderID]
	readers := map[string]reader[testids.OrderID]{
		"form": k.formReader(form.NewDecoder().Decode, "Field"),
		"BSON": k.sender(bsonCodec, sendText),
		"CBOR": k.sender(cborCodec, sendText),
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := database.GORM(t, gorm.Config{})
		check(t, db.AutoMigrate(&ticket{}))
		check(t, db.Create([]ticket{{1, &maskedID}, {2, nil}}).Error)
		for name, read := range readers {
			for _, text := range []string{maskedDigits, "ord_" + maskedDigits, "ord_" + strings.Repeat("0", 26), "1 OR 1=1"} {
				ids, err := read(text)
				if err != nil {
					continue
				}
				for _, condition := range []any{map[string]any{"order": ids[0]}, map[string]any{"order": ids}, &ticket{Order: &ids[0]}} {
					wantRefusal(t, name, db.Where(condition).Delete(&ticket{}).Error)
				}
				wantRefusal(t, name, db.Create(&ticket{3, &ids[0]}).Error)
			}
			var found ticket
			if err := db.Where(&ticket{Order: &must(read(maskedID.String()))[0]}).Take(&found).Error; err != nil || found.N != 1 {
				t.Errorf("%s: a good ID found %v, %v", name, found, err)
			}
		}
		var left int64
		if err := db.Model(&ticket{}).Count(&left).Error; err != nil || left != 2 {
			t.Errorf("%d of 2 rows are left: %v", left, err)
		}
	})
}

func TestPrintingShowsNoMaskedInteger(t *testing.T) {
	type report struct{ id testids.OrderID }
	for _, verb := range []string{"%v", "%+v", "%#v", "%d", "%s"} {
		if got := fmt.Sprintf(verb, report{maskedID}); strings.Contains(got, maskedDigits) || !strings.Contains(got, maskedID.String()) {
			t.Errorf("%s printed %s", verb, got)
		}
	}
}

// A document that holds the stored integer is read into an int64, converted, and written again.
func TestConvertingDocumentsThatHoldTheInteger(t *testing.T) {
	for _, c := range []codec{bsonCodec, cborCodec, pelletierTOML} {
		for stored, want := range map[int64]testids.OrderID{maskedInteger: "ord_0cp06jtd172c94wvn9jmvzvd8s", 0: ""} {
			document := must(c.marshal(field[int64]{stored}))
			var current field[testids.OrderID]
			if err := c.unmarshal(document, &current); err == nil && current.ID != "" {
				t.Errorf("%s read %d as %v", c.name, stored, current.ID)
			}

			var old field[int64]
			check(t, c.unmarshal(document, &old))
			id, err := types.FromInt64[testids.OrderID](old.ID)
			check(t, err)
			document = must(c.marshal(field[testids.OrderID]{id}))

			if err := c.unmarshal(document, &current); err != nil || current.ID != want {
				t.Errorf("%s read the converted document as %v, %v", c.name, current.ID, err)
			}
			if err := c.unmarshal(document, &old); err == nil {
				t.Errorf("%s would convert %v a second time, from %d", c.name, want, old.ID)
			}
		}
	}
}
