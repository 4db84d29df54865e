// Package secrets reads the secrets of a mask from a file or a variable:
//
//	FIRST-SECRET
//	2027-03-01T00:00:00Z SECOND-SECRET
//
// No error quotes the input.
package secrets

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/idmint/idmint/cmd/idmint/internal/idlist"
	"github.com/idmint/idmint/internal/masking"
)

const maxLines = 1000

// New returns a secret of 260 random bits. It is text, so that a program can pass
// it to types.NewMask with no decoding.
func New() string { return rand.Text() + rand.Text() }

// Read reads a first secret, and then one rotation a line.
func Read(r io.Reader) (*masking.Secrets, error) {
	var first []byte
	var rotations []masking.Rotation
	for line, err := range idlist.Lines(io.LimitReader(r, maxLines*idlist.MaxLineBytes)) {
		switch text := idlist.Trim(line.Text); {
		case err != nil:
			return nil, err
		case line.TooLong || line.Number > maxLines:
			err = fmt.Errorf("the most is %d lines of %d bytes", maxLines, idlist.MaxLineBytes)
		case text == "":
		case first == nil:
			first, err = parseSecret(text)
		default:
			var rotation masking.Rotation
			rotation, err = parseRotation(text)
			rotations = append(rotations, rotation)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
	}
	return masking.New(first, rotations)
}

func parseRotation(text string) (rotation masking.Rotation, err error) {
	from := strings.Fields(text)[0]
	if rotation.From, err = time.Parse(time.RFC3339, from); err != nil {
		return rotation, errors.New("each line after the first secret is a rotation: a time such as 2027-03-01T00:00:00Z, a space and a secret")
	}
	rotation.Secret, err = parseSecret(idlist.Trim(text[len(from):]))
	return rotation, err
}

var (
	looksEncoded    = regexp.MustCompile(`^([[:xdigit:]]{64,}|[[:alnum:]+/]{43,}=+|[[:alnum:]+/]*[+/][[:alnum:]+/]*)$`)
	looksAssignment = regexp.MustCompile(`^(#|(export +)?\w+ *= *[^=])`)
)

// parseSecret refuses a line that has two readings. A wrong guess would turn a
// stored key into a text that the application does not know.
func parseSecret(line string) ([]byte, error) {
	text := idlist.Unquote(line)
	switch form, rest, _ := strings.Cut(text, ":"); {
	case form == "text":
		return []byte(rest), nil
	case form == "hex":
		return decode(form, hex.DecodeString, rest)
	case form == "base64":
		return decode(form, base64.StdEncoding.DecodeString, rest)
	case strings.ContainsFunc(text, func(char rune) bool { return char > unicode.MaxASCII || unicode.IsControl(char) }):
		return nil, errors.New(`the secret is not printable ASCII: write "hex:" and its bytes in hex`)
	case looksAssignment.MatchString(text):
		return nil, errors.New(`it looks like a comment or NAME=VALUE: give only the secret, or put "text:" before it if the whole line is the secret`)
	case looksEncoded.MatchString(text):
		return nil, errors.New(`the secret looks encoded: put "hex:" or "base64:" before it if the program decodes it, or "text:" if it passes these characters to NewMask`)
	}
	return []byte(text), nil
}

func decode(form string, decodeString func(string) ([]byte, error), text string) ([]byte, error) {
	secret, err := decodeString(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("the secret is not valid %s", form) // err would quote a byte of it
	}
	return secret, nil
}
