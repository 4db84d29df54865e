package reserve

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
)

// The identity table has one row, which names the database that the counter belongs to.
// Beside the name is a seal: a value that replication keeps, and a dump does not.
const identityTable = "idmint_suid_identity"

// brokenSeal stands for the recorded identity in a row that came from a dump.
const brokenSeal = "loaded from a dump"

// identity names a database by pairs of words, such as "timeline 00000001 database 16384".
type identity string

func (i identity) parts() map[string]string {
	parts := make(map[string]string)
	for pair := range slices.Chunk(strings.Fields(string(i)), 2) {
		parts[pair[0]] = pair[len(pair)-1]
	}
	return parts
}

// matches compares the parts that both have, since a server or a role may be unable to give one.
func (i identity) matches(other identity) bool {
	theirs := other.parts()
	for name, value := range i.parts() {
		if cmp.Or(theirs[name], value) != value {
			return false
		}
	}
	return true
}

// with adds the parts that only other has.
func (i identity) with(other identity) identity {
	ours := i.parts()
	for name, value := range other.parts() {
		if ours[name] == "" {
			i += identity(" " + name + " " + value)
		}
	}
	return i
}

// identities are which database a connection leads to, and which one its tables say it is.
type identities struct {
	live     identity
	recorded sql.Null[identity]
}

func (i identities) isSealed() bool { return i.recorded.Valid && i.recorded.V != brokenSeal }

func (i identities) isRecorded() bool { return i.isSealed() && i.live.matches(i.recorded.V) }

// needsJump reports whether the tables belong to another database, for a reason that is not yet
// dealt with. It does not when only the recorded server has changed: two primaries that
// replicate to each other would take turns to jump.
func (i identities) needsJump(known identities) bool {
	return i != known && !i.isRecorded() && (i.live != known.live || !i.isSealed())
}
