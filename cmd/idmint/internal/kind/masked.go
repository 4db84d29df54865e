package kind

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/idmint/idmint/cmd/idmint/internal/lines"
	"github.com/idmint/idmint/internal/masking"
	"github.com/idmint/idmint/types"
)

// Masked returns the kind of the IDs that a mask makes, given its secrets in this form:
//
//	FIRST-SECRET
//	2027-03-01T00:00:00Z SECOND-SECRET
//	fallback OLD-SECRET
//
// No error quotes the secrets, or an ID, which may be a misplaced secret.
func Masked(r io.Reader) (*Kind, error) {
	secrets, err := readSecrets(r)
	return &Kind{MaskedName, Snowflake44.Format, func(prefix, rest string, stored bool) (Row, error) {
		if prefix == "" {
			return nil, errors.New("it has no prefix: a database value needs --stored and --prefix")
		}
		keys, err := secrets.Keys(prefix)
		if err != nil {
			return nil, err
		}
		id, err := readMasked(keys, rest, stored)
		if err != nil {
			return nil, fmt.Errorf("invalid masked ID: %w", err)
		}
		return newRow(prefix, string(keys.AppendText(nil, int64(id))), id, Row{Time(id.Time())}), nil
	}}, err
}

func readMasked(keys masking.Keys, rest string, stored bool) (types.Snowflake44, error) {
	if stored {
		id, err := scan[types.Snowflake44](rest)
		if err != nil {
			return 0, errors.New("its stored value is a whole number from 0 to 2^63-1")
		}
		return id, nil
	}
	n, _, err := keys.OpenText(new(masking.Sealed), rest)
	if errors.Is(err, masking.ErrNotIssued) {
		err = errors.New("it was made with other secrets, or it has been changed")
	}
	return types.Snowflake44(n), err
}

// readSecrets returns a mask with its fallbacks. A rotation belongs to the first secret or fallback above it.
func readSecrets(r io.Reader) (*masking.Secrets, error) {
	var periods [][]masking.Rotation // of each mask; the first has no From
	for line, err := range lines.All(r) {
		if err != nil {
			return nil, err
		}
		word := strings.Fields(line.Text)[0]
		rest := lines.Trim(line.Text[len(word):])
		from, notTime := time.Parse(time.RFC3339, word)
		switch {
		case periods == nil && (word == "fallback" || notTime == nil):
			return nil, fmt.Errorf("line %d: the mask's first secret comes before any rotation or fallback", line.Number)
		case periods == nil:
			periods, rest = append(periods, nil), line.Text
		case word == "fallback":
			periods = append(periods, nil)
		case notTime != nil:
			return nil, fmt.Errorf(`line %d: after the first secret, a line is a time such as 2027-03-01T00:00:00Z or the word "fallback", then a space and a secret`, line.Number)
		}
		secret, err := decodeSecret(rest)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		last := len(periods) - 1
		periods[last] = append(periods[last], masking.Rotation{From: from, Secret: secret})
	}
	if periods == nil {
		return nil, errors.New("it holds no secret")
	}
	all := new(masking.Secrets)
	for _, each := range periods {
		mask, err := masking.New(each[0].Secret, each[1:])
		if err != nil {
			return nil, err
		}
		all = all.WithFallback(mask)
	}
	return all, nil
}

// moreThanSecret matches a line of a shell script or a .env file, which would mask IDs wrongly.
var moreThanSecret = regexp.MustCompile(`^["'#]|["']$|^(export )?\w+ *=[^=]`)

func decodeSecret(text string) (secret []byte, err error) {
	form, rest, _ := strings.Cut(text, ":")
	switch {
	case strings.ContainsRune(text, unicode.ReplacementChar):
		return nil, errors.New(`the secret is not UTF-8: write "hex:" and its bytes in hex`)
	case form == "text":
		secret = []byte(rest)
	case form == "hex":
		secret, err = hex.DecodeString(lines.Trim(rest))
	case form == "base64":
		secret, err = base64.StdEncoding.DecodeString(lines.Trim(rest))
	case moreThanSecret.MatchString(text):
		return nil, errors.New(`remove the quotes, comment or NAME= round the secret, or write "text:" before it if all of it is the secret`)
	default:
		secret = []byte(text)
	}
	if err != nil {
		return nil, fmt.Errorf("the secret is not valid %s", form) // err would quote a byte of it
	}
	return secret, nil
}
