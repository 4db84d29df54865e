//go:build cgo

package browser

import (
	"bufio"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

const token = "secret"

func needNode(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		testdb.Skip(t, "install Node.js 20 or later to test the ES module")
	}
}

func TestModuleInNode(t *testing.T) {
	needNode(t)
	if output, err := exec.CommandContext(t.Context(), "node", "--test", "suid.test.mjs").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTwoClientsAtOnceGetDistinctIDs(t *testing.T) {
	const idsEach = 5000
	needNode(t)
	idmint := filepath.Join(t.TempDir(), "idmint.exe") // Windows needs the extension
	if output, err := exec.Command("go", "build", "-ldflags=-s", "-o", idmint, "../../cmd/idmint").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// The first URL answers 404, so each client has to go on to the others.
	urls := []string{serve(t, idmint, 1), serve(t, idmint, 2)}
	args := append([]string{"testdata/mint.mjs", strconv.Itoa(idsEach), token, urls[0] + "/missing"}, urls...)

	var printed [2][]string
	var clients sync.WaitGroup
	for i := range printed {
		clients.Go(func() {
			node := exec.CommandContext(t.Context(), "node", args...)
			node.Stderr = t.Output()
			output, err := node.Output()
			if err == nil {
				err = json.Unmarshal(output, &printed[i])
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()

	distinct, perShard := make(map[types.Suid]bool), make(map[int]int)
	for _, text := range slices.Concat(printed[:]...) {
		id, err := types.ParseSuid(text)
		if err != nil || id.String() != text {
			t.Fatalf("Go reads %q as %s: %v", text, id, err)
		}
		distinct[id] = true
		perShard[id.Shard()]++
	}
	if len(distinct) != 2*idsEach || perShard[1] == 0 || perShard[2] == 0 || len(perShard) != 2 {
		t.Errorf("got %d distinct IDs, by shard %v; want %d, of shards 1 and 2", len(distinct), perShard, 2*idsEach)
	}
}

// serve runs a block server until the test ends, and returns its URL.
func serve(t *testing.T, idmint string, shard int) string {
	t.Helper()
	server := exec.CommandContext(t.Context(), idmint, "serve", "--db", filepath.Join(t.TempDir(), "ids.db"), "--init",
		"--shard", strconv.Itoa(shard), "--token", token, "--listen", "127.0.0.1:0")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "addr="); found {
			return "http://" + address
		}
		t.Log(lines.Text())
	}
	t.Fatal("the server did not start")
	return ""
}
