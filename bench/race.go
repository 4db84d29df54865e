package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

// contender is one way to do a row's work.
type contender struct {
	name    string
	prepare func() error // if set, runs before each pass and is not timed
	// pass does the work many times in a loop of direct calls, so that calling
	// pass itself costs nothing that shows. It returns how many times.
	pass func() (operations int, err error)

	nanos []float64 // the time of one operation, in each round
}

// race runs every contender once in each round. The order rotates, and reverses
// after each full turn, so that none always follows the same other.
func race(ctx context.Context, contenders []*contender, rounds int, least time.Duration) error {
	runtime.GC()
	const warmUp = -1
	for round := warmUp; round < rounds; round++ {
		for _, c := range inOrder(contenders, max(round, 0)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			var nanos float64
			var err error
			pprof.Do(ctx, pprof.Labels("contender", c.name), func(context.Context) { nanos, err = c.sample(least) })
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			if round != warmUp {
				c.nanos = append(c.nanos, nanos)
			}
		}
	}
	return nil
}

func inOrder[T any](all []T, round int) []T {
	first := round % len(all)
	order := slices.Concat(all[first:], all[:first])
	if round/len(all)%2 == 1 {
		slices.Reverse(order)
	}
	return order
}

// sample makes at least one pass, and more until the time is up.
func (c *contender) sample(least time.Duration) (nanos float64, err error) {
	var timed time.Duration
	var operations int
	for begun := time.Now(); operations == 0 || time.Since(begun) < least; {
		if c.prepare != nil {
			if err := c.prepare(); err != nil {
				return 0, err
			}
		}
		start := time.Now()
		n, err := c.pass()
		timed += time.Since(start)
		if err != nil {
			return 0, err
		}
		operations += n
	}
	return float64(timed) / float64(operations), nil
}

// checkSame is for a prepare function to check that the last pass did its work.
func checkSame[T comparable](got, want []T) error {
	if !slices.Equal(got, want) {
		return errors.New("its last pass gave a wrong result")
	}
	return nil
}
