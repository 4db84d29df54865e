package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestThreeContendersRunInEveryOrder(t *testing.T) {
	seen := map[string]bool{}
	for round := range 6 {
		seen[fmt.Sprint(inOrder([]int{1, 2, 3}, round))] = true
	}
	if len(seen) != 6 {
		t.Errorf("six rounds had the orders %v", seen)
	}
}

func TestWrongResultFailsTheRace(t *testing.T) {
	idle := parser("idle", []int{1}, []int{0}, func() error { return nil })
	if err := race(t.Context(), []*contender{idle}, 1, 0); err == nil || !strings.Contains(err.Error(), "wrong result") {
		t.Errorf("got %v", err)
	}
}

func TestPairedRatio(t *testing.T) {
	var drifting, scaled []float64
	for i := range 100 {
		drift := float64(1 + i%7)
		drifting, scaled = append(drifting, drift), append(scaled, drift*float64(100-i))
	}
	// Tables of the sign test give the ranks 40 and 61 for 100 values.
	if got, want := pairedRatio(scaled, drifting), (estimate{40, 50.5, 61}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := percentile([]float64{4, 1, 3, 2}, 99); got != 4 {
		t.Errorf("p99 is %v", got)
	}
}

func TestLineTakesTheFastestPeer(t *testing.T) {
	ours := &contender{nanos: []float64{10, 10, 10}}
	peers := []*contender{{name: "slow", nanos: []float64{5, 90, 90}}, {name: "fast", nanos: []float64{19, 20, 21}}}
	for goal, want := range map[target][]string{
		1.5:      {"≥ 1.500", "yes"},
		2:        {"≥ 2.000", "yes, within noise"},
		2.05:     {"≥ 2.050", "**no**, within noise"},
		4:        {"≥ 4.000", "**no**"},
		noTarget: {"none", ""},
	} {
		want = slices.Concat([]string{"10.0 ns", "fast", "20.0 ns", "2.000", "1.900 to 2.100"}, want, []string{""})
		if got := (comparison{peers: peers, target: goal}).line(ours); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
