//go:build linux

package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// shortestJump is the least distance, in blocks, by which a store jumps by default.
const shortestJump = 1 << 20

// ledger starts writers, and holds every ID that they gave out and all that they logged.
type ledger struct {
	t *testing.T

	mu         sync.Mutex
	suids      []types.Suid
	snowflakes []types.Snowflake44
	log        strings.Builder
}

// newLedger fails the test at its end if any ID was given out twice.
func newLedger(t *testing.T) *ledger {
	l := &ledger{t: t}
	t.Cleanup(func() {
		suids, snowflakes := repeats(l.suids), repeats(l.snowflakes)
		t.Logf("%d of %d Suids and %d of %d Snowflakes repeat", suids, len(l.suids), snowflakes, len(l.snowflakes))
		if suids+snowflakes > 0 || len(l.suids) == 0 && !t.Skipped() {
			t.Fail()
		}
		if t.Failed() && l.log.Len() > 0 {
			t.Logf("the writers logged:\n%s", &l.log)
		}
	})
	return l
}

func repeats[ID ~int64](ids []ID) int {
	return len(ids) - len(slices.Compact(slices.Sorted(slices.Values(ids))))
}

func (l *ledger) highestBlock() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Max(l.suids).Block()
}

func (l *ledger) logged() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.log.String()
}

func (l *ledger) wantNoJump() {
	l.t.Helper()
	if block := l.highestBlock(); block >= shortestJump {
		l.t.Errorf("the store jumped to block %d", block)
	}
}

// pool is the size of a writer's pool, which decides how it reserves.
type pool int

const (
	// onlyConnection makes a writer reserve inside its own transactions.
	onlyConnection pool = 1
	// spareConnection makes a writer commit blocks and spans, and draw on those.
	spareConnection pool = 2
)

// writer is a process that runs runWriter.
type writer struct {
	ledger  *ledger
	pool    pool
	process *process
	input   io.Writer
	replies *json.Decoder
}

// start runs a writer, and opens its store and lease.
func (l *ledger) start(database testdb.Database, size pool) *writer {
	l.t.Helper()
	w := l.launch(database, size)
	w.must("open", 0)
	return w
}

// launch runs a writer that has not touched the database yet.
func (l *ledger) launch(database testdb.Database, size pool) *writer {
	l.t.Helper()
	self, err := os.Executable()
	succeed(l.t, err)
	cmd := exec.Command(self, database.Driver, database.DSN, strconv.Itoa(int(size)))
	cmd.Env = append(os.Environ(), writerVariable+"=1")
	input, err := cmd.StdinPipe()
	succeed(l.t, err)
	output, err := cmd.StdoutPipe()
	succeed(l.t, err)
	p := startProcess(l.t, cmd, nil)
	l.t.Cleanup(p.kill)
	return &writer{l, size, p, input, json.NewDecoder(output)}
}

// do sends one command, and enters the IDs of its reply in the ledger.
func (w *writer) do(verb string, n int) (reply, error) {
	defer time.AfterFunc(timeout, w.process.kill).Stop()
	var r reply
	_, err := fmt.Fprintln(w.input, verb, n)
	if err := errors.Join(err, w.replies.Decode(&r)); err != nil {
		return r, fmt.Errorf("%s: the writer stalled or ended: %w\n%s", verb, err, w.process.output())
	}
	l := w.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	l.suids, l.snowflakes = append(l.suids, r.Suids...), append(l.snowflakes, r.Snowflakes...)
	l.log.WriteString(r.Log)
	if r.Error != "" {
		return r, fmt.Errorf("%s: %s", verb, r.Error)
	}
	return r, nil
}

func (w *writer) must(verb string, n int) reply {
	w.ledger.t.Helper()
	r, err := w.do(verb, n)
	succeed(w.ledger.t, err)
	return r
}

// round gives out n Suids and some Snowflakes, in the way that the writer's pool stands for.
func (w *writer) round(n int) error {
	first, second := "suids", "snowflakes"
	if w.pool == onlyConnection {
		first, second = "begin", "commit"
	}
	if _, err := w.do(first, n); err != nil {
		return err
	}
	_, err := w.do(second, min(n, 100))
	return err
}

// write has each writer in turn complete a round. It retries, as an application
// does, since a fault leaves dead connections in the pools.
func write(n int, writers ...*writer) {
	for _, w := range writers {
		w.ledger.t.Helper()
		succeed(w.ledger.t, eventually(func() error { return w.round(n) }))
	}
}

// keepWriting has the writers make rounds at once, whatever errors they get. The
// function that it returns stops them.
func keepWriting(n int, pause time.Duration, writers ...*writer) (stop func()) {
	stopped := make(chan struct{})
	var group sync.WaitGroup
	for _, w := range writers {
		group.Go(func() {
			for {
				_ = w.round(n) // callers check for progress afterwards
				select {
				case <-stopped:
					return
				case <-time.After(pause):
				}
			}
		})
	}
	return sync.OnceFunc(func() {
		close(stopped)
		group.Wait()
	})
}

// writeAtOnce has the writers complete so many rounds each, all at the same time.
// Only a writer's own transaction may fail, and is then repeated.
func writeAtOnce(rounds, n int, writers ...*writer) {
	var group sync.WaitGroup
	for _, w := range writers {
		group.Go(func() {
			for range rounds {
				err := w.round(n)
				if err != nil && w.pool == onlyConnection {
					err = eventually(func() error { return w.round(n) })
				}
				if err != nil {
					w.ledger.t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

func stop(writers ...*writer) {
	for _, w := range writers {
		w.process.kill()
	}
}
