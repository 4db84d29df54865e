package sqlx

import (
	"context"
	"time"

	"github.com/idmint/idmint/types"
)

// drawShared takes exactly ids from the shared node, inside tx. Leasing a node
// there would lock its row until tx ends, and a rollback would waste the node.
//
// A position of the counter is a millisecond followed by a count.
func (l *SnowflakeLease) drawShared(ctx context.Context, tx Querier, ids []types.Snowflake44) error {
	now, err := l.db.now(ctx, tx)
	if err != nil {
		return err
	}
	node, perMilli := l.layout.sharedNode(), l.layout.perMilli()
	l.mu.Lock()
	milli, count := l.layout.after(l.last, now, node)
	l.mu.Unlock()

	runs, err := l.shared.take(ctx, tx, draw{atLeast: milli*perMilli + count, n: int64(len(ids)), align: 1})
	if err != nil {
		return err
	}
	for i, position := range positions(runs, len(ids)) {
		milli = position / perMilli
		ids[i] = l.layout.id(milli, node, position%perMilli)
	}
	if err := checkMilli(milli); err != nil {
		return err
	}
	l.mu.Lock()
	l.last = max(l.last, ids[len(ids)-1])
	l.mu.Unlock()

	// A burst waits for the time that it has borrowed, but never for more than its own.
	if borrowed := min(milli-now-maxLead, int64(len(ids))/perMilli); borrowed > 0 {
		return sleep(ctx, time.Duration(borrowed)*time.Millisecond)
	}
	return nil
}
