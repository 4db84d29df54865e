// Package backfill gives IDs to the rows of an existing table.
//
// An ID with a past time cannot come from a generator, so its low bits are random
// and it is checked against every ID in the column. The column may have no index,
// so a first pass reads those IDs into a set of fixed size. A second pass fills the
// rows in key order, and adds the IDs that it meets.
//
// A batch commits only if all the rows that it found empty are still empty.
// Otherwise it is read again. So a run has seen every ID that another run has put
// before its own place in the table, and two runs need no lock.
package backfill

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/idtype"
)

const (
	defaultBatchSize = 200
	maxBatchSize     = 500 // an UPDATE's CASE takes quadratic time, and SQLite limits an expression's depth
	surveyBatchSize  = 5000

	// writeAttempts covers deadlocks, busy databases, cluster conflicts and lost races.
	writeAttempts = 8

	// commitDelay is how long an ID may take from its generator to a committed row.
	commitDelay = time.Second
)

// Job is the backfill of one column.
type Job struct {
	ID        *idtype.Description
	Generate  func(stmt *gorm.Statement, n int) (reflect.Value, error) // a slice of new IDs of the plain type
	BatchSize int
	Progress  func(filled, total int64)

	table *table
	taken *idSet
	start time.Time // later times belong to the generators
}

// New returns a job that lacks only Generate. It makes no query.
func New(db *gorm.DB, model *schema.Schema, field *schema.Field, id *idtype.Description) (*Job, error) {
	table, err := newTable(db, model, field, id)
	return &Job{ID: id, BatchSize: defaultBatchSize, table: table}, err
}

// Run fills the column, and returns the number of rows that it changed.
func (j *Job) Run() (filled int64, err error) {
	if j.BatchSize < 1 || j.BatchSize > maxBatchSize {
		return 0, fmt.Errorf("WithBackfillBatchSize takes 1 to %d, not %d", maxBatchSize, j.BatchSize)
	}
	j.taken, j.start = newIDSet(), time.Now().Add(time.Millisecond) // MySQL rounds a time up
	if filled, err = j.run(j.table.db.Statement.Context); err != nil && j.ID.Masked {
		err = maskedError{err}
	}
	return filled, err
}

func (j *Job) run(ctx context.Context) (filled int64, err error) {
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
	for after, more := key(nil), true; more; {
		batch, changed, err := j.fillBatch(ctx, after)
		if err != nil {
			return filled, err
		}
		if filled += int64(changed); changed > 0 && j.Progress != nil {
			j.Progress(filled, max(total, filled))
		}
		after, more = next(batch, j.BatchSize)
	}
	return filled, nil
}

// survey notes the IDs that are set. It counts the empty rows, and returns the
// latest time that an ID for one of them could collide in.
func (j *Job) survey() (empty int64, newest time.Time, err error) {
	for after, more := key(nil), true; more; {
		batch, err := j.table.read(after, surveyBatchSize)
		if err != nil {
			return 0, newest, err
		}
		for _, r := range j.emptyRows(batch) {
			if empty++; j.isPast(r) && r.created.After(newest) && j.ID.Timeline.At != nil && j.ID.Timeline.PerMilli < manyPerMilli {
				newest = r.created
			}
		}
		after, more = next(batch, surveyBatchSize)
	}
	return empty, newest, nil
}

// next returns the key to go on from, and whether rows may follow it.
func next(batch []row, limit int) (after key, more bool) {
	if len(batch) < limit {
		return nil, false
	}
	return batch[limit-1].key, true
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
