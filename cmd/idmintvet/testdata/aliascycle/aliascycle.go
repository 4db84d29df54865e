// Package aliascycle crashes Go 1.26's type checker if UserID becomes an alias.
package aliascycle

import (
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

type Request struct{ UserID UserID }

type User struct { // want `the type of User.ID, UserID, is defined over types.Snowflake44Of`
	gormplugin.Model[UserID]
}

type UserID types.Snowflake44Of[User]

func (User) IDPrefix() string { return "usr" }
