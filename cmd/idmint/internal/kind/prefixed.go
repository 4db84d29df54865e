package kind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmint/internal/table"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/masking"
	"github.com/idmint/idmint/types"
)

// MaskedName is the kind of masked IDs. It is not among [Names], as it needs secrets.
const MaskedName = "masked"

const usualPrefixLen = len("usr_")

// CutPrefix returns the prefix that text starts with, and the rest.
func CutPrefix(text string) (prefix, rest string, ok bool) {
	prefix, rest, ok = strings.Cut(text, "_")
	return prefix, rest, ok && idtype.IsPrefix(prefix)
}

// cutWanted is CutPrefix for a text that must have the wanted prefix or, if that is empty, any.
// Its errors do not quote the text, which may be a secret in the wrong place.
func cutWanted(text, wanted string) (prefix, rest string, err error) {
	prefix, rest, ok := CutPrefix(text)
	switch {
	case wanted != "" && (!ok || prefix != wanted):
		err = fmt.Errorf("it does not start with %s_", wanted)
	case !ok:
		err = errors.New("a masked ID starts with a prefix and an underscore (if it is a database value, add --stored and --prefix)")
	}
	return prefix, rest, err
}

// Typed returns the kind whose IDs have the prefix. With an empty one, they may
// have any prefix or none, and a text that is a plain ID is read as that.
func (k *Kind) Typed(wanted string) *Kind {
	typed := *k
	read := func(parse func(string) (table.Row, error), prefix, input string) (table.Row, error) {
		row, err := parse(input)
		if err == nil && prefix != "" {
			row[0] = table.Text(prefix + "_" + row[0].String())
		}
		return row, err
	}
	typed.FromStored = func(stored string) (table.Row, error) { return read(k.FromStored, wanted, stored) }
	typed.FromText = func(text string) (table.Row, error) {
		prefix, rest, err := cutWanted(text, wanted)
		if wanted == "" {
			if row, plainErr := k.FromText(text); plainErr == nil || err != nil {
				return row, plainErr
			}
		}
		if err != nil {
			return nil, err
		}
		row, err := read(k.FromText, prefix, rest)
		if err != nil && masking.IsText(rest) {
			err = fmt.Errorf("%q looks like a masked ID: run idmint inspect %s", text, MaskedName)
		}
		return row, err
	}
	if wanted != "" {
		typed.Columns = withTextWidth(k.Columns, len(wanted)+1+k.Columns[0].Width)
	}
	return &typed
}

// Masked returns the kind of the IDs that secrets mask. To read stored values, it needs a prefix.
func Masked(secrets *masking.Secrets, wanted string) *Kind {
	describe := func(prefix string, read func(masking.Keys) (int64, error)) (table.Row, error) {
		keys, err := secrets.Keys(prefix)
		if err != nil {
			return nil, err
		}
		stored, err := read(keys)
		if err != nil {
			return nil, err
		}
		id, text := types.Snowflake44(stored), keys.AppendText([]byte(prefix+"_"), stored)
		return table.Row{table.Text(string(text)), table.Text(Stored(id)), table.Time(id.Time())}, nil
	}
	masked := *Snowflake44
	masked.Name = MaskedName
	masked.Columns = withTextWidth(snowflake44Columns[:3], max(len(wanted)+1, usualPrefixLen)+masking.TextLen)
	masked.FromStored = func(digits string) (table.Row, error) {
		var id types.Snowflake44
		if id.Scan(digits) != nil {
			return nil, errors.New("the stored value of a masked ID is a whole number from 0 to 2^63-1")
		}
		return describe(wanted, func(masking.Keys) (int64, error) { return int64(id), nil })
	}
	masked.FromText = func(text string) (table.Row, error) {
		prefix, rest, err := cutWanted(text, wanted)
		if err != nil {
			return nil, err
		}
		row, err := describe(prefix, func(keys masking.Keys) (int64, error) { return keys.OpenText([]byte(rest)) })
		if errors.Is(err, masking.ErrNotIssued) {
			err = errors.New("it was made with other secrets, or it has been changed")
		}
		if err != nil {
			return nil, fmt.Errorf("invalid masked ID: %w", err)
		}
		return row, nil
	}
	return &masked
}

func withTextWidth(columns []table.Column, width int) []table.Column {
	columns = slices.Clone(columns)
	columns[0].Width = width
	return columns
}
