package fleet

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/gob"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

var scale = flag.Int("scale", 1, "multiplies the batches of each writer")

const (
	jobVariable = "IDMINT_FLEET_JOB"
	burstSize   = 1000
)

// TestMain makes the test binary a writer, if it was started as one.
func TestMain(m *testing.M) {
	encoded, isWriter := os.LookupEnv(jobVariable)
	if !isWriter {
		os.Exit(m.Run())
	}
	var j job
	err := json.Unmarshal([]byte(encoded), &j)
	if err == nil {
		err = j.run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// event has no unique index on its IDs, so the database lets a duplicate in.
type event struct {
	Trace types.Snowflake44 `idmint:"auto"`
	Code  types.Suid        `idmint:"auto"`
}

// job is what one writer does.
type job struct {
	Database      testdb.Database
	IDDatabase    *testdb.Database
	Suids         bool
	Batches, Size int
	Bursts        int  // of IDs from NewID, after each batch
	Transactions  bool // with a pool of one; every third is rolled back
}

// given is every ID that writers were given, whether or not a row has it.
type given struct{ Snowflakes, Suids []int64 }

var errRollBack = errors.New("roll back")

func (j job) open() (*gorm.DB, error) {
	var options []gormplugin.Option
	if j.Suids {
		options = append(options, gormplugin.WithSuidShard(0))
	}
	if j.IDDatabase != nil {
		pool, err := sql.Open(j.IDDatabase.Driver, j.IDDatabase.DSN)
		if err != nil {
			return nil, err
		}
		options = append(options, gormplugin.WithIDDatabase(pool, sqlx.Dialect(j.IDDatabase.Dialect)))
	}
	pool, err := sql.Open(j.Database.Driver, j.Database.DSN)
	if err != nil {
		return nil, err
	}
	if j.Transactions {
		pool.SetMaxOpenConns(1)
	}
	db, err := gorm.Open(j.Database.Dialector(pool), &gorm.Config{Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	return db, db.Use(gormplugin.New(options...))
}

// run says when it is ready, starts when its input ends, and then writes the IDs that it was given.
func (j job) run() error {
	db, err := j.open()
	if err != nil {
		return err
	}
	if !j.Suids {
		db = db.Omit("Code").Session(&gorm.Session{})
	}
	fmt.Println("ready")
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	var all given
	for n := range j.Batches {
		events := make([]event, j.Size)
		if err := j.insert(db, events, n%3 == 2); err != nil && !errors.Is(err, errRollBack) {
			return err
		}
		for _, e := range events {
			all.Snowflakes = append(all.Snowflakes, int64(e.Trace))
			if j.Suids {
				all.Suids = append(all.Suids, int64(e.Code))
			}
		}
		if err := all.drawBursts(db, j.Bursts); err != nil {
			return err
		}
	}
	return gob.NewEncoder(os.Stdout).Encode(all)
}

// drawBursts calls NewID in the same milliseconds as the other writers. Only there can their IDs meet.
func (g *given) drawBursts(db *gorm.DB, n int) error {
	const tick = 5 * time.Millisecond
	for range n {
		time.Sleep(time.Until(time.Now().Truncate(tick).Add(tick)))
		for range burstSize {
			id, err := gormplugin.NewID[types.Snowflake44](db)
			if err != nil {
				return err
			}
			g.Snowflakes = append(g.Snowflakes, int64(id))
		}
	}
	return nil
}

func (j job) insert(db *gorm.DB, events []event, rollBack bool) error {
	if !j.Transactions {
		return db.Create(events).Error
	}
	return db.Transaction(func(tx *gorm.DB) error {
		if err := tx.Create(events).Error; err != nil || !rollBack {
			return err
		}
		return errRollBack
	})
}

// runWriters runs each job in a process of its own, all at once, and checks that no ID was given twice.
func runWriters(t *testing.T, jobs []job) {
	t.Helper()
	type writer struct {
		*exec.Cmd
		start  io.Closer
		output *bufio.Reader
		log    bytes.Buffer
	}
	var writers []*writer
	want := 0
	for _, j := range jobs {
		j.Batches *= *scale
		want += j.Batches * (j.Size + j.Bursts*burstSize)
		encoded, err := json.Marshal(j)
		check(t, err)
		w := &writer{Cmd: exec.CommandContext(t.Context(), os.Args[0])}
		w.Env, w.Stderr = append(os.Environ(), jobVariable+"="+string(encoded)), &w.log
		w.start, err = w.StdinPipe()
		check(t, err)
		output, err := w.StdoutPipe()
		check(t, err)
		check(t, w.Start())
		w.output = bufio.NewReader(output)
		writers = append(writers, w)
	}
	for _, w := range writers {
		_, _ = w.output.ReadString('\n') // a writer that has failed is reported below
	}
	for _, w := range writers {
		check(t, w.start.Close())
	}
	var all given
	for _, w := range writers {
		var own given
		if err := errors.Join(gob.NewDecoder(w.output).Decode(&own), w.Wait()); err != nil {
			t.Errorf("a writer failed: %v: %s", err, &w.log)
		}
		all.Snowflakes, all.Suids = append(all.Snowflakes, own.Snowflakes...), append(all.Suids, own.Suids...)
	}
	if len(all.Snowflakes) != want {
		t.Errorf("got %d Snowflake44s, want %d", len(all.Snowflakes), want)
	}
	all.wantNoDuplicates(t)
}

func (g given) wantNoDuplicates(t *testing.T) {
	t.Helper()
	for name, ids := range map[string][]int64{"Snowflake44s": g.Snowflakes, "Suids": g.Suids} {
		if distinct := slices.Compact(slices.Sorted(slices.Values(ids))); len(distinct) != len(ids) {
			t.Errorf("%d of %d %s are duplicates", len(ids)-len(distinct), len(ids), name)
		}
	}
}

// newDatabase returns one that has the table of events, and whose writers wait for each other.
func newDatabase(t *testing.T, engine testdb.Engine) testdb.Database {
	t.Helper()
	database := testdb.New(t, engine)
	if engine == testdb.SQLite {
		database.DSN += "&_busy_timeout=300000"
	}
	check(t, database.GORM(t, gorm.Config{}).AutoMigrate(&event{}))
	return database
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
