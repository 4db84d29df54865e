package gormplugin

import (
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"reflect"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/types"
)

// CreatedBetween is a scope for the rows whose keys were made in [from, before),
// to the millisecond. It reads only the primary key's index. The key must be a
// Snowflake44, a RONUUID like those of [types.NewRONUUID], or a UUID of
// [WithUUIDv7]. A time outside the key's years, such as the zero time, stands
// for their nearer end.
func CreatedBetween(from, before time.Time) func(*gorm.DB) *gorm.DB {
	return keyCondition{"CreatedBetween", func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error) {
		bound, err := timeBoundOf(stmt, key)
		if err != nil {
			return nil, err
		}
		return clause.And(
			clause.Gte{Column: clause.PrimaryColumn, Value: bound(from)},
			clause.Lt{Column: clause.PrimaryColumn, Value: bound(before)},
		), nil
	}}.addTo
}

// timeBoundOf returns the function that gives the smallest key made at a time.
func timeBoundOf(stmt *gorm.Statement, key *schema.Field) (func(time.Time) driver.Valuer, error) {
	plugin, _ := stmt.Plugins[pluginName].(*Plugin)
	switch keyType := idTypeOf(key); {
	case keyType == reflect.TypeFor[types.Snowflake44]():
		return snowflakeBound, nil
	case keyType == reflect.TypeFor[types.RONUUID]():
		return ronBound, nil
	case keyType == reflect.TypeFor[uuid.UUID]() && plugin != nil && plugin.uuids.option == uuidV7Option:
		return uuidV7Bound, nil
	}
	return nil, fmt.Errorf("%s.%s is a %v, which holds no time", stmt.Schema.Name, key.Name, key.FieldType)
}

// withinEveryFormat tells a time that is too early from one that is too late.
var withinEveryFormat = time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)

func snowflakeBound(t time.Time) driver.Valuer {
	id, err := types.MinSnowflake44(t)
	if err != nil && t.After(withinEveryFormat) {
		return types.Snowflake44(1<<63 - 1)
	}
	return id
}

func ronBound(t time.Time) driver.Valuer {
	id, err := types.MinRONUUID(types.RONCalendar, t)
	if err != nil && t.After(withinEveryFormat) {
		return types.RONUUID{0x10} // the first ID of the next variety
	}
	return id
}

func uuidV7Bound(t time.Time) driver.Valuer {
	const lastMilli = 1<<48 - 1
	var id uuid.UUID
	switch {
	case t.After(time.UnixMilli(lastMilli)):
		return uuid.Max
	case t.After(time.UnixMilli(0)):
		binary.BigEndian.PutUint64(id[:], uint64(t.UnixMilli())<<16)
	}
	return id
}
