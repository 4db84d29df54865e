package fleet

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
)

func open(t *testing.T, database testdb.Database, plugin *gormplugin.Plugin) *gorm.DB {
	t.Helper()
	db := database.GORM(t, gorm.Config{})
	check(t, db.Use(plugin))
	return db
}

func idsIn(t *testing.T, database testdb.Database) gormplugin.Option {
	return gormplugin.WithIDDatabase(database.Open(t), sqlx.Dialect(database.Dialect))
}

// insert adds n events, and records their IDs.
func (g *given) insert(db *gorm.DB, n int) error {
	events := make([]event, n)
	err := db.Create(events).Error
	for _, e := range events {
		if e.Trace != 0 {
			g.Snowflakes = append(g.Snowflakes, int64(e.Trace))
		}
		if e.Code != 0 {
			g.Suids = append(g.Suids, int64(e.Code))
		}
	}
	return err
}

// eventually repeats try until it is true.
func eventually(t *testing.T, what string, try func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !try(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestStoresMoveToAnIDDatabase(t *testing.T) {
	testdb.Each(t, func(t *testing.T, ids testdb.Database) {
		central := gormplugin.New(gormplugin.WithSuidShard(0), idsIn(t, ids))
		for i, engine := range []testdb.Engine{ids.Engine, testdb.SQLite} {
			var all given
			tenant := newDatabase(t, engine)
			old := open(t, tenant, gormplugin.New(gormplugin.WithSuidShard(0)))
			check(t, all.insert(old, 3000*(i+1)))
			check(t, old.Exec("DELETE FROM events").Error) // now only the store knows of those IDs
			largest := slices.Max(all.Suids)

			moved := open(t, tenant, central)
			check(t, all.insert(moved, 1))
			if first := all.Suids[len(all.Suids)-1]; first <= largest {
				t.Errorf("the central store gave %d, and the old one had reached %d", first, largest)
			}
			eventually(t, "the old writer is refused", func() bool { return all.insert(old, 1000) != nil })
			check(t, all.insert(moved, 3000))
			check(t, all.insert(open(t, tenant, central), 1))
			all.wantNoDuplicates(t)

			err := tenant.GORM(t, gorm.Config{}).Use(gormplugin.New(gormplugin.WithSuidShard(0)))
			if err == nil || !strings.Contains(err.Error(), "WithIDDatabase") {
				t.Errorf("a new writer on the old store got %v, want an error that names WithIDDatabase", err)
			}
		}
	})
}

// relay passes connections on to a test's server, except while it is cut.
type relay struct {
	mu    sync.Mutex
	isCut bool
	conns []net.Conn
}

// behindRelay returns the database at the address of a new relay.
func behindRelay(t *testing.T, database testdb.Database) (testdb.Database, *relay) {
	t.Helper()
	address, err := url.Parse(database.URL)
	check(t, err)
	if _, _, err := net.SplitHostPort(address.Host); err != nil {
		testdb.Skip(t, "the DSN has no TCP host and port")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	r := new(relay)
	t.Cleanup(func() {
		listener.Close()
		r.setCut(true)
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.connect(client, address.Host)
		}
	}()
	database.DSN = strings.Replace(database.DSN, address.Host, listener.Addr().String(), 1)
	return database, r
}

func (r *relay) connect(client net.Conn, address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isCut {
		client.Close()
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		client.Close()
		return
	}
	r.conns = append(r.conns, client, server)
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go pass(client, server)
	go pass(server, client)
}

func (r *relay) setCut(isCut bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.conns {
		conn.Close()
	}
	r.isCut, r.conns = isCut, nil
}

func TestInsertsOutliveAnOutageOfTheIDDatabase(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			var all given
			ids, relay := behindRelay(t, testdb.New(t, engine))
			withSpan := func(span time.Duration) *gorm.DB {
				plugin := gormplugin.New(gormplugin.WithSuidShard(0), gormplugin.WithSnowflakeLease(sqlx.WithSpan(span)), idsIn(t, ids))
				return open(t, newDatabase(t, testdb.SQLite), plugin)
			}
			long, short := withSpan(time.Hour), withSpan(20*time.Millisecond).Omit("Code").Session(&gorm.Session{})
			check(t, all.insert(long, 1))

			relay.setCut(true)
			check(t, all.insert(long, 100))
			for field, db := range map[string]*gorm.DB{"event.Code": long, "event.Trace": short} {
				var err error
				eventually(t, "the IDs of "+field+" end", func() bool {
					err = all.insert(db, 100)
					return err != nil
				})
				if !strings.Contains(err.Error(), field) {
					t.Errorf("got the error %v, want one about %s", err, field)
				}
			}

			relay.setCut(false)
			for _, db := range []*gorm.DB{long, short} {
				eventually(t, "inserts recover", func() bool { return all.insert(db, 1000) == nil })
			}
			all.wantNoDuplicates(t)
		})
	}
}

func TestWaitForTheIDDatabaseEndsWithTheContext(t *testing.T) {
	pool := testdb.New(t, testdb.SQLite).Open(t)
	pool.SetMaxOpenConns(1)
	db := open(t, newDatabase(t, testdb.SQLite), gormplugin.New(gormplugin.WithSuidShard(0), gormplugin.WithIDDatabase(pool, sqlx.SQLite)))
	busy, err := pool.Conn(t.Context())
	check(t, err)

	var all given
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := all.insert(db.WithContext(ctx), 1000); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got the error %v, want the context's", err)
	}
	check(t, busy.Close())
	check(t, all.insert(db, 1000))
}
