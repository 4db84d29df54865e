// Package service shows no sign of the plugin.
package service

import "github.com/idmint/idmint/types"

func NewKey() types.Snowflake44 { return types.NewSnowflake44() }
