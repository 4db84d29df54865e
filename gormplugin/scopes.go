package gormplugin

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/scope"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// CreatedBetween is a scope for the rows whose keys were made in [from, before),
// to the millisecond. It reads a range of the primary key's index, and restricts
// the statement's whole condition. A time outside the key's years, such as the
// zero time, stands for their nearer end.
//
// The key must be a Snowflake44 or a RONUUID, plain, typed or masked, or a UUID
// from a generator of version 7. Rows whose keys hold no time are left out: old
// auto-increment keys, RON names, and UUIDs of other versions. A key that is still
// tagged autoIncrement is refused.
func CreatedBetween(from, before time.Time) func(*gorm.DB) *gorm.DB {
	return scope.Scope{Name: "CreatedBetween", Condition: func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error) {
		timeline, err := timelineOf(stmt, key)
		if err != nil {
			return nil, err
		}
		conditions := []clause.Expression{
			clause.Gte{Column: clause.PrimaryColumn, Value: timeline.Bound(from)},
			clause.Lt{Column: clause.PrimaryColumn, Value: timeline.Bound(before)},
		}
		if timeline.VersionDigits != "" {
			// PostgreSQL expects a bare IN to match few rows, and would sort the whole range for a page.
			const hasVersion = "CASE WHEN SUBSTR(CAST(? AS char(36)), %d, 1) IN ('%s') THEN TRUE END"
			digits := strings.Join(strings.Split(timeline.VersionDigits, ""), "', '")
			conditions = append(conditions, gorm.Expr(fmt.Sprintf(hasVersion, timeline.VersionPlace, digits), clause.PrimaryColumn))
		}
		return clause.And(conditions...), nil
	}}.Apply
}

func timelineOf(stmt *gorm.Statement, key *schema.Field) (*idtype.Timeline, error) {
	id := describe(key)
	switch {
	case id == nil || id.Timeline == nil:
		return nil, fmt.Errorf("%s.%s is a %v, which holds no time", stmt.Schema.Name, key.Name, key.FieldType)
	case key.AutoIncrement:
		return nil, fmt.Errorf("%s.%s is auto-increment, so it holds no time: compare a column such as created_at", stmt.Schema.Name, key.Name)
	case id.Plain == uuidKey && !makesUUIDv7(stmt):
		return nil, fmt.Errorf("%s.%s is a UUID, which holds no time unless the plugin makes version 7: pass WithUUIDv7", stmt.Schema.Name, key.Name)
	}
	return id.Timeline, nil
}

// makesUUIDv7 draws a UUID and drops it, as nothing else shows a generator's version.
func makesUUIDv7(stmt *gorm.Statement) bool {
	sample, err := NewID[uuid.UUID](stmt.DB)
	return err == nil && sample.Version() == 7
}

// PageAfter is a scope for the size rows that follow id, in the order of the key.
// Pass zero for the first page, and then each page's last ID, which must have the
// key's type. It restricts the statement's whole condition, and reads a range of the
// primary key's index, however deep the page. A statement with another order is refused.
//
// Update and Delete change only the page's rows. Count counts every row that follows
// id. Under a composite key, a page also has the rows that share its last ID.
func PageAfter[T AnyKey](id T, size int) func(*gorm.DB) *gorm.DB {
	return page[T]("PageAfter", clause.Gt{Column: clause.PrimaryColumn, Value: id}, scope.Page{Size: size})
}

// PageBefore is like [PageAfter], in reverse: for IDs that sort by time, the
// newest rows come first.
func PageBefore[T AnyKey](id T, size int) func(*gorm.DB) *gorm.DB {
	var start clause.Expression = clause.Lt{Column: clause.PrimaryColumn, Value: id}
	if id == *new(T) {
		start = clause.Gte{Column: clause.PrimaryColumn, Value: id} // every key
	}
	return page[T]("PageBefore", start, scope.Page{Size: size, Descending: true})
}

func page[T AnyKey](name string, start clause.Expression, page scope.Page) func(*gorm.DB) *gorm.DB {
	return scope.Scope{Name: name, Page: &page, Condition: func(stmt *gorm.Statement, key *schema.Field) (clause.Expression, error) {
		if id, cursor := describe(key), reflect.TypeFor[T](); id == nil || id.Type != cursor {
			return nil, fmt.Errorf("%s.%s is a %v, and the cursor is a %v", stmt.Schema.Name, key.Name, key.FieldType, cursor)
		}
		return start, nil
	}}.Apply
}

// OrderByEnum is a scope that sorts by an enum column, in the members' declared
// order: unset and NULL first, and members that this program does not know last.
//
// GORM runs scopes after the rest of a chain, so it follows every Order but one by
// the key. To break its ties by another column, put that Order in a later scope.
func OrderByEnum[T types.Enum](column string, desc bool) func(*gorm.DB) *gorm.DB {
	return func(db *gorm.DB) *gorm.DB { return scope.OrderByEnum(db, idtype.For[T](), column, desc) }
}
