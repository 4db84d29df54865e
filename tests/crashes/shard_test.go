//go:build unix

package crashes

import (
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

func buildCommand(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "idmint")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/idmint").CombinedOutput(); err != nil {
		t.Fatalf("building the command: %v\n%s", err, out)
	}
	return binary
}

// shard is one "idmint serve", behind a relay that keeps its address across
// restarts. A port that was let go could be taken by any other program.
type shard struct {
	t           *testing.T
	binary, dsn string
	number      int

	url     string
	server  *process
	backend atomic.Pointer[string] // nil while the server is down
}

func newShard(t *testing.T, binary, dsn string, number int) *shard {
	t.Helper()
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	t.Cleanup(func() { relay.Close() })
	s := &shard{t: t, binary: binary, dsn: dsn, number: number, url: "http://" + relay.Addr().String()}
	go func() {
		for {
			client, err := relay.Accept()
			if err != nil {
				return
			}
			go s.forward(client)
		}
	}()
	succeed(t, s.start("--init"))
	return s
}

func (s *shard) forward(client net.Conn) {
	defer client.Close()
	address := s.backend.Load()
	if address == nil {
		return
	}
	server, err := net.Dial("tcp", *address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

var loggedAddress = regexp.MustCompile(`addr=(127\.0\.0\.1:\d+)`)

func (s *shard) start(flags ...string) (err error) {
	args := append([]string{"serve", "--db", s.dsn, "--shard", strconv.Itoa(s.number), "--listen", "127.0.0.1:0"}, flags...)
	if s.server, err = startProcess(s.t, exec.Command(s.binary, args...)); err != nil {
		return err
	}
	return s.server.await("an address", func() bool {
		match := loggedAddress.FindStringSubmatch(strings.Join(s.server.stderr.lines(), "\n"))
		if match != nil {
			s.backend.Store(&match[1])
		}
		return match != nil
	})
}

func (s *shard) kill() error {
	s.backend.Store(nil)
	return s.server.kill()
}
