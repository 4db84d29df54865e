package main

import (
	"errors"
	"io"
	"net"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// beCommand, in the environment, makes the test binary run as idmint.
const beCommand = "IDMINT_TEST_BE_COMMAND"

// result is all that a shell sees of one run.
type result struct {
	status         int
	stdout, stderr string
}

func idmint(args ...string) result { return pipeInto("", args...) }

func pipeInto(stdin string, args ...string) result {
	return runWith(strings.NewReader(stdin), args...)
}

func runWith(stdin io.Reader, args ...string) result {
	var stdout, stderr sharedBuffer
	status := run(args, stdin, &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// padding depends on a table's other rows. TestInspectAlignsItsColumns checks it.
var padding = regexp.MustCompile(`  +`)

func (got result) want(t *testing.T, want result) {
	t.Helper()
	if got.status != want.status {
		t.Errorf("exit status = %d, want %d", got.status, want.status)
	}
	if padding.ReplaceAllString(got.stdout, "  ") != padding.ReplaceAllString(want.stdout, "  ") {
		t.Errorf("standard output:\n%s\nwant:\n%s", got.stdout, want.stdout)
	}
	if got.stderr != want.stderr {
		t.Errorf("standard error:\n%s\nwant:\n%s", got.stderr, want.stderr)
	}
}

// wantOutput expects success, and nothing on standard error.
func (got result) wantOutput(t *testing.T, stdout string) {
	t.Helper()
	got.want(t, result{stdout: stdout})
}

// wantError expects failure with exactly this message, and no output.
func (got result) wantError(t *testing.T, message string) {
	t.Helper()
	got.want(t, result{status: 1, stderr: "idmint: " + message + "\n"})
}

// wantErrorWith is wantError for a message that is partly another package's.
func (got result) wantErrorWith(t *testing.T, part string) {
	t.Helper()
	got.want(t, result{status: 1, stderr: got.stderr})
	wantContains(t, got.stderr, part)
}

// output returns the standard output of a run that must have succeeded quietly.
func (got result) output(t *testing.T) string {
	t.Helper()
	if got.status != 0 || got.stderr != "" {
		t.Fatalf("exit status %d, with standard error:\n%s", got.status, got.stderr)
	}
	return got.stdout
}

func wantContains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from:\n%s", part, text)
	}
}

func joinLines(each ...string) string { return strings.Join(each, "\n") + "\n" }

// forbidNewFiles runs the test in an empty directory, which must stay empty.
func forbidNewFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Cleanup(func() {
		files, err := os.ReadDir(".")
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			t.Errorf("the command made the file %s", file.Name())
		}
	})
}

func listenOnLoopback(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// sharedBuffer has a lock because a block client logs from its own goroutine.
type sharedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *sharedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }
