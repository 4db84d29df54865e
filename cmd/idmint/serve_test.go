//go:build cgo && unix

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/idmint/idmint/internal/testdb"
)

func process(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), beCommand+"=1")
	return cmd
}

// startServer returns a URL, and a function that checks a graceful shutdown.
func startServer(t *testing.T, dsn string) (url string, stop func()) {
	cmd := process(t, "serve", "--shard", "1", "--listen", "127.0.0.1:0", "--init")
	cmd.Env = append(cmd.Env, dbVariable+"="+dsn)
	pipe, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	log := bufio.NewReader(pipe)
	line, _ := log.ReadString('\n')
	_, address, ok := strings.Cut(strings.TrimSpace(line), "addr=")
	if !ok {
		t.Fatal(line)
	}
	return "http://" + address, func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		rest, _ := io.ReadAll(log)
		if err := cmd.Wait(); err != nil || !strings.Contains(string(rest), "stopped") {
			t.Errorf("after SIGTERM: %v\n%s", err, rest)
		}
	}
}

func TestServeAndAdvance(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		url, stop := startServer(t, database.URL)
		defer stop()
		expect(t, "", []string{"new", "suid", "--server", url, "-n", "2"}, 0, "1l\n105\n")
		expect(t, "", []string{"advance", "--db", database.URL, "--shard", "1", "zb"}, 0, "block 31")
		expect(t, "", []string{"new", "suid", "--db", database.URL, "--shard", "1"}, 0, "l\n")
		var out strings.Builder
		if run([]string{"new", "suid", "--server", url, "--stored"}, nil, &out, &out); len(out.String()) != len("32769\n") || out.String() < "32769" {
			t.Errorf("after advancing past block 31: %q", &out)
		}
	})
}

func TestOutageIs503(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a b?c#d%41.db")
	url, stop := startServer(t, file)
	defer stop()
	if err := os.Truncate(file, 0); err != nil {
		t.Fatal(err)
	}
	for _, route := range []string{"/suid/suid.json", "/healthz"} {
		response, err := http.Get(url + route)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusServiceUnavailable || response.Header.Get("Retry-After") != "1" {
			t.Errorf("%s: %s, %v", route, response.Status, response.Header)
		}
	}
}

func TestInspectAnswersBeforeInputEnds(t *testing.T) {
	cmd := process(t, "inspect", "token", "--json")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, "A\r")
	line, _ := bufio.NewReader(out).ReadString('\n')
	in.Close()
	if err := cmd.Wait(); err != nil || !strings.Contains(line, `"stored":"1"`) {
		t.Errorf("got %q, %v", line, err)
	}
}
