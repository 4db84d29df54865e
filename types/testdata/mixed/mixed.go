// Package mixed must not compile.
package mixed

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func suspend(testids.UserID) {}

func mix(user testids.UserID, team testids.TeamID, plain types.Snowflake44, masked types.Masked[testids.User]) {
	suspend(user)
	suspend(testids.UserID(plain))
	suspend(team)
	suspend(plain)
	suspend(masked)
	_ = user == team
}
