package reserve

import (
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

// isPartOf allows for a server or a role that cannot give every part that another recorded.
func (i identity) isPartOf(whole identity) bool {
	for part := range slices.Chunk(strings.Fields(string(i)), 2) {
		if !strings.Contains(" "+string(whole)+" ", " "+strings.Join(part, " ")+" ") {
			return false
		}
	}
	return true
}

// identities are which database a connection leads to, and which one its tables say it is.
type identities struct {
	live     identity
	recorded sql.Null[identity]
}

func (i identities) isSealed() bool { return i.recorded.Valid && i.recorded.V != brokenSeal }

func (i identities) isRecorded() bool { return i.isSealed() && i.live.isPartOf(i.recorded.V) }

// needsJump reports whether the tables belong to another database, for a reason that is not yet
// dealt with. It does not when only the recorded server has changed: two primaries that
// replicate to each other would take turns to jump.
func (i identities) needsJump(known identities) bool {
	return i != known && !i.isRecorded() && (i.live != known.live || !i.isSealed())
}
