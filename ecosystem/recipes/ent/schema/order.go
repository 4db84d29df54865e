// Package schema declares an order for ent.
package schema

import (
	"reflect"

	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/schema/field"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

var (
	bigint  = map[string]string{dialect.Postgres: "bigint", dialect.MySQL: "bigint", dialect.SQLite: "bigint"}
	uuid    = map[string]string{dialect.Postgres: "uuid", dialect.MySQL: "char(36)", dialect.SQLite: "text"}
	varchar = map[string]string{dialect.Postgres: "varchar(53)", dialect.MySQL: "varchar(53)", dialect.SQLite: "varchar(53)"}
)

// Order has an ID of each sort.
type Order struct{ ent.Schema }

// Fields gives each ID its Go type. The key has no default, since a default cannot
// fail: AssignIDs sets it.
func (Order) Fields() []ent.Field {
	return []ent.Field{
		// ent takes an Int64 key for auto-increment, and on MySQL, CreateBulk would replace it.
		byAlias("shop.OrderID", field.Other("id", shop.OrderID("")).SchemaType(bigint)),
		byAlias("shop.UserID", field.Int64("buyer").GoType(shop.UserID(0))),
		field.Int64("status").GoType(shop.Status(0)),
		field.Other("event", types.RONUUID{}).SchemaType(uuid).Default(types.NewRONUUID),
		field.Int64("coupon").GoType(types.Suid(0)).Optional().Nillable(),
		byAlias("shop.CauseID", field.Other("cause", shop.CauseID("")).SchemaType(varchar)),
	}
}

// byAlias makes ent call a typed ID, masked ID or OneOf by its alias in package shop. ent finds a
// type's name by reflection, which for a generic type gives one that does not compile.
func byAlias(alias string, f ent.Field) ent.Field {
	info := f.Descriptor().Info
	info.PkgPath, info.PkgName = reflect.TypeFor[shop.Order]().PkgPath(), "shop"
	info.Ident, info.RType.Ident = alias, alias
	return f
}
