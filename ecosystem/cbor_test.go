package ecosystem

import (
	"testing"

	"github.com/fxamacker/cbor/v2"
)

var cborCodec = codec{"CBOR", cbor.Marshal, cbor.Unmarshal}

func TestCBOR(t *testing.T) { eachKind(t, anyKind.testCBOR) }

func (k kind[T]) testCBOR(t *testing.T) {
	for shape := range holders(0) {
		k.roundTrips(t, cborCodec, shape, k.ids())
		k.refusesToWriteInvalid(t, cborCodec, shape)
	}
	read := func(sent any) ([]T, error) {
		var h holder[T]
		err := cbor.Unmarshal(must(cbor.Marshal(map[string]any{"slice": []any{sent}})), &h)
		return h.ids(), err
	}
	k.neverMisreads(t, "a text string", texts, func(text string) ([]T, error) { return read(text) })
	if k.isString() {
		refuses(t, "an integer", func(string) ([]T, error) { return read(maskedInteger) }, maskedDigits)
	}
}
