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

	// A burst that is too far ahead waits, but only for the time that it used
	// itself: the rest may be an hour by which the database's clock stepped back.
	if milli > now+maxLead {
		return sleep(ctx, time.Duration(len(ids))*time.Millisecond/time.Duration(perMilli))
	}
	return nil
}
