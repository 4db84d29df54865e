package types_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/idmint/idmint/types"
)

func TestSuidLayout(t *testing.T) {
	equal(t, "the constants",
		[...]int64{types.SuidShardBits, types.SuidsPerBlock, types.SuidShards, types.MaxSuidBlock, int64(types.MaxSuid)},
		[...]int64{2, 256, 4, 1<<43 - 1, 1<<53 - 1})
	equal(t, "the largest parts", must(types.SuidFromParts(types.MaxSuidBlock, 255, 3)), types.MaxSuid)
	for _, parts := range [][3]int64{{-1, 0, 0}, {1 << 43, 0, 0}, {1 << 54, 0, 0}, {1, -1, 0}, {1, 256, 0}, {1, 0, -1}, {1, 0, 4}} {
		wantError(t, "SuidFromParts", errorOf(types.SuidFromParts(parts[0], int(parts[1]), int(parts[2]))), types.ErrRange)
	}
}

// countingSource has no lock, so the race detector sees any overlapping calls.
type countingSource struct {
	shard    int
	last     int64
	requests []int
}

func (s *countingSource) ReserveBlocks(_ context.Context, n int) (blocks []types.Suid, _ error) {
	s.requests = append(s.requests, n)
	for range n {
		s.last++
		blocks = append(blocks, must(types.SuidFromParts(s.last, 0, s.shard)))
	}
	return blocks, nil
}

type sourceFunc func(context.Context, int) ([]types.Suid, error)

func (f sourceFunc) ReserveBlocks(ctx context.Context, n int) ([]types.Suid, error) { return f(ctx, n) }

func TestSuidGeneratorCountsThroughEachBlock(t *testing.T) {
	for shard := range types.SuidShards {
		g := types.NewSuidGenerator(&countingSource{shard: shard})
		for i := range 1000 {
			equal(t, "Next", must(g.Next(t.Context())), must(types.SuidFromParts(int64(1+i/256), i%256, shard)))
		}
	}
}

func TestSuidGeneratorWastesNothingUnderContention(t *testing.T) {
	g := types.NewSuidGenerator(&countingSource{})
	ids := drawConcurrently(t, 40*256, func() (types.Suid, error) { return g.Next(t.Context()) })
	equal(t, "the last ID", ids[len(ids)-1], must(types.SuidFromParts(8*40, 255, 0)))
}

func TestSuidGeneratorEndsWithTheLastBlock(t *testing.T) {
	exhausted, blocks := errors.New("no more"), []types.Suid{must(types.SuidFromParts(types.MaxSuidBlock, 0, 3))}
	g := types.NewSuidGenerator(sourceFunc(func(context.Context, int) (reply []types.Suid, _ error) {
		if reply, blocks = blocks, nil; reply == nil {
			return nil, exhausted
		}
		return reply, nil
	}))
	for range 255 {
		must(g.Next(t.Context()))
	}
	equal(t, "the last ID", must(g.Next(t.Context())), types.MaxSuid)
	wantError(t, "one more", errorOf(g.Next(t.Context())), exhausted)
}

func TestSuidGeneratorAsksForMoreOnlyWhileBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var source countingSource
		g := types.NewSuidGenerator(&source)
		drawUntilRequest := func(n int) {
			for len(source.requests) < n {
				must(g.Next(t.Context()))
			}
		}
		drawUntilRequest(10)
		time.Sleep(4 * time.Second)
		drawUntilRequest(11)
		time.Sleep(time.Hour)
		drawUntilRequest(12)
		if want := []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 256, 64, 1}; !slices.Equal(source.requests, want) {
			t.Errorf("it asked for %v blocks, want %v", source.requests, want)
		}
	})
}

func TestSuidGeneratorRefusesBadRepliesAndRecovers(t *testing.T) {
	var reply []types.Suid
	var failure error
	g := types.NewSuidGenerator(sourceFunc(func(context.Context, int) ([]types.Suid, error) { return reply, failure }))
	for _, reply = range [][]types.Suid{nil, {0}, {2}, {1028}, {-1024}, {1 << 53}, {1024, 2048, 1024}, {1024, 2052}} {
		if id, err := g.Next(t.Context()); err == nil {
			t.Fatalf("the reply %d gave %v", reply, id)
		}
	}
	reply, failure = []types.Suid{1024}, errors.New("not committed")
	wantError(t, "blocks with an error", errorOf(g.Next(t.Context())), failure)

	reply, failure = []types.Suid{4096}, nil
	equal(t, "Next", must(g.Next(t.Context())), 4096)
}

func TestSuidGeneratorWhileItsSourceIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		g := types.NewSuidGenerator(sourceFunc(func(ctx context.Context, _ int) ([]types.Suid, error) {
			calls++
			select {
			case <-time.After(time.Hour):
				return []types.Suid{1024}, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}))
		within := func(limit time.Duration) (types.Suid, error) {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			return g.Next(ctx)
		}
		go func() {
			wantError(t, "the caller in the source", errorOf(within(time.Minute)), context.DeadlineExceeded)
		}()
		synctest.Wait()

		start := time.Now()
		_, ok := g.TryNext()
		equal(t, "TryNext finds an ID", ok, false)
		wantError(t, "an impatient caller", errorOf(within(time.Second)), context.DeadlineExceeded)
		equal(t, "its wait", time.Since(start), time.Second)

		equal(t, "a patient caller's ID", must(within(2*time.Hour)), 1024)
		equal(t, "an ID that needs no context", must(within(0)), 1028)
		id, _ := g.TryNext()
		equal(t, "TryNext", id, 1032)
		equal(t, "calls of the source", calls, 2)
	})
}

func TestSuidGeneratorNeedsASource(t *testing.T) {
	for _, g := range []*types.SuidGenerator{types.NewSuidGenerator(nil), {}} {
		if id, err := g.Next(t.Context()); err == nil {
			t.Errorf("a generator with no source made %v", id)
		}
	}
}
