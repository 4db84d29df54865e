//go:build cgo && unix

package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// serverProcess is "idmint serve" for shard 1. It is killed when the test ends.
type serverProcess struct {
	url    string
	cmd    *exec.Cmd
	stdout strings.Builder
	log    *bufio.Reader
}

func startServer(t *testing.T, dsn string, flags ...string) *serverProcess {
	t.Helper()
	args := append([]string{"serve", "--db", dsn, "--shard", "1", "--listen", "127.0.0.1:0"}, flags...)
	s := &serverProcess{cmd: exec.CommandContext(t.Context(), os.Args[0], args...)}
	s.cmd.Env = append(os.Environ(), beCommand+"=1", "GORACE=atexit_sleep_ms=0")
	s.cmd.Stdout = &s.stdout
	stderr, err := s.cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.cmd.Wait() }) // killed, or already waited for

	s.log = bufio.NewReader(stderr)
	for {
		line, err := s.log.ReadString('\n')
		if err != nil {
			t.Fatalf("the server did not start: %v", err)
		}
		if _, address, found := strings.Cut(line, "addr="); found {
			s.url = "http://" + strings.TrimSpace(address)
			return s
		}
		t.Log(line)
	}
}

// stop returns how the process ended, and its log since it began to serve.
func (s *serverProcess) stop(t *testing.T, signal os.Signal) result {
	t.Helper()
	if err := s.cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	log, err := io.ReadAll(s.log)
	if err != nil {
		t.Fatal(err)
	}
	_ = s.cmd.Wait() // the result has the status
	return result{s.cmd.ProcessState.ExitCode(), s.stdout.String(), string(log)}
}

func startNewServer(t *testing.T, flags ...string) *serverProcess {
	t.Helper()
	return startServer(t, testdb.New(t, testdb.SQLite).URL, append(flags, "--init")...)
}

func TestServeRepeatsNoBlockAfterItIsKilled(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		server := startServer(t, db.URL, "--init")
		get(t, server.url+"/suid/suid.json?blocks=2", nil).want(t, http.StatusOK, `["1l","2l"]`)
		server.stop(t, syscall.SIGKILL)

		server = startServer(t, db.URL)
		wantLaterBlock(t, newSuid(t, "--server", server.url), types.MustParseSuid("2l"))
	})
}

func TestServeFollowsAnAdvanceAtOnce(t *testing.T) {
	testdb.Each(t, func(t *testing.T, db testdb.Database) {
		server := startServer(t, db.URL, "--init")
		get(t, server.url+"/suid/suid.json", nil).want(t, http.StatusOK, `["1l"]`)

		idmint("advance", "--db", db.URL, "--shard", "1", "14shd").output(t)
		wantLaterBlock(t, newSuid(t, "--server", server.url), types.MustParseSuid("14shd"))
	})
}

func TestServeExitsCleanlyOnASignal(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			got := startNewServer(t).stop(t, signal)
			got.want(t, result{stderr: got.stderr})
			wantContains(t, got.stderr, "msg=stopped")
		})
	}
}

func TestServeWantsItsTokenForBlocksButNotForHealth(t *testing.T) {
	t.Setenv(tokenVariable, "secret")
	server := startNewServer(t)

	get(t, server.url+"/healthz", nil).want(t, http.StatusOK, "ok\n")
	get(t, server.url+"/suid/healthz", nil).want(t, http.StatusOK, "ok\n")
	get(t, server.url+"/suid/suid.json", nil).want(t, http.StatusUnauthorized, "the bearer token is missing or wrong\n")
	get(t, server.url+"/suid/suid.json", http.Header{"Authorization": {"Bearer secret"}}).want(t, http.StatusOK, `["1l"]`)
}

func TestServeCapsAReplyAtMaxBlocks(t *testing.T) {
	server := startNewServer(t, "--max-blocks", "3")
	get(t, server.url+"/suid/suid.json?blocks=99", nil).want(t, http.StatusOK, `["1l","2l","3l"]`)
}

func TestServeAllowsEachCORSOrigin(t *testing.T) {
	server := startNewServer(t, "--cors-origin", "https://a.test", "--cors-origin", "https://b.test")
	for origin, want := range map[string]string{"https://a.test": "https://a.test", "https://b.test": "https://b.test", "https://c.test": ""} {
		header := get(t, server.url+"/suid/suid.json", http.Header{"Origin": {origin}}).header
		if got := header.Get("Access-Control-Allow-Origin"); got != want {
			t.Errorf("%s: the allowed origin is %q, want %q", origin, got, want)
		}
	}
}

func TestServeAnswers503WhenItsStoreIsLost(t *testing.T) {
	file := testdb.New(t, testdb.SQLite).URL
	server := startServer(t, file, "--init")
	if err := os.Truncate(file, 0); err != nil {
		t.Fatal(err)
	}

	for _, route := range []string{"/suid/suid.json", "/healthz"} {
		get(t, server.url+route, nil).want(t, http.StatusServiceUnavailable, "the block store is unavailable\n")
	}
	wantContains(t, server.stop(t, syscall.SIGTERM).stderr, `level=ERROR msg="reserving Suid blocks failed"`)
}

func TestServeJumpsByItsFlagsWhenItsStoreGoesBack(t *testing.T) {
	db := testdb.New(t, testdb.Postgres)
	server := startServer(t, db.URL, "--init", "--min-jump", "1000", "--max-jump", "1010")
	get(t, server.url+"/suid/suid.json?blocks=2", nil).want(t, http.StatusOK, `["1l","2l"]`)
	if _, err := db.Open(t).Exec("ALTER SEQUENCE idmint_suid_counter RESTART"); err != nil {
		t.Fatal(err)
	}

	if block := newSuid(t, "--server", server.url).Block(); block < 1000 || block > 1020 {
		t.Errorf("the next block is %d, want 1000 to 1010 past block 2", block)
	}
	wantContains(t, server.stop(t, syscall.SIGTERM).stderr, `level=WARN msg="idmint: the Suid block store jumped`)
}

func TestServeRefusesABadJump(t *testing.T) {
	serve := []string{"serve", "--db", testdb.New(t, testdb.SQLite).URL, "--shard", "0", "--init", "--listen", "127.0.0.1:0"}
	idmint(append(serve, "--min-jump", "5")...).wantErrorWith(t, "missing [max-jump]")
	idmint(append(serve, "--min-jump", "5", "--max-jump", "4")...).wantErrorWith(t, "not 5 and 4")
}
