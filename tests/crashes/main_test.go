//go:build unix

// These tests look for duplicate keys and lost rows while real writers and block servers
// are killed and paused. They are small by default. This runs them at a million IDs each:
//
//	go test -v -timeout 30m ./tests/crashes -full

package crashes

import (
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"
)

var full = flag.Bool("full", false, "run at full size, which takes minutes")

// patience bounds every wait for a process. Progress, not time, drives the tests.
const patience = 2 * time.Minute

// TestMain turns the test binary into a writer when a test starts it as one.
func TestMain(m *testing.M) {
	if config := os.Getenv(writerVariable); config != "" {
		fmt.Fprintln(os.Stderr, runWriter(config))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func sized(quick, large int) int {
	if *full {
		return large
	}
	return quick
}

// await reports whether done became true in time.
func await(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func atOnce[E any](t *testing.T, all []E, work func(E) error) {
	var group sync.WaitGroup
	for _, e := range all {
		group.Go(func() {
			if err := work(e); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}
