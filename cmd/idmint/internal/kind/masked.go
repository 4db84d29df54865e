package kind

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/idmint/idmint/internal/masking"
	"github.com/idmint/idmint/types"
)

// Masked returns the kind that reads the texts of all these masks, and writes those
// of the first. Its errors do not quote the input, which may be a misplaced secret.
func Masked(masks []*masking.Secrets) *Kind {
	describe := func(prefix string, id types.Snowflake44) (Row, error) {
		keys, err := masks[0].Keys(prefix)
		if err != nil {
			return nil, err
		}
		text := keys.AppendText([]byte(prefix+"_"), int64(id))
		return Row{slog.String("text", string(text)), slog.String("stored", Stored(id)), Time(id.Time())}, nil
	}
	fromStored := func(prefix, digits string) (Row, error) {
		id, err := scan[types.Snowflake44](digits)
		if err != nil || id == 0 {
			return nil, errors.New("the stored value of a masked ID is a whole number from 1 to 2^63-1")
		}
		return describe(prefix, id)
	}
	fromRest := func(prefix, rest string) (Row, error) {
		for _, mask := range masks {
			keys, err := mask.Keys(prefix)
			if err != nil {
				return nil, errors.New("a masked ID starts with a prefix and an underscore (if it is a database value, add --stored and --prefix)")
			}
			switch stored, err := keys.OpenText([]byte(rest)); {
			case err == nil:
				return describe(prefix, types.Snowflake44(stored))
			case !errors.Is(err, masking.ErrNotIssued):
				return nil, fmt.Errorf("invalid masked ID: %w", err)
			}
		}
		return nil, errors.New("invalid masked ID: it was made with other secrets, or it has been changed")
	}
	return &Kind{MaskedName, Snowflake44.Format, fromStored, fromRest}
}
