//go:build cgo

package suidhttp_test

import (
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/suidhttp"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// serveStore serves a real store over loopback.
func serveStore(t *testing.T, db testdb.Database, shard int, config suidhttp.HandlerConfig) *httptest.Server {
	t.Helper()
	store, err := sqlx.CreateSuidStore(t.Context(), db.Open(t), sqlx.Dialect(db.Dialect), shard)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(newHandler(t, store, config))
	t.Cleanup(server.Close)
	return server
}

func serveShard(t *testing.T, shard int) *httptest.Server {
	t.Helper()
	return serveStore(t, testdb.New(t, testdb.SQLite), shard, suidhttp.HandlerConfig{})
}

// generate may be called from any goroutine.
func generate(t *testing.T, generator *types.SuidGenerator, n int) (ids []types.Suid) {
	t.Helper()
	for range n {
		id, err := generator.Next(t.Context())
		if err != nil {
			t.Error(err)
			break
		}
		ids = append(ids, id)
	}
	return ids
}

func wantDistinct(t *testing.T, ids []types.Suid, want int) {
	t.Helper()
	if got := len(slices.Compact(slices.Sorted(slices.Values(ids)))); got != want {
		t.Errorf("got %d distinct IDs, want %d", got, want)
	}
}

func TestConcurrentClientsGetDistinctIDs(t *testing.T) {
	const clients, generatorsEach, idsEach = 3, 3, 2000
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		server := serveStore(t, db, 0, suidhttp.HandlerConfig{Token: "secret"})

		var wg sync.WaitGroup
		made := make([][]types.Suid, clients*generatorsEach)
		for c := range clients {
			client := newClient(t, []string{server.URL}, suidhttp.WithToken("secret"))
			for g := range generatorsEach {
				wg.Go(func() { made[c*generatorsEach+g] = generate(t, types.NewSuidGenerator(client), idsEach) })
			}
		}
		wg.Wait()
		wantDistinct(t, slices.Concat(made...), clients*generatorsEach*idsEach)
	})
}

func TestGeneratorOutlivesAllServersButOne(t *testing.T) {
	const idsBetweenLosses = 10_000 // more than a generator and its client hold
	var servers []*httptest.Server
	var urls []string
	for shard := range types.SuidShards {
		servers = append(servers, serveShard(t, shard))
		urls = append(urls, servers[shard].URL)
	}
	generator := types.NewSuidGenerator(newClient(t, urls))

	ids := generate(t, generator, idsBetweenLosses)
	for _, server := range servers[:3] {
		server.Close()
		ids = append(ids, generate(t, generator, idsBetweenLosses)...)
	}

	wantDistinct(t, ids, 4*idsBetweenLosses)
	if last := ids[len(ids)-1]; last.Shard() != 3 {
		t.Errorf("the last ID is of shard %d, want 3", last.Shard())
	}
}

func TestClientReadsTheLongestReplyOfAHandler(t *testing.T) {
	server := serveStore(t, testdb.New(t, testdb.SQLite), 0, suidhttp.HandlerConfig{MaxBlocks: 1024})
	blocks, err := newClient(t, []string{server.URL}).ReserveBlocks(t.Context(), 5000)
	if err != nil {
		t.Fatal(err)
	}
	wantDistinct(t, blocks, 1024)
}

func TestClientUsesTheTLSSettingsThatItIsGiven(t *testing.T) {
	server := httptest.NewTLSServer(newHandler(t, new(memoryStore), suidhttp.HandlerConfig{}))
	defer server.Close()

	client := newClient(t, []string{server.URL}, suidhttp.WithHTTPClient(server.Client()))
	if _, err := client.ReserveBlocks(t.Context(), 1); err != nil {
		t.Error(err)
	}
	if server.Client().CheckRedirect != nil {
		t.Error("the caller's http.Client was changed")
	}
}

type note struct {
	ID   types.Suid
	Text string
}

func openNotes(t *testing.T, client *suidhttp.Client) *gorm.DB {
	t.Helper()
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
	if err := db.Use(gormplugin.New(gormplugin.WithSuidSource(client))); err != nil {
		t.Fatal(err)
	}
	if err := db.AutoMigrate(&note{}); err != nil {
		t.Fatal(err)
	}
	return db
}

func TestGORMTakesKeysFromAServer(t *testing.T) {
	db := openNotes(t, newClient(t, []string{serveShard(t, 2).URL}))
	if err := db.Create([]note{{Text: "first"}, {Text: "second"}}).Error; err != nil {
		t.Fatal(err)
	}

	var got []note
	if err := db.Order("id").Find(&got).Error; err != nil {
		t.Fatal(err)
	}
	want := []note{{types.MustParseSuid("1o"), "first"}, {types.MustParseSuid("106"), "second"}}
	if !slices.Equal(got, want) {
		t.Errorf("stored %v, want %v", got, want)
	}
}

func TestGORMInsertFailsWhenTheServerRefuses(t *testing.T) {
	server := serveStore(t, testdb.New(t, testdb.SQLite), 0, suidhttp.HandlerConfig{Token: "secret"})
	db := openNotes(t, newClient(t, []string{server.URL}, suidhttp.WithToken("hunter2")))

	wantErrorWith(t, db.Create(&note{Text: "first"}).Error, "the bearer token is missing or wrong")
}
