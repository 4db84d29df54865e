package suidhttp

import (
	"fmt"

	"github.com/idmint/idmint/types"
)

// ledger holds each shard's highest block and its server. That is enough to refuse
// any repeat, because a store counts upwards and gets one request at a time.
type ledger [types.SuidShards]struct {
	owner   *server
	highest types.Suid
}

// enter records all the blocks of a reply, or none.
func (l *ledger) enter(from *server, blocks []types.Suid) error {
	for _, block := range blocks {
		switch shard := l[block.Shard()]; {
		case shard.owner != nil && shard.owner != from:
			return fmt.Errorf("it serves shard %d, as %s does: give each server a shard of its own", block.Shard(), shard.owner.name)
		case block <= shard.highest:
			return fmt.Errorf("block %s is not above %s, which came earlier: a cache has replayed a reply, or the store has gone back to an old backup", block, shard.highest)
		}
	}
	for _, block := range blocks {
		shard := &l[block.Shard()]
		shard.owner, shard.highest = from, max(shard.highest, block)
	}
	return nil
}
