package ecosystem

import (
	"testing"

	"github.com/fxamacker/cbor/v2"
	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/idmint/idmint/types"
)

var (
	cborCodec = codec{"CBOR", cbor.Marshal, cbor.Unmarshal}
	bsonCodec = codec{"BSON", bson.Marshal, bson.Unmarshal}
)

// sender returns a reader that writes a peer's value with c, and reads it as an ID.
func (kind[T]) sender(c codec, value func(text string) any) reader[T] {
	return func(text string) ([]T, error) {
		var h holder[T]
		err := c.unmarshal(must(c.marshal(map[string]any{"slice": []any{value(text)}})), &h)
		return h.ids(), err
	}
}

func sendText(text string) any { return text }

func sendMaskedInteger(string) any { return maskedInteger }

func TestCBOR(t *testing.T) { eachKind(t, anyKind.testCBOR) }

func (k kind[T]) testCBOR(t *testing.T) {
	for shape := range holders(0) {
		k.roundTrips(t, cborCodec, shape, k.ids())
		k.refusesToWriteInvalid(t, cborCodec, shape)
	}
	k.neverMisreads(t, "a text string", texts, k.sender(cborCodec, sendText))
	if k.isString() {
		k.readsExactly(t, "a text string", texts, k.sender(cborCodec, sendText))
		refuses(t, "an integer", k.sender(cborCodec, sendMaskedInteger), maskedDigits)
	}
}

func TestBSON(t *testing.T) { eachKind(t, anyKind.testBSON) }

func (k kind[T]) testBSON(t *testing.T) {
	for shape := range holders(0) {
		k.roundTrips(t, bsonCodec, shape, k.ids())
	}
	k.neverMisreads(t, "a string", texts, k.sender(bsonCodec, sendText))
	if k.isString() {
		k.readsExactly(t, "a string", texts, k.sender(bsonCodec, sendText))
		refuses(t, "an integer", k.sender(bsonCodec, sendMaskedInteger), maskedDigits)
	}
}

// Both set an integer directly, so it is Value that refuses an invalid one.
func TestCBORAndBSONReadTheStoredInteger(t *testing.T) {
	var k kind[types.Suid]
	for _, c := range []codec{cborCodec, bsonCodec} {
		misreads(t, k.sender(c, func(string) any { return 1091 }), "1091", types.MustParseSuid("123"))
		_, err := throughDatabase(must(k.sender(c, func(string) any { return -1 })("-1"))[0])
		wantRefusal(t, c.name, err)
	}
}
