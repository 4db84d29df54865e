package types

import (
	"fmt"
	"reflect"
	"time"

	"github.com/idmint/idmint/internal/masking"
)

// MaskedEntity is what a [Masked] ID names. Its prefix may not be empty.
//
// IDMask is called on the zero value for each ID that is read or written, so it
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
	keys func(prefix string) (masking.Keys, error)
}

// Rotation is the secret for the IDs whose own time is From or later. Deploy it
// everywhere before From: it then changes no existing ID.
type Rotation struct {
	From   time.Time
	Secret []byte
}

// NewMask returns a mask. Each secret has at least 32 bytes, which are used as
// they are; "idmint new secret" prints one. Rotations are in the order of From.
//
// Whoever loses a secret loses every link that was published with it.
func NewMask(secret []byte, rotations ...Rotation) (*Mask, error) {
	var converted []masking.Rotation
	for _, rotation := range rotations {
		converted = append(converted, masking.Rotation(rotation))
	}
	secrets, err := masking.New(secret, converted)
	if err != nil {
		return nil, fmt.Errorf("types: NewMask: %w", err)
	}
	return &Mask{secrets.Keys}, nil
}

// maskOf returns E's prefix and keys.
func maskOf[E MaskedEntity]() (string, masking.Keys, error) {
	if entity, ok := zeroEntity[E](); ok {
		if prefix, mask := entity.IDPrefix(), entity.IDMask(); mask != nil && mask.keys != nil {
			if keys, err := mask.keys(prefix); err == nil {
				return prefix, keys, nil
			}
		}
	}
	return "", nil, maskError[E]()
}

// maskError says why E has no keys.
func maskError[E MaskedEntity]() error {
	switch prefix, err := prefixOf[E](); {
	case err != nil:
		return err
	case prefix == "":
		return fmt.Errorf("types: the IDPrefix of %v is empty, and a masked ID needs one", reflect.TypeFor[E]())
	}
	return fmt.Errorf("types: %v has no mask: its IDMask must return one from NewMask", reflect.TypeFor[E]())
}
