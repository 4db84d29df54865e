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
	"math"
	"slices"
	"sync"
	"time"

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

// period is the stored integers from first to last.
type period struct {
	first, last int64
	secret      []byte
}

// Secrets derives the keys of each prefix once. It is safe for concurrent use.
type Secrets struct {
	periods []period // the newest first, and then those of the fallbacks
	derived sync.Map // from a prefix to its Keys
}

// New checks and copies the secrets. Its errors show none of them.
func New(secret []byte, rotations []Rotation) (*Secrets, error) {
	if err := checkSecret(secret); err != nil {
		return nil, fmt.Errorf("the secret %w", err)
	}
	periods := []period{{0, math.MaxInt64, slices.Clone(secret)}}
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
		case i > 0 && first <= periods[i].first:
			return nil, fmt.Errorf("rotation %d must be from a later millisecond than rotation %d", i+1, i)
		}
		periods[i].last = first - 1
		periods = append(periods, period{first, math.MaxInt64, slices.Clone(rotation.Secret)})
	}
	slices.Reverse(periods)
	return &Secrets{periods: periods}, nil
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

// WithFallback returns secrets that write as s does, and also read what old writes.
func (s *Secrets) WithFallback(old *Secrets) *Secrets {
	return &Secrets{periods: slices.Concat(s.periods, old.periods)}
}

// Keys returns the keys of one prefix.
func (s *Secrets) Keys(prefix string) (Keys, error) {
	if keys, ok := s.derived.Load(prefix); ok {
		return keys.(Keys), nil
	}
	var keys Keys
	for _, p := range s.periods {
		const aes256KeyLen = 32
		derived, err := hkdf.Key(sha256.New, p.secret, nil, "idmint/mask/v1\x00"+prefix, aes256KeyLen)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(derived)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key{p.first, p.last, block})
	}
	s.derived.Store(prefix, keys)
	return keys, nil
}

// Keys holds one prefix's key for each period.
type Keys []key

type key struct {
	first, last int64
	block       cipher.Block
}

// writer returns the index of the key that seals an integer. It is never a
// fallback's, since the periods before those cover every integer.
func (k Keys) writer(stored int64) int {
	i := 0
	for stored < k[i].first {
		i++
	}
	return i
}

// AppendBinary appends the 16 bytes for a stored integer, which must not be negative.
func (k Keys) AppendBinary(b []byte, stored int64) []byte {
	b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, 0), uint64(stored))
	block := b[len(b)-len(Sealed{}):]
	k[k.writer(stored)].block.Encrypt(block, block)
	return b
}

// Open is the inverse of [Keys.AppendBinary].
func (k Keys) Open(sealed Sealed) (int64, error) {
	stored, _, err := k.open(new(Sealed), binary.BigEndian.Uint64(sealed[:8]), binary.BigEndian.Uint64(sealed[8:]))
	return stored, err
}

// open decrypts in scratch, because a block that is passed to a cipher escapes to the heap.
func (k Keys) open(scratch *Sealed, high, low uint64) (stored int64, isFallback bool, err error) {
	for i, key := range k {
		binary.BigEndian.PutUint64(scratch[:8], high)
		binary.BigEndian.PutUint64(scratch[8:], low)
		key.block.Decrypt(scratch[:], scratch[:])
		stored = int64(binary.BigEndian.Uint64(scratch[8:]))
		if binary.BigEndian.Uint64(scratch[:8]) == 0 && key.first <= stored && stored <= key.last {
			return stored, i != k.writer(stored), nil
		}
	}
	return 0, false, ErrNotIssued
}
