// Package crashes looks for duplicate keys and lost rows while real writers and
// block servers are killed and paused. It holds only tests,
// which need Unix signals.
//
// They are small by default. This runs them at a million IDs each:
//
//	go test -v -timeout 30m ./tests/crashes -full
package crashes
