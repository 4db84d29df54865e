//go:build unix

package crashes

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestShardServersAreKilled(t *testing.T) {
	binary := buildCommand(t)
	t.Run("on sqlite", func(t *testing.T) {
		killShards(t, binary, slices.Repeat([]testdb.Engine{testdb.SQLite}, types.SuidShards))
	})
	t.Run("on each engine", func(t *testing.T) { killShards(t, binary, testdb.Engines) })
}

// killShards kills three of four servers in each round, while clients draw IDs.
func killShards(t *testing.T, binary string, engines []testdb.Engine) {
	const clientCount, idsPerDraw = 4, 3125
	var shards []*shard
	var urls []string
	for number, engine := range engines {
		shards = append(shards, newShard(t, binary, testdb.New(t, engine).URL, number))
		urls = append(urls, shards[number].url)
	}
	clients := make([]*client, clientCount)
	for i := range clients {
		source, err := suidhttp.NewClient(urls, suidhttp.WithLogger(slog.New(slog.DiscardHandler)))
		succeed(t, err)
		clients[i] = &client{generator: types.NewSuidGenerator(source)}
	}
	draw := func(c *client) error { return c.draw(t.Context(), idsPerDraw) }

	rounds := sized(4, 40)
	for round := 0; round < rounds && !t.Failed(); round++ {
		survivor := round % len(shards)
		victims := slices.Delete(slices.Clone(shards), survivor, survivor+1)
		var killing sync.WaitGroup
		killing.Go(func() {
			atOnce(t, victims, func(s *shard) error {
				time.Sleep(rand.N(5 * time.Millisecond))
				return s.kill()
			})
		})
		atOnce(t, clients, draw)
		killing.Wait()
		atOnce(t, clients, draw)
		atOnce(t, victims, func(s *shard) error { return s.start() })
	}

	var ids []types.Suid
	var perShard [types.SuidShards]int
	for _, c := range clients {
		ids = append(ids, c.ids...)
	}
	for _, id := range ids {
		perShard[id.Shard()]++
	}
	duplicates := repeats(ids, func(id types.Suid) types.Suid { return id })
	t.Logf("%d servers killed, %d IDs, by shard %v: %d duplicates", rounds*(len(shards)-1), len(ids), perShard, duplicates)
	if duplicates != 0 || slices.Contains(perShard[:], 0) {
		t.Error("want no duplicates, and IDs from every shard")
	}
}

type client struct {
	generator *types.SuidGenerator
	ids       []types.Suid
}

func (c *client) draw(ctx context.Context, n int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for range n {
		id, err := c.generator.Next(ctx)
		if err != nil {
			return err
		}
		c.ids = append(c.ids, id)
	}
	return nil
}
