package types_test

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/types"
)

func equal[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func wantError(t testing.TB, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got error %v, want %v", what, err, want)
	}
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[V any](_ V, err error) error { return err }

func at(rfc3339 string) time.Time { return must(time.Parse(time.RFC3339Nano, rfc3339)) }

func word(text string) types.RONWord { return must(types.ParseRONWord(text)) }

var noon = at("2026-06-15T12:00:00Z")

// wallClock is a clock that a test sets.
type wallClock struct{ time time.Time }

func (c *wallClock) now() time.Time { return c.time }

type ordered[T any] interface {
	types.AnyID
	Compare(T) int
}

// drawConcurrently checks that IDs rise in each of 8 goroutines and differ
// between them. It returns them all, sorted.
func drawConcurrently[T ordered[T]](t *testing.T, each int, next func() (T, error)) []T {
	t.Helper()
	drawn := make([][]T, 8)
	var group sync.WaitGroup
	for g := range drawn {
		group.Go(func() {
			for i := range each {
				id, err := next()
				if err != nil || !id.IsValid() || i > 0 && id.Compare(drawn[g][i-1]) <= 0 {
					t.Errorf("ID %d of a goroutine is %v, %v, after %v", i, id, err, drawn[g][max(i-1, 0):])
					return
				}
				drawn[g] = append(drawn[g], id)
			}
		})
	}
	group.Wait()
	all := slices.Concat(drawn...)
	slices.SortFunc(all, T.Compare)
	all = slices.Compact(all)
	equal(t, "distinct IDs", len(all), len(drawn)*each)
	return all
}
