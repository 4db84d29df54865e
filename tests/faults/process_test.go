//go:build linux

package faults

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
)

// process is a child, which the kernel kills if the test binary dies.
type process struct {
	cmd    *exec.Cmd
	log    string // the file that has its standard error
	exited chan struct{}
}

// startProcess runs cmd as owner, or as the current user if owner is nil.
func startProcess(t *testing.T, cmd *exec.Cmd, owner *syscall.Credential) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	succeed(t, err)
	defer log.Close()
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner, Setpgid: true, Pdeathsig: syscall.SIGKILL}
	succeed(t, cmd.Start())
	p := &process{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // most children end by a signal
		close(p.exited)
	}()
	return p
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// end signals the process and waits for it. It kills one that takes too long.
func (p *process) end(signal syscall.Signal) {
	defer time.AfterFunc(timeout, p.kill).Stop()
	_ = p.cmd.Process.Signal(signal) // it may have ended
	<-p.exited
}

func (p *process) kill() { p.end(syscall.SIGKILL) }

// output returns the end of what the process wrote to standard error.
func (p *process) output() []byte {
	text, _ := os.ReadFile(p.log) // it only adds to another error
	return text[max(0, len(text)-4000):]
}

// run runs a program to its end, and returns its output.
func run(t *testing.T, cmd *exec.Cmd, owner *syscall.Credential) []byte {
	t.Helper()
	var output bytes.Buffer
	cmd.Stdout = &output
	p := startProcess(t, cmd, owner)
	defer time.AfterFunc(timeout, p.kill).Stop()
	if <-p.exited; !cmd.ProcessState.Success() {
		t.Fatalf("%s: %s\n%s%s", cmd, cmd.ProcessState, &output, p.output())
	}
	return output.Bytes()
}

// find returns the first of the programs that exists, or skips the test.
func find(t *testing.T, candidates ...string) string {
	t.Helper()
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	testdb.Skip(t, candidates[0]+" is not installed")
	return ""
}

// unprivileged returns the user nobody if the tests run as root, and otherwise nil.
// PostgreSQL refuses to run as root.
func unprivileged(t *testing.T) *syscall.Credential {
	t.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	succeed(t, err)
	var owner syscall.Credential
	_, err = fmt.Sscan(nobody.Uid+" "+nobody.Gid, &owner.Uid, &owner.Gid)
	succeed(t, err)
	return &owner
}

// newHome makes a directory for a server. Only its creator can enter t.TempDir, and
// that path is too long for a socket.
func newHome(t *testing.T, owner *syscall.Credential) string {
	t.Helper()
	home, err := os.MkdirTemp("", "idmint-server-")
	succeed(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	if owner != nil {
		succeed(t, os.Chown(home, int(owner.Uid), int(owner.Gid)))
	}
	return home
}

var portsGiven sync.Map

// freePort stays below the range of outgoing connections, one of which could
// otherwise take a server's port while it restarts.
func freePort(t *testing.T) string {
	t.Helper()
	for range 1000 {
		port := strconv.Itoa(20000 + rand.N(10000))
		if _, given := portsGiven.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			succeed(t, listener.Close())
			return port
		}
	}
	t.Fatal("found no free port")
	return ""
}
