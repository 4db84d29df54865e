//go:build unix

package crashes

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

// process is a child that is meant to run until it is killed.
type process struct {
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

func startProcess(t *testing.T, cmd *exec.Cmd) (*process, error) {
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // kill looks at the state
		close(p.exited)
	}()
	t.Cleanup(func() { _ = p.kill() })
	return p, nil
}

// kill sends SIGKILL. It is an error if the process had ended by itself.
func (p *process) kill() error {
	_ = p.cmd.Process.Kill()
	<-p.exited
	if p.cmd.ProcessState.Exited() {
		return fmt.Errorf("a process ended by itself: %s", p.stderr.lines())
	}
	return nil
}

// await waits until done, or until the process ends.
func (p *process) await(what string, done func() bool) error {
	await(func() bool {
		select {
		case <-p.exited:
			return true
		default:
			return done()
		}
	})
	if !done() {
		return fmt.Errorf("waiting for %s, a process ended or stalled: %s", what, p.stderr.lines())
	}
	return nil
}

// output collects whole lines, and so drops one that a kill cut short.
type output struct {
	mu      sync.Mutex
	whole   []string
	partial []byte
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.partial = append(o.partial, data...)
	if end := bytes.LastIndexByte(o.partial, '\n'); end >= 0 {
		o.whole = append(o.whole, strings.Split(string(o.partial[:end]), "\n")...)
		o.partial = o.partial[end+1:]
	}
	return len(data), nil
}

func (o *output) lines() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.whole)
}
