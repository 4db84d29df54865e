package sqlx

import (
	"reflect"

	"github.com/idmint/idmint/types"
)

// ColumnType returns the type of a column that holds T, for use in CREATE TABLE.
// It is bigint for the integer types. For a RONUUID it is uuid on PostgreSQL,
// char(36) on MySQL and MariaDB, and text on SQLite.
//
// Declare a key NOT NULL as well: SQLite accepts NULL in such a primary key.
func ColumnType[T types.ID](d Dialect) (string, error) {
	if err := d.check(); err != nil {
		return "", err
	}
	switch {
	case reflect.TypeFor[T]() != reflect.TypeFor[types.RONUUID]():
		return "bigint", nil // on SQLite, an "integer" key would count up by itself
	case d == Postgres:
		return "uuid", nil
	case d == MySQL:
		return "char(36)", nil // MariaDB's UUID type refuses many RON UUIDs
	}
	return "text", nil // a column declared uuid has numeric affinity
}
