package types

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/idmint/idmint/internal/masking"
)

// MaskedEntity is what a [Masked] ID names. Its prefix may not be empty.
//
// IDMask is called on the zero value for each ID that is parsed, loaded or stored, so it
// should return a mask that was made once. Entities can share a mask: each
// prefix gets keys of its own.
type MaskedEntity interface {
	Entity
	IDMask() *Mask
}

// Mask holds the secrets of [Masked] IDs. It is safe for concurrent use, and
// printing it shows no secret. Make one with [NewMask].
type Mask struct {
	// A function, because fmt and loggers can print any other unexported field.
	secrets func() *masking.Secrets
}

// Rotation is the secret for the IDs whose own time is From or later. Deploy it
// everywhere before From: it then changes no existing ID. An auto-increment key holds
// no time, so only [Mask.WithFallback] changes its secret.
type Rotation struct {
	From   time.Time
	Secret []byte
}

// NewMask returns a mask. Each secret has at least 32 bytes, which are used as
// they are; "idmint new secret" prints one. Text that ends in a line break is
// refused. Rotations are in the order of From.
//
// Whoever loses a secret loses every link that was published with it, and every
// masked text that a JSON column holds.
func NewMask(secret []byte, rotations ...Rotation) (*Mask, error) {
	var converted []masking.Rotation
	for _, rotation := range rotations {
		converted = append(converted, masking.Rotation(rotation))
	}
	secrets, err := masking.New(secret, converted)
	if err != nil {
		return nil, fmt.Errorf("types: NewMask: %w", err)
	}
	return maskOf(secrets), nil
}

func maskOf(secrets *masking.Secrets) *Mask {
	return &Mask{func() *masking.Secrets { return secrets }}
}

// WithFallback returns a mask that writes m's texts and also reads old's, to change the
// secret of every ID, as after a leak. An old text parses to the ID's text under m.
// If either mask is nil, the result is m.
func (m *Mask) WithFallback(old *Mask) *Mask {
	if !m.hasSecrets() || !old.hasSecrets() {
		return m
	}
	return maskOf(m.secrets().WithFallback(old.secrets()))
}

func (m *Mask) hasSecrets() bool { return m != nil && m.secrets != nil }

// keyFinder returns a function that gives the keys of E's present mask, which a program
// may set after it has first used the type.
func keyFinder[E MaskedEntity]() func() (masking.Keys, error) {
	prefix, err := prefixOf[E]()
	if err == nil && prefix == "" {
		err = fmt.Errorf("types: the IDPrefix of %v is empty, and a masked ID needs one", reflect.TypeFor[E]())
	}
	if err != nil {
		return func() (masking.Keys, error) { return nil, err }
	}
	type maskKeys struct {
		mask *Mask
		keys masking.Keys
	}
	var latest atomic.Pointer[maskKeys]
	zero, _ := callableZero[E]() // prefixOf has returned its error
	entity := MaskedEntity(zero) // in an interface, a large model is not copied for each call
	return func() (masking.Keys, error) {
		mask := entity.IDMask()
		if found := latest.Load(); found != nil && found.mask == mask {
			return found.keys, nil
		}
		if !mask.hasSecrets() {
			return nil, fmt.Errorf("types: %v has no mask: its IDMask must return one from NewMask", reflect.TypeFor[E]())
		}
		keys, err := mask.secrets().Keys(prefix)
		if err == nil {
			latest.Store(&maskKeys{mask, keys})
		}
		return keys, err
	}
}
