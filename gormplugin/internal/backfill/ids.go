package backfill

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/google/uuid"
)

const (
	// manyPerMilli is the number of IDs in a millisecond above which random ones do not collide.
	manyPerMilli = 1 << 48

	// A row tries its own millisecond first. If that is nearly full, it tries
	// windows of later ones that double in length, up to about a minute.
	triesPerWindow = 32
	windows        = 17

	generateRounds = 1000
)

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
			return nil, errors.New("the generator keeps making IDs that the column already has")
		}
		generated, err := j.Generate(j.table.db.Statement, len(wanting))
		if err != nil {
			return nil, err
		}
		var again []int
		for n, i := range wanting {
			if id, ok := generated.Index(n).Addr().Interface().(*uuid.UUID); ok && j.isPast(rows[i]) {
				setUUIDTime(id, rows[i].created)
			}
			if ids[i], err = stored(generated.Index(n)); err != nil {
				return nil, err
			}
			if !j.taken.add(fmt.Sprint(ids[i])) {
				again = append(again, i)
			}
		}
		wanting = again
	}
	return ids, nil
}

func (j *Job) isPast(r row) bool { return !r.created.IsZero() && r.created.Before(j.start) }

// pastID returns an ID with the row's time, or nil if there is none.
func (j *Job) pastID(r row) driver.Value {
	if !j.isPast(r) || j.ID.Timeline.At == nil {
		return nil
	}
	candidate := reflect.New(j.ID.Plain.Type).Elem()
	for try := range triesPerWindow * windows {
		at := r.created.Add(rand.N(time.Duration(1)<<(try/triesPerWindow)) * time.Millisecond)
		if !at.Before(j.start) || j.ID.Timeline.At(at, rand.Uint64(), candidate) != nil {
			break
		}
		if id, err := stored(candidate); err == nil && !candidate.IsZero() && j.taken.add(fmt.Sprint(id)) {
			return id
		}
	}
	return nil
}

// setUUIDTime changes only a version 7 UUID, whose first 48 bits are Unix milliseconds.
func setUUIDTime(id *uuid.UUID, t time.Time) {
	if milli := t.UnixMilli(); id.Version() == 7 && milli >= 0 {
		for i := range 6 {
			id[i] = byte(milli >> (40 - 8*i))
		}
	}
}

func stored(id reflect.Value) (driver.Value, error) { return id.Interface().(driver.Valuer).Value() }

// idSet is 16 MiB of bits, with one bit for each hash of an ID. It may mistake a
// free ID for a taken one, which costs another try, but never the reverse.
type idSet struct {
	seed maphash.Seed
	bits [1 << 21]uint64
}

func newIDSet() *idSet { return &idSet{seed: maphash.MakeSeed()} }

// add reports whether the ID was free.
func (s *idSet) add(id string) bool {
	hash := maphash.String(s.seed, id)
	word, bit := &s.bits[hash/64%uint64(len(s.bits))], uint64(1)<<(hash%64)
	free := *word&bit == 0
	*word |= bit
	return free
}
