package types

import "time"

// timeRange returns the smallest IDs of two times.
func timeRange[T ID](name typeName, smallest func(time.Time) (T, error), from, before time.Time) (low, high T, err error) {
	var zero T
	if before.Before(from) {
		return zero, zero, name.timeError(before, "the period ends before it starts, at "+from.UTC().Format(time.RFC3339Nano))
	}
	if low, err = smallest(from); err != nil {
		return zero, zero, err
	}
	if high, err = smallest(before); err != nil {
		return zero, zero, err
	}
	return low, high, nil
}
