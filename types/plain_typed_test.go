package types_test

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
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
	open        func([]byte) (T, error) // nil unless the binary form is masked
	prefix      string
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
		parse: readDocument[T],
		plainParse: func(text string) (id T, err error) {
			if text == "" && prefix != "" {
				return id, nil
			}
			if !strings.HasPrefix(text, prefix) {
				return id, types.ErrSyntax
			}
			untyped, err := plain.plainParse(text[len(prefix):])
			return convert[T](untyped), err
		},
		plainText: func(id T) (string, bool) {
			if id == *new(T) && prefix != "" {
				return "", true
			}
			text, valid := plain.plainText(convert[Plain](id))
			return prefix + text, valid
		},
		readsJSONNumber: plain.readsJSONNumber && prefix == "",
		previous:        convert[T](plain.previous),
		derived: &derivedTwin[T]{
			prefix: prefix,
			scan: func(src any) (T, error) {
				untyped, err := plain.plainScan(src)
				return convert[T](untyped), err
			},
			invalidText: func(stored any) string { return fmt.Sprintf("%s(%v)", reflect.TypeFor[Plain]().Name(), stored) },
		},
	}
}

func maskedCodec() codec[maskedID] {
	masked := func(stored types.Snowflake44, err error) (maskedID, error) {
		if err != nil {
			return "", err
		}
		return plainMask(stored), nil
	}
	return codec[maskedID]{
		parse:      readDocument[maskedID],
		plainParse: func(text string) (maskedID, error) { return masked(plainUnmask(text)) },
		plainText:  func(id maskedID) (string, bool) { return string(id), true },
		previous:   plainMask(77),
		derived: &derivedTwin[maskedID]{
			prefix: "usr_",
			scan:   func(src any) (maskedID, error) { return masked(snowflakes.plainScan(src)) },
			open:   func(data []byte) (maskedID, error) { return masked(plainOpen(data)) },
		},
	}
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

func plainSeal(stored int64) []byte {
	secret := testids.Secret
	if !types.Snowflake44(stored).Time().Before(testids.RotatedAt) {
		secret = testids.SecondSecret
	}
	block := binary.BigEndian.AppendUint64(make([]byte, 8), uint64(stored))
	plainCipher(secret).Encrypt(block, block)
	return block
}

// plainOpen accepts only what plainSeal gives back, and the empty form of zero.
func plainOpen(data []byte) (types.Snowflake44, error) {
	if len(data) == 0 {
		return 0, nil
	}
	for _, secret := range []string{testids.Secret, testids.SecondSecret} {
		if block := make([]byte, 16); len(data) == len(block) {
			plainCipher(secret).Decrypt(block, data)
			if stored := int64(binary.BigEndian.Uint64(block[8:])); stored >= 0 && string(plainSeal(stored)) == string(data) {
				return types.Snowflake44(stored), nil
			}
		}
	}
	return 0, types.ErrSyntax
}

func plainMask(stored types.Snowflake44) maskedID {
	if stored == 0 {
		return ""
	}
	digits := fmt.Sprintf("%026s", new(big.Int).SetBytes(plainSeal(int64(stored))).Text(32))
	return maskedID("usr_" + respell(digits, bigIntDigits, maskedDigits))
}

func plainUnmask(text string) (types.Snowflake44, error) {
	if text == "" {
		return 0, nil
	}
	if !maskedPattern.MatchString(text) {
		return 0, types.ErrSyntax
	}
	n, _ := new(big.Int).SetString(respell(text[len("usr_"):], maskedDigits, bigIntDigits), 32)
	return plainOpen(n.FillBytes(make([]byte, 16)))
}
