package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/cmd/idmint/internal/secrets"
	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/masking"
)

// No flag takes a secret, as other users of a machine can read a process's arguments.
const secretVariable = "IDMINT_MASK_SECRET"

// kindFlags say how to read the IDs that inspect is given.
type kindFlags struct {
	stored     bool
	prefix     string
	secretFile string
}

func (f *kindFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.stored, "stored", false, "read database values in place of text")
	cmd.Flags().StringVar(&f.prefix, "prefix", "", "the `PREFIX` that every text has, such as usr")
	cmd.Flags().StringVar(&f.secretFile, "secret-file", "", "read the mask's secrets from `FILE` (default $"+secretVariable+")")
}

func (f *kindFlags) reader(cmd *cobra.Command, name string) (idReader, error) {
	f.prefix = strings.TrimSuffix(f.prefix, "_")
	if f.prefix != "" && !idtype.IsPrefix(f.prefix) {
		return idReader{}, fmt.Errorf("--prefix is 1 to %d of the letters a to z, not %q", idtype.MaxPrefixLen, excerpt.Of(f.prefix))
	}
	k, err := f.kind(cmd, name)
	return idReader{kind: k, stored: f.stored, prefixGiven: f.prefix != ""}, err
}

func (f *kindFlags) kind(cmd *cobra.Command, name string) (*kind.Kind, error) {
	if strings.EqualFold(name, kind.MaskedName) {
		if f.stored && f.prefix == "" {
			return nil, errors.New("a stored value does not say whose it is: give --prefix")
		}
		mask, err := f.readSecrets()
		return kind.Masked(mask, f.prefix), err
	}
	k, err := kind.Lookup(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w, or %s, before any ID", err, kind.MaskedName)
	case k.Format.Chosen:
		return k, refuseFlags(cmd, "is not for tokens", "prefix", "secret-file")
	}
	return k.Typed(f.prefix), refuseFlags(cmd, "is only for "+kind.MaskedName, "secret-file")
}

func (f *kindFlags) readSecrets() (*masking.Secrets, error) {
	if f.secretFile == "" {
		text := os.Getenv(secretVariable)
		if text == "" {
			return nil, errors.New("no secret: set " + secretVariable + ", or give --secret-file")
		}
		mask, err := secrets.Read(strings.NewReader(text))
		return mask, secretError(secretVariable, err)
	}
	file, err := os.Open(f.secretFile)
	if err != nil {
		return nil, secretError("--secret-file", err)
	}
	defer file.Close()
	mask, err := secrets.Read(file)
	return mask, secretError("--secret-file", err)
}

// secretError leaves out a file's name, which may be the secret itself, given by mistake.
func secretError(source string, err error) error {
	var withName *fs.PathError
	if errors.As(err, &withName) {
		err = withName.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}
