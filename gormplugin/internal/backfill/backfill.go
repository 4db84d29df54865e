// Package backfill gives IDs to the rows of an existing table.
//
// An ID with a past time cannot come from a generator, so its low bits are random
// and it is checked against every ID in the column. The column may have no index,
// so a first pass reads those IDs into a set of hashes. A second pass fills the
// rows in key order, and adds the IDs that it meets.
//
// A batch commits only if all the rows that it found empty are still empty.
// Otherwise it is read again. So a run has seen every ID that another run has put
// before its own place in the table, and two runs need no lock.
package backfill

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/idtype"
)

const (
	maxBatchSize    = 500 // an UPDATE's CASE takes quadratic time, and SQLite limits an expression's depth
	surveyBatchSize = 5000

	// writeAttempts covers deadlocks, busy databases, cluster conflicts and lost races.
	writeAttempts = 8

	// commitDelay is how long an ID may take from its generator to a committed row.
	commitDelay = time.Second

	// A row tries its own millisecond first. If that is nearly full, it tries
	// windows of later ones that double in length, up to about a minute.
	triesPerWindow = 32
	windows        = 17

	generateRounds = 1000
)

// Job is the backfill of one column.
type Job struct {
	Field     *schema.Field
	ID        *idtype.Description
	Generate  func(stmt *gorm.Statement, field *schema.Field, n int) (reflect.Value, error) // a slice of new IDs of the plain type
	BatchSize int
	Progress  func(filled, total int64)

	table *table
	taken idSet
	start time.Time // later times belong to the generators
}

// Run fills the column, and returns the number of rows that it changed.
func (j *Job) Run(db *gorm.DB) (filled int64, err error) {
	if j.BatchSize < 1 || j.BatchSize > maxBatchSize {
		return 0, fmt.Errorf("WithBackfillBatchSize takes 1 to %d, not %d", maxBatchSize, j.BatchSize)
	}
	if j.table, err = openTable(db, j.Field, j.ID); err != nil {
		return 0, err
	}
	ctx := j.table.db.Statement.Context
	size, err := j.table.count(j.table.db, "")
	if err != nil {
		return 0, err
	}
	j.taken, j.start = newIDSet(size), time.Now().Add(time.Millisecond) // MySQL rounds a time up
	total, newest, err := j.survey()
	if settled := newest.Add(commitDelay); err == nil && settled.After(j.start) {
		// The application may have made IDs of the same millisecond, and not yet committed them.
		if err = ctxlock.Sleep(ctx, time.Until(settled)); err == nil {
			total, _, err = j.survey()
		}
	}
	if err != nil || total == 0 {
		return 0, err
	}
	for after := key(nil); ; {
		batch, changed, err := j.fillBatch(ctx, after)
		if err != nil && j.ID.Masked {
			err = maskedError{err}
		}
		if err != nil {
			return filled, err
		}
		if filled += int64(changed); changed > 0 && j.Progress != nil {
			j.Progress(filled, max(total, filled))
		}
		if len(batch) < j.BatchSize {
			return filled, nil
		}
		after = batch[len(batch)-1].key
	}
}

// survey notes the IDs that are set. It counts the empty rows, and returns the
// latest time that an ID for one of them could collide in.
func (j *Job) survey() (empty int64, newest time.Time, err error) {
	for after := key(nil); ; {
		batch, err := j.table.read(after, surveyBatchSize)
		for _, r := range j.emptyRows(batch) {
			if empty++; j.isPast(r) && r.created.After(newest) {
				newest = r.created
			}
		}
		if err != nil || len(batch) < surveyBatchSize {
			return empty, newest, err
		}
		after = batch[len(batch)-1].key
	}
}

// emptyRows returns the rows that lack an ID, and notes the IDs of the others.
func (j *Job) emptyRows(batch []row) (empty []row) {
	for _, r := range batch {
		if r.id == "" {
			empty = append(empty, r)
		} else {
			j.taken.add(r.id)
		}
	}
	return empty
}

