package types

import (
	"crypto/rand"
	"encoding/binary"
)

// systemRandom asks the operating system. math/rand keeps its state in the
// process, so two copies of one process would draw the same numbers.
func systemRandom() uint64 {
	var b [8]byte
	rand.Read(b[:])
	return binary.LittleEndian.Uint64(b[:])
}
