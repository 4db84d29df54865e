package types_test

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"strings"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// derivedTwin holds what a typed or masked ID does differently from a plain one.
type derivedTwin[T types.AnyID] struct {
	scan        func(src any) (T, error)
	invalidText func(stored any) string
	seal        func(T) []byte // nil unless the binary form is masked
	open        func([]byte) (T, error)
}

type maskedID = types.Masked[testids.User]

var (
	userIDs   = typedCodec[testids.UserID](snowflakes, "usr_")
	bareIDs   = typedCodec[testids.BareID](snowflakes, "")
	linkIDs   = typedCodec[testids.LinkID](suids, "lnk_")
	eventIDs  = typedCodec[testids.EventID](ronUUIDs, "evt_")
	maskedIDs = maskedCodec()
)

func convert[To, From any](from From) To {
	return reflect.ValueOf(from).Convert(reflect.TypeFor[To]()).Interface().(To)
}

func typedCodec[T types.AnyID, Plain types.AnyID](plain codec[Plain], prefix string) codec[T] {
	return codec[T]{
		parse: types.Parse[T],
		plainParse: func(text string) (id T, err error) {
			if !strings.HasPrefix(text, prefix) {
				return id, types.ErrSyntax
			}
			untyped, err := plain.plainParse(text[len(prefix):])
			return convert[T](untyped), err
		},
		plainText: func(id T) (string, bool) {
			text, valid := plain.plainText(convert[Plain](id))
			return prefix + text, valid
		},
		readsJSONNumber: plain.readsJSONNumber && prefix == "",
		previous:        convert[T](plain.previous),
		derived: &derivedTwin[T]{
			scan: func(src any) (T, error) {
				untyped, err := plain.plainScan(src)
				return convert[T](untyped), err
			},
			invalidText: func(stored any) string { return fmt.Sprintf("%s(%v)", reflect.TypeFor[Plain]().Name(), stored) },
		},
	}
}

func maskedCodec() codec[maskedID] {
	c := typedCodec[maskedID](snowflakes, "usr_")
	c.plainParse, c.plainText = plainParseMasked, plainMaskedText
	c.derived.seal, c.derived.open = plainSeal, plainOpen
	c.derived.invalidText = func(any) string { return "Masked[User](invalid)" }
	return c
}

const (
	maskedDigits = "0123456789abcdefghjkmnpqrstvwxyz"
	bigIntDigits = "0123456789abcdefghijklmnopqrstuv"
)

var maskedPattern = regexp.MustCompile(`^usr_[0-7][` + maskedDigits + `]{25}$`)

func respell(text, from, to string) string {
	return strings.Map(func(char rune) rune { return rune(to[strings.IndexRune(from, char)]) }, text)
}

func plainCipher(secret string) cipher.Block {
	return must(aes.NewCipher(must(hkdf.Key(sha256.New, []byte(secret), nil, "idmint/mask/v1\x00usr", 32))))
}

func plainSeal(id maskedID) []byte {
	secret := testids.Secret
	if !types.Snowflake44(id).Time().Before(testids.RotatedAt) {
		secret = testids.SecondSecret
	}
	block := append(make([]byte, 8), storedBytes(id)...)
	plainCipher(secret).Encrypt(block, block)
	return block
}

// plainOpen accepts only what plainSeal gives back.
func plainOpen(data []byte) (maskedID, error) {
	for _, secret := range []string{testids.Secret, testids.SecondSecret} {
		if block := make([]byte, 16); len(data) == len(block) {
			plainCipher(secret).Decrypt(block, data)
			if id, _ := fromBinary[maskedID](block[8:]); id >= 0 && string(plainSeal(id)) == string(data) {
				return id, nil
			}
		}
	}
	return 0, types.ErrSyntax
}

func plainMaskedText(id maskedID) (string, bool) {
	digits := fmt.Sprintf("%026s", new(big.Int).SetBytes(plainSeal(id)).Text(32))
	return "usr_" + respell(digits, bigIntDigits, maskedDigits), id >= 0
}

func plainParseMasked(text string) (maskedID, error) {
	if !maskedPattern.MatchString(text) {
		return 0, types.ErrSyntax
	}
	n, _ := new(big.Int).SetString(respell(text[len("usr_"):], maskedDigits, bigIntDigits), 32)
	return plainOpen(n.FillBytes(make([]byte, 16)))
}
