package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
	"github.com/idmint/idmint/types"
)

func rangeCommand() *cobra.Command {
	var only string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "range FROM TO",
		Short: "Print the bounds of the IDs made in a period",
		Long: `Range prints the bounds of the Snowflake44s and RON calendar events that were made
from FROM up to, and not including, TO: they are those with low <= id < high.

A time is 2026-01-31, 2026-01-31T09:30, 2026-01-31T09:30:00.250+01:00 or now.
Without an offset it is in UTC.`,
		Example: `  idmint range 2026-01-01 2026-02-01
  idmint range 2026-01-31T09:30+01:00 now --kind snowflake44 --json`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			rows, err := rangeRows(cmd, only, args[0], args[1])
			if err != nil {
				return err
			}
			out := newTable(cmd.OutOrStdout(), asJSON)
			for _, row := range rows {
				out.add(row)
			}
			return out.Flush()
		},
	}
	cmd.Flags().StringVar(&only, "kind", "", "print only this `KIND`: snowflake44 or ron")
	onlyKinds := cobra.FixedCompletions([]string{kind.Snowflake44.Name, kind.RON.Name}, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("kind", onlyKinds) // fails only for an unknown flag
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line")
	return cmd
}

func rangeRows(cmd *cobra.Command, only, fromText, beforeText string) ([]kind.Row, error) {
	now := time.Now()
	from, fromErr := parseTime(fromText, now)
	before, beforeErr := parseTime(beforeText, now)
	if err := cmp.Or(fromErr, beforeErr); err != nil {
		return nil, err
	}
	if !from.Before(before) {
		return nil, fmt.Errorf("the period from %s to %s is empty: TO is not included, so it must be in a later millisecond than FROM", fromText, beforeText)
	}

	low, high, snowflakeErr := types.Snowflake44Range(from, before)
	snowflakes := boundRows(kind.Snowflake44, low, high, from, before)
	lowEvent, highEvent, eventErr := types.RONUUIDRange(types.RONCalendar, from, before)
	events := boundRows(kind.RON, lowEvent, highEvent, from, before)

	if only == "" {
		if snowflakeErr == nil && eventErr != nil { // RON's years lie within Snowflake44's
			cmd.PrintErrln("idmint: note: ron is left out:", eventErr)
			events = nil
		}
		return append(snowflakes, events...), snowflakeErr
	}
	switch k, _ := kind.Lookup(only); k {
	case kind.Snowflake44:
		return snowflakes, snowflakeErr
	case kind.RON:
		return events, eventErr
	}
	return nil, fmt.Errorf("--kind is snowflake44 or ron, not %q: no other kind holds a time", only)
}

func boundRows[T types.AnyID](k *kind.Kind, low, high T, from, before time.Time) []kind.Row {
	row := func(bound string, id T, at time.Time) kind.Row {
		return kind.Row{
			slog.String("kind", k.Name), slog.String("bound", bound), slog.String("text", id.String()),
			slog.String("stored", kind.Stored(id)), kind.Time(at),
		}
	}
	return []kind.Row{row("low", low, from), row("high", high, before)}
}

// parseTime reads only year-first dates: 01/02/2026 is two different days.
func parseTime(text string, now time.Time) (time.Time, error) {
	if strings.EqualFold(text, "now") {
		return now.Truncate(time.Millisecond), nil
	}
	// PostgreSQL prints a space for the T, and an offset of hours alone.
	standard := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, clock := range []string{"", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(time.DateOnly+clock+zone, standard); err == nil && (clock != "" || zone == "") {
				return t.Truncate(time.Millisecond), nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time: write a real date like 2026-01-31, 2026-01-31T09:30 or 2026-01-31T09:30:00+01:00, or now", text)
}
