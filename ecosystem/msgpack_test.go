package ecosystem

import (
	"bytes"
	"slices"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

var msgpackCodec = codec{"msgpack", msgpack.Marshal, msgpack.Unmarshal}

func TestMsgpack(t *testing.T) { eachKind(t, anyKind.testMsgpack) }

func (k kind[T]) testMsgpack(t *testing.T) {
	for shape := range holders(0) {
		k.roundTrips(t, msgpackCodec, shape, k.ids())
		k.refusesToWriteInvalid(t, msgpackCodec, shape)
	}
	read := func(sent any) ([]T, error) {
		var h holder[T]
		err := msgpack.Unmarshal(must(msgpack.Marshal(map[string]any{"Slice": []any{sent}})), &h)
		return h.ids(), err
	}
	k.readsExactly(t, "str", k.storedTexts(), func(text string) ([]T, error) { return read(text) })

	for _, id := range k.ids() {
		binary := must(id.MarshalBinary())
		if got := must(msgpack.Marshal(id)); !bytes.Equal(got, append([]byte{0xc4, byte(len(binary))}, binary...)) {
			t.Errorf("%v was written as %x, and not as a bin of its binary form", id, got)
		}
		// A library that follows MessagePack's first specification has no bin.
		if got, err := read(string(binary)); err != nil || !slices.Equal(got, []T{id}) {
			t.Errorf("the binary form of %v in a str was read as %v, %v", id, got, err)
		}
	}
	for _, sent := range []any{123, must(k.ids()[1].Value()), 1.5, true, []int{1}} {
		if _, isText := sent.(string); !isText {
			refuses(t, "msgpack", func(string) ([]T, error) { return read(sent) }, "a number")
		}
	}
	if got, err := read(nil); err != nil || !slices.Equal(got, make([]T, 1)) {
		t.Errorf("nil was read as %v, %v", got, err)
	}
}
