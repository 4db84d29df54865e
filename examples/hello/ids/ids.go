// Package ids declares the application's IDs.
package ids

import "github.com/idmint/idmint/types"

type User struct{}
type UserID = types.Snowflake44Of[User]

func (User) IDPrefix() string { return "usr" }
