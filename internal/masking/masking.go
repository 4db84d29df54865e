// Package masking turns a stored Snowflake44 into the 16 bytes that stand for it
// in public, and back:
//
//	key    = HKDF-SHA256(secret, no salt, info = "idmint/mask/v1" 0x00 prefix)
//	sealed = AES-256(key, 8 zero bytes, then the integer, big-endian)
//
// The zero bytes are the check: made-up input passes 1 time in 2^65 for each secret.
package masking

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/layout"
)

// MinSecretLen is the fewest bytes that a secret may have.
const MinSecretLen = 32

// Sealed is the binary form of a masked ID.
type Sealed [aes.BlockSize]byte

// Rotation is the secret for the IDs made at From or later.
type Rotation struct {
	From   time.Time
	Secret []byte
}

// period is the IDs from first up to the next period's first.
type period struct {
	first  int64
	secret []byte
}

// Secrets derives the keys of each prefix once. It is safe for concurrent use.
type Secrets struct {
	periods []period

	deriving sync.Mutex
	derived  atomic.Pointer[[]prefixKeys] // replaced, never changed, so that readers need no lock
}

// A program has few prefixes, and comparing them costs less than hashing one.
type prefixKeys struct {
	prefix string
	keys   Keys
}

// New checks and copies the secrets. Its errors show none of them.
func New(secret []byte, rotations []Rotation) (*Secrets, error) {
	if err := checkSecret(secret); err != nil {
		return nil, fmt.Errorf("the secret %w", err)
	}
	s := &Secrets{periods: []period{{0, slices.Clone(secret)}}}
	epoch := time.UnixMilli(layout.SnowflakeEpochMilli)
	end := time.UnixMilli(layout.SnowflakeEpochMilli + layout.SnowflakeMaxMillis + 1)
	for i, rotation := range rotations {
		first := (rotation.From.UnixMilli() - layout.SnowflakeEpochMilli) << layout.SnowflakeLowBits
		switch err := checkSecret(rotation.Secret); {
		case err != nil:
			return nil, fmt.Errorf("the secret of rotation %d %w", i+1, err)
		case rotation.From.Before(epoch) || !rotation.From.Before(end):
			// A From that was left unset would otherwise change every published ID.
			return nil, fmt.Errorf("rotation %d is from the year %d, and IDs have times from 1900 to 2457", i+1, rotation.From.Year())
		case i > 0 && first <= s.periods[i].first:
			return nil, fmt.Errorf("rotation %d must be from a later millisecond than rotation %d", i+1, i)
		}
		s.periods = append(s.periods, period{first, slices.Clone(rotation.Secret)})
	}
	s.derived.Store(new([]prefixKeys))
	return s, nil
}

// checkSecret refuses text with a file's last line break. The same secret from a
// variable would have none, and would give every ID another text.
func checkSecret(secret []byte) error {
	line := bytes.TrimRight(secret, "\r\n")
	switch {
	case len(secret) < MinSecretLen:
		return fmt.Errorf("has %d bytes, and needs at least %d", len(secret), MinSecretLen)
	case len(line) < len(secret) && !slices.ContainsFunc(line, func(c byte) bool { return c < ' ' || c > '~' }):
		return errors.New("ends in a line break: remove that with bytes.TrimSpace")
	}
	return nil
}

// Keys returns the keys of one prefix, or an error if it is not a valid one.
func (s *Secrets) Keys(prefix string) (Keys, error) {
	if keys := s.find(prefix); keys != nil {
		return keys, nil
	}
	return s.derive(prefix)
}

func (s *Secrets) find(prefix string) Keys {
	derived := *s.derived.Load()
	for i := range derived {
		if derived[i].prefix == prefix {
			return derived[i].keys
		}
	}
	return nil
}

func (s *Secrets) derive(prefix string) (Keys, error) {
	if !idtype.IsPrefix(prefix) {
		return nil, fmt.Errorf("%q is not a prefix", prefix)
	}
	s.deriving.Lock()
	defer s.deriving.Unlock()
	keys := s.find(prefix)
	if keys != nil {
		return keys, nil // another goroutine derived them meanwhile
	}
	for _, p := range s.periods {
		block, err := deriveCipher(p.secret, prefix)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key{p.first, block})
	}
	derived := append(slices.Clone(*s.derived.Load()), prefixKeys{prefix, keys})
	s.derived.Store(&derived)
	return keys, nil
}

func deriveCipher(secret []byte, prefix string) (cipher.Block, error) {
	const aes256KeyLen = 32
	derived, err := hkdf.Key(sha256.New, secret, nil, "idmint/mask/v1\x00"+prefix, aes256KeyLen)
	if err != nil {
		return nil, err
	}
	return aes.NewCipher(derived)
}

// Keys holds one prefix's key for each period, oldest first.
type Keys []key

type key struct {
	first int64
	block cipher.Block
}

// AppendBinary appends the 16 bytes for a stored integer, which must not be negative.
func (k Keys) AppendBinary(b []byte, stored int64) []byte {
	b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, 0), uint64(stored))
	block := b[len(b)-len(Sealed{}):]
	k[k.periodOf(stored)].block.Encrypt(block, block)
	return b
}

// A block passed to a cipher escapes to the heap, so blocks are reused.
var blocks = sync.Pool{New: func() any { return new(Sealed) }}

// Open is the inverse of [Keys.AppendBinary], and refuses all that it would not write.
func (k Keys) Open(sealed Sealed) (stored int64, ok bool) {
	block := blocks.Get().(*Sealed)
	defer blocks.Put(block)
	for i, key := range slices.Backward(k) {
		*block = sealed
		key.block.Decrypt(block[:], block[:])
		stored = int64(binary.BigEndian.Uint64(block[8:]))
		if binary.BigEndian.Uint64(block[:8]) == 0 && stored >= 0 && k.periodOf(stored) == i {
			return stored, true
		}
	}
	return 0, false
}

func (k Keys) periodOf(stored int64) int {
	i := len(k) - 1
	for i > 0 && stored < k[i].first {
		i--
	}
	return i
}
