// Package gormplugin gives GORM models their primary keys on insert.
//
//	db.Use(gormplugin.New())
//
// With that line, a zero key of type [types.Snowflake44] or [types.RONUUID] is
// filled before the model's hooks run. Options add [types.Suid] and [uuid.UUID]
// keys, and leases for many writers. A token key is never generated, and an
// empty one is an error.
//
// Only a model's own, single-column key is filled unasked. A struct tag changes that:
//
//	idmint:"auto"  fill this field too: a column that is no key, a part of a
//	               composite key, or an int64 that holds a Snowflake44
//	idmint:"-"     leave this field alone
//
// After an upsert, each struct holds the key of the row that is stored, or zero
// if that row cannot be found. A new key that meets an existing row is an error,
// and overwrites nothing.
package gormplugin
