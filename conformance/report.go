package conformance

import (
	"errors"
	"fmt"

	"github.com/idmint/idmint/types"
)

// errSilentFault marks a fault that the kit found in a result which came with no
// error. It does not count as a refusal.
var errSilentFault = errors.New("malformed result")

// report collects the failures of one ID type.
type report struct {
	typeName string
	failures []error
}

func (r *report) fail(action string, err error) {
	r.failures = append(r.failures, fmt.Errorf("%s: %s: %w", r.typeName, action, err))
}

// want checks that call returns the expected result.
func want[R comparable](r *report, action string, expected R, call func() (R, error)) {
	defer r.catchPanic(action)
	switch got, err := call(); {
	case err != nil:
		r.fail(action, err)
	case got != expected:
		r.fail(action, fmt.Errorf("got %q, want %q", fmt.Sprint(got), fmt.Sprint(expected)))
	}
}

// wantRefusal checks that call fails, and not with the other class of error.
func wantRefusal[R any](r *report, action string, class error, call func() (R, error)) {
	defer r.catchPanic(action)
	got, err := call()
	hasClass := errors.Is(err, types.ErrSyntax) || errors.Is(err, types.ErrRange)
	switch {
	case err == nil:
		r.fail(action, fmt.Errorf("got %q, want an error", fmt.Sprint(got)))
	case errors.Is(err, errSilentFault):
		r.fail(action, err)
	case hasClass && !errors.Is(err, class):
		r.fail(action, fmt.Errorf("the error does not wrap %q: %w", class.Error(), err))
	}
}

func (r *report) catchPanic(action string) {
	if cause := recover(); cause != nil {
		r.fail(action, fmt.Errorf("panic: %v", cause))
	}
}