func (j *Job) fillBatch(ctx context.Context, after key) (batch []row, changed int, err error) {
	for attempt := 1; ; attempt++ {
		if batch, err = j.table.read(after, j.BatchSize); err != nil {
			return nil, 0, err
		}
		empty := j.emptyRows(batch)
		if len(empty) == 0 {
			return batch, 0, nil
		}
		ids, err := j.newIDs(empty)
		if err != nil {
			return nil, 0, err
		}
		if err = j.table.write(empty, ids); err == nil || attempt == writeAttempts {
			return batch, len(empty), err
		}
		if err := ctxlock.Sleep(ctx, rand.N(4*time.Millisecond<<attempt)); err != nil {
			return nil, 0, err
		}
	}
}

// maskedError hides the stored integers that a database quotes in its messages.
type maskedError struct{ error }

var storedInteger = regexp.MustCompile(`[0-9]{15,}`)

func (e maskedError) Error() string {
	return storedInteger.ReplaceAllString(e.error.Error(), "(masked)")
}
func (e maskedError) Unwrap() error { return e.error }

// newIDs returns the stored form of an ID for each row. None is in the column.
func (j *Job) newIDs(rows []row) ([]driver.Value, error) {
	ids := make([]driver.Value, len(rows))
	var wanting []int
	for i, r := range rows {
		if ids[i] = j.pastID(r); ids[i] == nil {
			wanting = append(wanting, i)
		}
	}
	for round := 0; len(wanting) > 0; round++ {
		if round == generateRounds {
			return nil, errors.New("the generator keeps making IDs that are invalid, or that the column already has")
		}
		generated, err := j.Generate(j.table.db.Statement, j.Field, len(wanting))
		if err != nil {
			return nil, err
		}
		for n, i := range wanting {
			id, isUUID := generated.Index(n).Addr().Interface().(*uuid.UUID)
			if r := rows[i]; isUUID && id.Version() == 7 && j.isPast(r) && r.created.UnixMilli() >= 0 {
				first := j.ID.Timeline.Bound(r.created).(uuid.UUID)
				copy(id[:6], first[:]) // the time
			}
			ids[i] = j.take(generated.Index(n))
		}
		wanting = slices.DeleteFunc(wanting, func(i int) bool { return ids[i] != nil })
	}
	return ids, nil
}

// take returns the stored form of an ID, or nil if that is invalid, zero or taken.
func (j *Job) take(id reflect.Value) driver.Value {
	stored, err := id.Interface().(driver.Valuer).Value()
	if err != nil || id.IsZero() || !j.taken.add(fmt.Sprint(stored)) {
		return nil
	}
	return stored
}

func (j *Job) isPast(r row) bool { return !r.created.IsZero() && r.created.Before(j.start) }

// pastID returns an ID with the row's time, or nil if there is none.
func (j *Job) pastID(r row) driver.Value {
	if !j.isPast(r) || j.ID.Timeline.At == nil {
		return nil
	}
	for try := range triesPerWindow * windows {
		at := r.created.Add(rand.N(time.Duration(1)<<(try/triesPerWindow)) * time.Millisecond)
		candidate, err := j.ID.Timeline.At(at, rand.Uint64())
		if err != nil || !at.Before(j.start) {
			break
		}
		if id := j.take(reflect.ValueOf(candidate)); id != nil {
			return id
		}
	}
	return nil
}

// idSet has one bit for each hash of an ID. It may mistake a free ID for a taken
// one, which costs another try, but never the reverse.
type idSet []uint64

var seed = maphash.MakeSeed()

// newIDSet takes two bytes for each row, so that at most one try in 16 fails, and 2 MiB for rows to come.
func newIDSet(rows int64) idSet { return make(idSet, rows/4+1<<18) }

// add reports whether the ID was free.
func (s idSet) add(id string) bool {
	hash := maphash.String(seed, id)
	word, bit := &s[hash/64%uint64(len(s))], uint64(1)<<(hash%64)
	free := *word&bit == 0
	*word |= bit
	return free
}
