package main

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/idmint/idmint/types"
)

func generationRows() []row {
	return []row{
		{"generate/Snowflake44/serial", func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, serial(newSnowflake44),
				comparison{peers: peerGenerators(serial), target: 1.5},
				comparison{[]*contender{serial(newXID)}, 1.5, "xid alone"},
				comparison{[]*contender{serial(timeSince)}, within(1.4), "at most 1.4 times as long"},
				comparison{[]*contender{serial(generateSnowflake(mostStepBits))}, noTarget, "with no node bits, which lifts its limit of 4,096 a millisecond"})
		}},
		{"generate/Snowflake44/parallel", func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, parallel(newSnowflake44),
				comparison{peerGenerators(parallel), 1.5, "wall time over all goroutines' IDs"},
				comparison{[]*contender{serial(timeSince)}, within(1.4), "at most 1.4 times as long"})
		}},
		{"generate/Suid/serial", func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, serial(nextSuid(ctx)),
				comparison{peerGenerators(serial), 4, "blocks from memory"},
				comparison{[]*contender{serial(nextInKSUIDSequence)}, noTarget, "a counter that is not safe for concurrent use"})
		}},
		{"generate/Suid/parallel", func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, parallel(nextSuid(ctx)), comparison{peers: peerGenerators(parallel)})
		}},
		{"generate/RONUUID/burst", func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, burst(newRONUUID, ronEventsPerMilli/2),
				comparison{[]*contender{burst(newUUIDv7, ronEventsPerMilli/2)}, 2, "2,048 at a time, a millisecond apart"})
		}},
		{"generate/RONUUID/sustained", sustainedRON},
	}
}

func peerGenerators(pace func(generator) *contender) []*contender {
	var peers []*contender
	for _, g := range []generator{newUUIDv4, newUUIDv7, newULID, newXID, newKSUID, generateSnowflake(defaultStepBits)} {
		peers = append(peers, pace(g))
	}
	return peers
}

func repeat(g generator, n int) *contender {
	return &contender{name: g.name, pass: func() (int, error) { return n, g.make(n) }}
}

func serial(g generator) *contender { return repeat(g, 1<<14) }

func parallel(g generator) *contender {
	const each = 1 << 16 // long enough that the goroutines overlap for nearly all of it
	return &contender{name: g.name, pass: func() (int, error) {
		errs := make([]error, runtime.GOMAXPROCS(0))
		var group sync.WaitGroup
		for i := range errs {
			group.Go(func() { errs[i] = g.make(each) })
		}
		group.Wait()
		return len(errs) * each, errors.Join(errs...)
	}}
}

// ronEventsPerMilli is the ceiling of the calendar format.
const ronEventsPerMilli = 4096

// burst makes n IDs, and then lets a millisecond pass.
func burst(g generator, n int) *contender {
	c := repeat(g, n)
	c.prepare = func() error {
		for start := time.Now(); time.Since(start) < time.Millisecond; {
			runtime.Gosched() // a sleep would let the processor go cold
		}
		return nil
	}
	return c
}

func sustainedRON(ctx context.Context, s *settings) ([][]string, error) {
	clock := must(types.NewRONClock(types.RONClockConfig{}))
	events := generator{"RONClock.Next", func(n int) (err error) {
		var id types.RONUUID
		for i := 0; i < n && err == nil; i++ {
			id, err = clock.Next()
		}
		keep(id)
		return err
	}}
	const perPass = 100 * ronEventsPerMilli // the events of 100 ms
	ours := repeat(events, perPass)
	// A clock may run ahead of the time. Use that up, until its lead stops growing.
	ours.prepare = func() error {
		for {
			start := time.Now()
			if err := events.make(perPass); err != nil || time.Since(start) > 95*time.Millisecond {
				return err
			}
		}
	}
	return compare(ctx, s.fewRounds(), 0, ours,
		comparison{[]*contender{repeat(newUUIDv7, perPass)}, noTarget, "the format counts one event in 244 ns"})
}
