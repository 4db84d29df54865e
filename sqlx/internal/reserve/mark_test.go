package reserve

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/idmint/idmint/types"
)

// history is a store whose every run follows a restart, as on SQLite.
type history struct {
	mark
	now int64
}

func newHistory() history { return history{mark{position: types.SuidsPerBlock, at: 1}, 1} }

// run starts now, draws blocks for busy milliseconds, and then idles.
func (h *history) run(blocks, busy, idle int64) {
	skip := h.skip(h.now)
	h.position, h.skipped = h.position+skip, h.skipped+skip
	h.draw(blocks, busy)
	h.now += idle
}

func (h *history) draw(blocks, busy int64) {
	from, began, draws := h.position, h.now, min(blocks, 8)
	for i := range draws {
		h.now = began + busy*(i+1)/draws
		h.mark = h.after(from+blocks*(i+1)/draws*types.SuidsPerBlock, h.now)
	}
}

func digits(position int64) int { return len(types.Suid(position << types.SuidShardBits).Base32()) }

// between is spread evenly over the orders of magnitude.
func between(r *rand.Rand, low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }

func TestACopyPassesWhatWasLost(t *testing.T) {
	for name, traffic := range map[string]struct {
		busy       float64 // the share of the time in which it draws
		longestGap float64 // as a multiple of the copy's age
		growth     float64 // of the traffic after the copy
		limited    int     // the most copies that may fall short at the limit on skips
	}{
		"a service":                   {0.999, 8, 1, 0},
		"a service that grows":        {0.999, 0.5, 2, 0},
		"a service that sleeps":       {0.4, 1, 1, 0},
		"a command that runs briefly": {0.001, 0.5, 1, 20},
	} {
		t.Run(name, func(t *testing.T) {
			const histories = 2000
			limited := 0
			for seed := range uint64(histories) {
				r := rand.New(rand.NewPCG(seed, 0))
				period, blocks := between(r, 1000, float64(day)), between(r, 1, 300)
				before := int(between(r, 1, 300))
				h := newHistory()
				run := func(blocks float64) {
					length := period * between(r, 0.7, 1.3)
					h.run(int64(max(1, blocks*between(r, 0.7, 1.3))), int64(length*traffic.busy), int64(length*(1-traffic.busy)))
				}
				for range before {
					run(blocks)
				}
				copied := h
				age := min(float64(before), float64(rateWindow)/period)
				for range max(1, int(age*between(r, 0.01, traffic.longestGap))) {
					run(blocks * traffic.growth)
				}
				skip := copied.skip(h.now)
				switch {
				case copied.position+skip >= h.position:
				case skip >= copied.room()/2-types.SuidsPerBlock:
					limited++ // it could have passed only with longer Suids
				default:
					t.Errorf("seed %d: the copy %+v skips %d, and the lost history is %+v", seed, copied, skip, h)
				}
			}
			if t.Logf("%d of %d copies fall short at the limit", limited, histories); limited > traffic.limited {
				t.Errorf("want %d at most", traffic.limited)
			}
		})
	}
}

// A trial of a backup looks like this. The copy is young, and taking it restarts the server.
func TestACopyOfABurstPassesAnotherBurst(t *testing.T) {
	for seed := range uint64(2000) {
		r, h := rand.New(rand.NewPCG(seed, 2)), newHistory()
		blocks, idle := between(r, 1, 500), between(r, 100, 60_000)
		run := func(blocks float64) {
			h.run(int64(1+blocks), int64(blocks*between(r, 0.2, 5)), int64(idle*between(r, 0.5, 2)))
		}
		run(blocks)
		copied := h
		run(blocks * between(r, 0.5, 2))
		if skip := copied.skip(h.now); copied.position+skip < h.position {
			t.Errorf("seed %d: the copy %+v skips %d, and the lost history is %+v", seed, copied, skip, h)
		}
	}
}

func TestACopyOfASuddenRisePassesMoreOfIt(t *testing.T) {
	for seed := range uint64(2000) {
		r, h := rand.New(rand.NewPCG(seed, 3)), newHistory()
		h.run(int64(between(r, 1, 1000)), rateWindow, 0)
		blocks, length, lost := between(r, 40, 100_000), between(r, 10*second, 12*hour), between(r, 0.1, 1)
		h.draw(int64(blocks), int64(length))
		copied := h
		h.run(int64(blocks*lost), int64(length*lost), int64(between(r, 2*second, 10*minute)))
		if skip := copied.skip(h.now); copied.position+skip < h.position {
			t.Errorf("seed %d: the copy %+v skips %d, and the lost history is %+v", seed, copied, skip, h)
		}
	}
}

func TestAThousandRestartsAddOneDigitAtMost(t *testing.T) {
	for _, blocks := range []int64{1, 2, 32, 33, 1000} {
		for _, idle := range []int64{1, 1000, 60_000, day, 30 * day} {
			h := newHistory()
			for range 1000 {
				h.run(blocks, 1, idle)
			}
			if got, plain := digits(h.position), digits((1+1000*blocks)*types.SuidsPerBlock); got > plain+1 {
				t.Errorf("%d blocks every %d ms: Suids have %d digits, and %d without skips", blocks, idle, got, plain)
			}
		}
	}
}

func TestNoHistoryLengthensSuidsBeyondTheLimit(t *testing.T) {
	for seed := range uint64(200) {
		r, h, plain := rand.New(rand.NewPCG(seed, 1)), newHistory(), int64(types.SuidsPerBlock)
		for range 200 {
			blocks := int64(between(r, 1, float64(1+seed*seed)))
			h.run(blocks, 1, int64(between(r, 1, float64(365*day))))
			if plain += blocks * types.SuidsPerBlock; digits(h.position) > max(digits(plain)+1, 5) {
				t.Fatalf("seed %d: %+v has %d digits, and %d without skips", seed, h, digits(h.position), digits(plain))
			}
		}
	}
}

func TestNothingIsSkippedWithoutAGap(t *testing.T) {
	m := mark{position: 1 << 20, at: day, used: 1 << 20, during: day}
	for _, skip := range []int64{m.skip(day), m.skip(0), mark{}.skip(day)} {
		if skip != 0 {
			t.Errorf("skipped %d", skip)
		}
	}
}
