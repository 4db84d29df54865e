package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// idmint builds the command on first use, and returns its path.
func (s *settings) idmint(ctx context.Context) (string, error) {
	if s.command == "" {
		build := exec.CommandContext(ctx, "go", "build", "-o", s.dir, "./cmd/idmint")
		build.Dir = ".."
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building idmint, which works only from the bench directory: %w\n%s", err, output)
		}
		s.command = filepath.Join(s.dir, "idmint")
	}
	return s.command, nil
}

var loggedAddress = regexp.MustCompile(`\baddr=(127\.0\.0\.1:\d+)`)

// withServer runs "idmint serve" on loopback until use returns.
func withServer(ctx context.Context, s *settings, d database, use func(address string) error) error {
	idmint, err := s.idmint(ctx)
	if err != nil {
		return err
	}
	ctx, kill := context.WithCancel(ctx)
	defer kill()
	server := exec.CommandContext(ctx, idmint, "serve", "--db", d.dsn, "--shard", "0", "--listen", "127.0.0.1:0", "--init")
	log, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	defer func() {
		kill()
		_ = server.Wait() // it reports the kill
	}()

	tooSlow := time.AfterFunc(time.Minute, kill)
	defer tooSlow.Stop()
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := loggedAddress.FindStringSubmatch(lines.Text()); match != nil {
			tooSlow.Stop()
			go func() { _, _ = io.Copy(io.Discard, log) }() // a full pipe would stall the server
			return use(match[1])
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return fmt.Errorf("idmint serve did not start: %s", &said)
}
