package reserve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
)

// failure is why a statement failed.
type failure int

const (
	otherFailure failure = iota
	conflict             // it lost to another session, and may be repeated
	lockTimeout          // it waited for a lock for as long as the session allows
	denied               // the role lacks a privilege
	duplicate            // it inserts a key that exists
	refusedWrite         // the database is read-only
	missing              // it names a missing table or column, or one of another type
)

func (db *Database) failedAs(err error, kinds ...failure) bool {
	return err != nil && slices.Contains(kinds, db.backend.classify(err))
}

// byText recognises a driver's errors by their text, since the library imports no driver.
func byText(failures map[string]failure) func(error) failure {
	return func(err error) failure {
		for text, kind := range failures {
			if strings.Contains(err.Error(), text) {
				return kind
			}
		}
		return otherFailure
	}
}

// lockPatience is how long retry goes on after the session's own lock timeout has ended a
// statement. The lock may be the caller's, as when it has a SQLite transaction open.
const lockPatience = 15 * time.Second

// retry repeats work while it loses to other sessions.
func (db *Database) retry(ctx context.Context, work func() error) error {
	err := work()
	for start := time.Now(); db.failedAs(err, conflict) || db.failedAs(err, lockTimeout) && time.Since(start) < lockPatience; {
		lost := err
		if err = ctxlock.Sleep(ctx, rand.N(10*time.Millisecond)); err == nil {
			err = work()
		}
		if err != nil && ctx.Err() != nil {
			return fmt.Errorf("%w: %w", ctx.Err(), lost)
		}
	}
	return err
}
