package types

import "testing"

// This is read as the package starts, before any test can make an ID.
var originAtStart = defaultRONClock.config.Origin

func TestDefaultOriginIsDrawnOnceAtFirstUse(t *testing.T) {
	if originAtStart != 0 {
		t.Errorf("the origin %v was drawn at start-up, so a cloned process would share it", originAtStart)
	}
	first, second := NewRONUUID(), NewRONUUID()
	if origin := first.OriginWord(); checkReplica(origin) != nil || second.OriginWord() != origin {
		t.Errorf("got %v and %v, want one valid origin", first, second)
	}
}
