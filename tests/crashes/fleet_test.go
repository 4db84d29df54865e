//go:build unix

package crashes

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/idmint/idmint/tests/testdb"
)

// fleet runs writer processes against one table.
type fleet struct {
	t        *testing.T
	database testdb.Database
	pool     *sql.DB
	nodeBits int
	started  time.Time

	mu      sync.Mutex
	writers []*process // indexed by row.Writer
}

// newFleet leaves the library's tables for the writers to create, all at once.
func newFleet(t *testing.T, engine testdb.Engine, nodeBits int) *fleet {
	t.Helper()
	database := testdb.New(t, engine)
	if engine == testdb.SQLite {
		database.DSN += fmt.Sprint("&_busy_timeout=", patience.Milliseconds())
	}
	f := &fleet{t: t, database: database, pool: database.Open(t), nodeBits: nodeBits, started: time.Now()}
	_, err := f.pool.Exec(createRows)
	succeed(t, err)
	return f
}

func (f *fleet) start(config writerConfig) (*process, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	config.Database, config.NodeBits, config.Writer = f.database, f.nodeBits, len(f.writers)
	encoded, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), writerVariable+"="+string(encoded), "GORACE=halt_on_error=1")
	writer, err := startProcess(f.t, cmd)
	if err == nil {
		f.writers = append(f.writers, writer)
	}
	return writer, err
}

// awaitRows waits until a writer has acknowledged n more rows.
func awaitRows(writer *process, n int) error {
	n += len(writer.stdout.lines())
	return writer.await("rows", func() bool { return len(writer.stdout.lines()) >= n })
}

// crashLoop runs one writer for each config, all at once. Each is killed at a
// random moment after it has acknowledged so many rows, and is started again.
func (f *fleet) crashLoop(configs []writerConfig, lives, rows int) {
	atOnce(f.t, configs, func(config writerConfig) error {
		for range lives {
			if err := f.live(config, rows); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *fleet) live(config writerConfig, rows int) error {
	writer, err := f.start(config)
	if err != nil {
		return err
	}
	if err := awaitRows(writer, rows); err != nil {
		_ = writer.kill()
		return err
	}
	time.Sleep(rand.N(20 * time.Millisecond))
	return writer.kill()
}
