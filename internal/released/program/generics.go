package main

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// The API comparison lets the library's generics take a wider constraint. This file
// calls each of them from a generic with the released constraint, and pins the rest
// of its signature.
var (
	_ func([]types.Suid) driver.Valuer                                               = sqlx.Array[types.Suid]
	_ func(sqlx.Dialect) (string, error)                                             = sqlx.ColumnType[types.Suid]
	_ func() jsonx.Schema                                                            = jsonx.SchemaOf[types.Suid]
	_ func(uuid.UUID, int) func(*gorm.DB) *gorm.DB                                   = gormplugin.PageAfter[uuid.UUID]
	_ func(uuid.UUID, int) func(*gorm.DB) *gorm.DB                                   = gormplugin.PageBefore[uuid.UUID]
	_ func(func(types.Suid) (types.Suid, error)) error                               = conformance.TestRoundTrip[types.Suid]
	_ func(func(types.Suid) (string, error), func(string) (types.Suid, error)) error = conformance.TestText[types.Suid]
)

func useGenerics() {
	describe(aFlake, types.ParseSnowflake44)
	describe(aSuid, types.ParseSuid)
	describe(aToken, types.ParseToken)
	describe(extended, types.ParseExtendedToken)
	describe(anEvent, types.ParseRONUUID)
	fmt.Println(asNumber(aSuid), asNumber(aToken), asGUID(aFlake), asGUID(anEvent))
	fmt.Println(modelJSON(aSuid), modelJSON(uuid.NameSpaceURL))
}

func describe[T types.ID](id T, parse func(string) (T, error)) {
	check(conformance.TestText(func(id T) (string, error) {
		text, err := id.MarshalText()
		return string(text), err
	}, parse))
	check(conformance.TestRoundTrip(func(id T) (back T, err error) {
		text, err := jsonx.Marshal(id)
		if err != nil {
			return back, err
		}
		err = jsonx.Unmarshal(text, &back)
		return back, err
	}))
	schema := jsonx.SchemaOf[T]()
	fmt.Println(id, id.IsValid(), must(id.Value()), hex.EncodeToString(must(id.MarshalBinary())), must(sqlx.Array([]T{id, id}).Value()), schema.Title, schema.Pattern)
	for _, dialect := range []sqlx.Dialect{sqlx.Postgres, sqlx.MySQL, sqlx.SQLite} {
		fmt.Println(dialect, must(sqlx.ColumnType[T](dialect)))
	}
}

func asNumber[T types.IntegerID](id T) string {
	return fmt.Sprint(int64(id), " ", string(must(jsonx.Marshal(jsonx.Number[T]{ID: id}))))
}

func asGUID[T interface {
	types.ID
	UUID() uuid.UUID
}](id T) string {
	return string(must(jsonx.Marshal(jsonx.GUID[T]{ID: id})))
}

func modelJSON[T gormplugin.Key](id T) string {
	return string(must(jsonx.Marshal(gormplugin.Model[T]{ID: id, CreatedAt: noon, UpdatedAt: noon, DeletedAt: gorm.DeletedAt{}})))
}

func pageSizes[T gormplugin.Key, Row any](db *gorm.DB, id T) (after, before int) {
	var later, earlier []Row
	check(db.Scopes(gormplugin.PageAfter(id, 10)).Find(&later).Error)
	check(db.Scopes(gormplugin.PageBefore(id, 10)).Find(&earlier).Error)
	return len(later), len(earlier)
}
