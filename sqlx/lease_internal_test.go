package sqlx

import (
	"math/rand/v2"
	"testing"
	"time"
)

// EndSpan makes the committed span look used up, without waiting for that.
func (l *SnowflakeLease) EndSpan() {
	l.mu.Lock()
	defer l.mu.Unlock()
	ended, spare := *l.committed.Load(), *l.spare
	spare.start = min(spare.start, max(ended.now(), ended.cursor.lastMilli())+1)
	ended.end = ended.start
	l.spare = &spare
	l.committed.Store(&ended)
}

// WithRenewalTimeout saves a test from waiting for the usual one.
func WithRenewalTimeout(d time.Duration) LeaseOption {
	return func(c *leaseConfig) { c.renewalTimeout = d }
}

// WaitForRenewal returns when no renewal is in progress.
func (l *SnowflakeLease) WaitForRenewal() {
	l.mu.Lock()
	r := l.renewal
	l.mu.Unlock()
	if r != nil {
		<-r.done
	}
}

// JumpWallClock acts as if the writer's wall clock had jumped since the span was reserved.
func (l *SnowflakeLease) JumpWallClock(by time.Duration) {
	jumped := *l.committed.Load()
	jumped.wall = jumped.wall.Add(-by)
	l.committed.Store(&jumped)
}

func TestDefaultSpansGrowWithAge(t *testing.T) {
	config, err := newLeaseConfig(SQLite, []LeaseOption{nil})
	if err != nil {
		t.Fatal(err)
	}
	for age, want := range map[time.Duration]time.Duration{0: 5 * time.Second, 20 * time.Second: 20 * time.Second, time.Hour: time.Minute} {
		if got := config.spanLength(age); got != want {
			t.Errorf("at age %v the span is %v, want %v", age, got, want)
		}
	}
}

func TestCursorRisesWithinEachNode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for nodeBits := 1; nodeBits <= maxNodeBits; nodeBits++ {
		c, now := newCursor(nodeBits), int64(1_800_000_000_000)
		var last, node int64
		for range 20_000 {
			if random.IntN(300) == 0 {
				now, node = now+random.Int64N(5)-1, random.Int64N(1<<nodeBits)
			}
			id := c.after(last, now, node)
			if id <= last || id>>c.countBits&(1<<nodeBits-1) != node || milliOf(id) < now || milliOf(id) > max(now, milliOf(last)+1) {
				t.Fatalf("with %d node bits, node %d at %d gave %d after %d", nodeBits, node, now, id, last)
			}
			last = id
		}
	}
}
