// Package computed has a prefix that only a run would show.
package computed

import (
	"strings"

	"github.com/idmint/idmint/types"
)

type (
	User   struct{}
	UserID = types.SuidOf[User]
)

func (User) IDPrefix() string { return strings.ToLower("USR") }
