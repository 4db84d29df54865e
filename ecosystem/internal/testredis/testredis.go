// Package testredis gives a test a key of its own on a real Redis server.
package testredis

import (
	"context"
	"crypto/rand"
	"os"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/idmint/idmint/tests/testdb"
)

// New returns a client, and a key that is deleted when the test ends. It skips the
// test if the environment names no server.
func New(t *testing.T) (client *redis.Client, key string) {
	t.Helper()
	address := os.Getenv("IDMINT_REDIS_ADDR")
	if address == "" {
		testdb.Skip(t, "set IDMINT_REDIS_ADDR to test on Redis")
	}
	client, key = redis.NewClient(&redis.Options{Addr: address, PoolSize: 1}), "idmint_test:"+rand.Text()
	t.Cleanup(func() {
		if err := client.Del(context.Background(), key).Err(); err != nil {
			t.Errorf("deleting %s: %v", key, err)
		}
		client.Close()
	})
	return client, key
}
