//go:build linux

package faults

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestBlockServerFollowsAFailover(t *testing.T) {
	program := filepath.Join(t.TempDir(), "idmint")
	build := sync.OnceValues(exec.Command("go", "build", "-o", program, "../../cmd/idmint").CombinedOutput)
	onEngines(t, func(t *testing.T, engine testdb.Engine) {
		if output, err := build(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		old, promoted := startServer(t, engine), startServer(t, engine)
		var primary atomic.Pointer[server]
		primary.Store(old)
		proxy := forward(t, &primary)
		dsn := "postgres://root@" + proxy + "/shop?sslmode=disable"
		for _, s := range []*server{old, promoted} {
			execute(t, s.admin(), "CREATE DATABASE shop")
			if engine != testdb.Postgres { // root ignores read_only
				execute(t, s.admin(), "CREATE USER app@'127.0.0.1'", "GRANT ALL ON shop.* TO app@'127.0.0.1'")
				dsn = "mysql://app@" + proxy + "/shop"
			}
		}

		address := "127.0.0.1:" + freePort(t)
		blockServer := startProcess(t, exec.Command(program, "serve", "--db", dsn, "--shard", "0", "--init", "--listen", address), nil)
		t.Cleanup(blockServer.kill)
		l := newLedger(t)
		await := func(route string, status int) {
			t.Helper()
			if err := eventually(func() error { return l.get("http://"+address+route, status) }); err != nil {
				t.Fatalf("%v\n%s", err, blockServer.output())
			}
		}
		const health, blocks = "/healthz", "/suid/suid.json?blocks=8"

		await(health, http.StatusOK)
		await(blocks, http.StatusOK)
		restore(t, promoted.database("shop"), dump(t, old.database("shop")))
		await(blocks, http.StatusOK) // the other server never learns of these

		old.demote()
		succeed(t, l.get("http://"+address+blocks, http.StatusServiceUnavailable))
		for range 5 { // more than the pool has dead connections
			succeed(t, l.get("http://"+address+health, http.StatusServiceUnavailable))
		}

		primary.Store(promoted)
		await(health, http.StatusOK)
		await(blocks, http.StatusOK)
	}, testdb.Postgres, testdb.MariaDB)
}

// demote makes a server read-only.
func (s *server) demote() {
	if s.engine != testdb.Postgres {
		execute(s.t, s.admin(), "SET GLOBAL read_only = ON")
		return
	}
	s.shutDown()
	run(s.t, s.command("touch", s.data()+"/standby.signal"), s.owner)
	s.start()
}

// forward returns an address that passes each new connection to the primary of the
// moment, and leaves open ones where they are, as a change in DNS does.
func forward(t *testing.T, primary *atomic.Pointer[server]) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	t.Cleanup(func() { listener.Close() })
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either side sees the end
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", "127.0.0.1:"+primary.Load().port)
			if err != nil {
				client.Close()
				continue
			}
			go pump(server, client)
			go pump(client, server)
		}
	}()
	return listener.Addr().String()
}

// get returns an error unless a block server answers with the status. It enters any
// blocks in the ledger.
func (l *ledger) get(url string, status int) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var blocks []types.Suid
	if response.Header.Get("Content-Type") == "application/json" {
		err = json.NewDecoder(response.Body).Decode(&blocks)
	}
	l.suids = append(l.suids, blocks...)
	if response.StatusCode != status {
		return errors.Join(err, fmt.Errorf("%s answered %s, not %d", url, response.Status, status))
	}
	return err
}
