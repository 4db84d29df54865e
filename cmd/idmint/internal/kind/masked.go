package kind

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/idmint/idmint/internal/masking"
	"github.com/idmint/idmint/types"
)

// Masked returns the kind of the IDs that secrets mask. Its errors do not quote the
// input, which may be a misplaced secret.
func Masked(secrets *masking.Secrets) *Kind {
	describe := func(read func(keys masking.Keys, input string) (int64, error)) func(prefix, input string) (Row, error) {
		return func(prefix, input string) (Row, error) {
			if prefix == "" {
				return nil, errors.New("a masked ID starts with a prefix and an underscore (if it is a database value, add --stored and --prefix)")
			}
			keys, err := secrets.Keys(prefix)
			if err != nil {
				return nil, err
			}
			stored, err := read(keys, input)
			if err != nil {
				return nil, fmt.Errorf("invalid masked ID: %w", err)
			}
			id, text := types.Snowflake44(stored), keys.AppendText([]byte(prefix+"_"), stored)
			return Row{slog.String("text", string(text)), slog.String("stored", Stored(id)), Time(id.Time())}, nil
		}
	}
	return &Kind{MaskedName, Snowflake44.Format, describe(parseStoredKey), describe(unmask)}
}

func parseStoredKey(_ masking.Keys, digits string) (int64, error) {
	id, err := scan[types.Snowflake44](digits)
	if err != nil || id == 0 {
		return 0, errors.New("its stored value is a whole number from 1 to 2^63-1")
	}
	return int64(id), nil
}

func unmask(keys masking.Keys, text string) (int64, error) {
	stored, err := keys.OpenText([]byte(text))
	if errors.Is(err, masking.ErrNotIssued) {
		err = errors.New("it was made with other secrets, or it has been changed")
	}
	return stored, err
}
