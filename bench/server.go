package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/idmint/idmint/types"
)

func serverRows() []row {
	return mapped([]engine{onSQLite, onPostgres}, func(e engine) row {
		return row{"server/" + string(e), func(ctx context.Context, s *settings) (lines [][]string, err error) {
			err = withDatabase(s, e, func(d database) error {
				return withServer(ctx, s, d, func(address string) error {
					lines, err = loadServer(ctx, s, "http://"+address+"/suid/suid.json?blocks=8")
					return err
				})
			})
			return lines, err
		}}
	})
}

func loadServer(ctx context.Context, s *settings, url string) ([][]string, error) {
	many, one := newCrowd(ctx, "64 clients", 64, url, s.load), newCrowd(ctx, "1 client", 1, url, s.load)
	if err := race(ctx, []*contender{&many.contender, &one.contender}, s.fewRounds(), 0); err != nil {
		return nil, err
	}
	blocks := slices.Concat(many.blocks, one.blocks)
	slices.Sort(blocks)
	if served := len(blocks); len(slices.Compact(blocks)) != served {
		return nil, errors.New("the server handed out a block twice")
	}
	note := fmt.Sprintf("8 blocks a request; %v; %v", many, one)
	return [][]string{comparison{[]*contender{&one.contender}, 1, note}.line(&many.contender)}, nil
}

// crowd is clients that each keep one connection, and ask again as soon as they
// have an answer. They never retry, so a refusal fails the row.
type crowd struct {
	contender

	mu        sync.Mutex
	blocks    []types.Suid
	latencies [][]float64 // of each pass, of which the first is the warm-up
}

func newCrowd(ctx context.Context, name string, size int, url string, load time.Duration) *crowd {
	clients := make([]http.Client, size)
	for i := range clients {
		clients[i] = http.Client{Transport: new(http.Transport), Timeout: time.Minute}
	}
	c := &crowd{contender: contender{name: name}}
	c.pass = func() (int, error) {
		before, deadline := len(c.blocks), time.Now().Add(load)
		c.latencies = append(c.latencies, nil)
		errs := make([]error, size)
		var group sync.WaitGroup
		for i := range clients {
			group.Go(func() {
				for again := true; again; again = errs[i] == nil && time.Now().Before(deadline) {
					errs[i] = c.request(ctx, &clients[i], url)
				}
			})
		}
		group.Wait()
		return (len(c.blocks) - before) * types.SuidsPerBlock, cmp.Or(errs...)
	}
	return c
}

func (c *crowd) request(ctx context.Context, client *http.Client, url string) error {
	start := time.Now()
	reply, err := client.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return err
	}
	latency := time.Since(start)
	var blocks []types.Suid
	if reply.StatusCode != http.StatusOK || json.Unmarshal(body, &blocks) != nil || len(blocks) == 0 {
		return fmt.Errorf("the server answered %s: %q", reply.Status, body)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.blocks = append(c.blocks, blocks...)
	pass := &c.latencies[len(c.latencies)-1]
	*pass = append(*pass, float64(latency))
	return nil
}

func (c *crowd) String() string {
	p99 := percentile(slices.Concat(c.latencies[1:]...), 99)
	return fmt.Sprintf("%s: %.2f million IDs/s, p99 %s", c.name, 1e3/median(c.nanos), formatNanos(p99))
}
