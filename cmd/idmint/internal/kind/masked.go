package kind

import (
	"errors"
	"fmt"

	"github.com/idmint/idmint/internal/masking"
	"github.com/idmint/idmint/types"
)

// Masked returns the kind of the IDs that secrets mask. Its errors do not quote the
// input, which may be a misplaced secret.
func Masked(secrets *masking.Secrets) *Kind {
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
	}}
}

func readMasked(keys masking.Keys, rest string, stored bool) (types.Snowflake44, error) {
	if stored {
		id, err := scan[types.Snowflake44](rest)
		if err != nil {
			return 0, errors.New("its stored value is a whole number from 0 to 2^63-1")
		}
		return id, nil
	}
	n, err := keys.OpenText([]byte(rest))
	if errors.Is(err, masking.ErrNotIssued) {
		err = errors.New("it was made with other secrets, or it has been changed")
	}
	return types.Snowflake44(n), err
}
