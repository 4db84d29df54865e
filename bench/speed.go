package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

const speedLegend = `Times are medians, for one ID, one row or one JSON document. The peer is the fastest of those that ran.
The ratio is the peer's time over ours, so higher is better: it is the median of the rounds' own ratios, with its 95% interval.
"Within noise" means that the interval holds the target.`

var speedColumns = []string{"Work", "idmint", "Peer", "Peer's time", "Ratio", "95% interval", "Target", "Met", "Notes"}

func reportSpeed(ctx context.Context, s *settings, out io.Writer) error {
	return printTable(ctx, s, out, slices.Concat(defaultPathRows(), memoryRows(), gormRows(), serverRows()), speedColumns, speedLegend)
}

func reportHeadline(ctx context.Context, s *settings, out io.Writer) error {
	inserts := slices.DeleteFunc(gormRows(), func(r row) bool { return !strings.HasPrefix(r.name, "gorm/sqlite/single/") })
	return printTable(ctx, s, out, slices.Concat(defaultPathRows(), memoryRows(), inserts), speedColumns, speedLegend)
}

// memoryRows are the rows that do no I/O.
func memoryRows() []row {
	return slices.Concat(generationRows(), codecRows(), typedRows(), jsonModelRows(), jsonIDRows())
}

// target is the least ratio of a peer's time to ours.
type target float64

const noTarget target = 0

// within is the target of taking at most factor times as long as the peer.
func within(factor float64) target { return target(1 / factor) }

// comparison is one line of the table: ours against the fastest of some peers.
type comparison struct {
	peers  []*contender
	target target
	note   string
}

// compare races ours against all the peers together, and returns a line for each
// comparison.
func compare(ctx context.Context, rounds int, least time.Duration, ours *contender, comparisons ...comparison) ([][]string, error) {
	contenders := []*contender{ours}
	for _, c := range comparisons {
		contenders = append(contenders, c.peers...)
	}
	if err := race(ctx, contenders, rounds, least); err != nil {
		return nil, err
	}
	var lines [][]string
	for _, c := range comparisons {
		lines = append(lines, c.line(ours))
	}
	return lines, nil
}

func (c comparison) line(ours *contender) []string {
	peer := slices.MinFunc(c.peers, func(a, b *contender) int { return cmp.Compare(median(a.nanos), median(b.nanos)) })
	ratio := pairedRatio(peer.nanos, ours.nanos)
	goal, met := "none", ""
	if least := float64(c.target); c.target != noTarget {
		goal, met = fmt.Sprintf("≥ %.3f", least), yesOrNo(ratio.median >= least)
		if ratio.low < least && least <= ratio.high {
			met += ", within noise"
		}
	}
	return []string{
		formatNanos(median(ours.nanos)), peer.name, formatNanos(median(peer.nanos)),
		fmt.Sprintf("%.3f", ratio.median), fmt.Sprintf("%.3f to %.3f", ratio.low, ratio.high), goal, met, c.note,
	}
}
