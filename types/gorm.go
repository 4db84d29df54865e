package types

import (
	"database/sql"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// GormDBDataType has one side effect on every type: see typeNullableRONUUIDs.

// GORM would make a key of type "int" auto-increment, and overwrite the ID with
// LastInsertId. It leaves one of type "bigint" alone.
const integerColumn = "bigint"

const uuidColumn = "uuid"

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (Snowflake44) GormDataType() string { return integerColumn }

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (Token) GormDataType() string { return integerColumn }

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (ExtendedToken) GormDataType() string { return integerColumn }

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (Suid) GormDataType() string { return integerColumn }

// GormDataType tells GORM that the field holds a UUID.
func (RONUUID) GormDataType() string { return uuidColumn }

// GormDBDataType tells GORM's migrator the column: bigint.
func (Snowflake44) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, integerColumn)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (Token) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, integerColumn)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (ExtendedToken) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, integerColumn)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (Suid) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, integerColumn)
}

// GormDBDataType tells GORM's migrator the column: uuid on PostgreSQL, text on
// SQLite, and char(36) on MySQL and MariaDB.
func (RONUUID) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, ronColumn(db))
}

func ronColumn(db *gorm.DB) string {
	switch db.Name() {
	case "postgres":
		return uuidColumn
	case "sqlite":
		return "text" // a column declared uuid has numeric affinity
	}
	return "char(36)" // MariaDB's UUID type rejects half of all RON UUIDs
}

func gormColumn(db *gorm.DB, field *schema.Field, column string) string {
	if field == nil {
		return column
	}
	typeNullableRONUUIDs(db, field.Schema)
	switch {
	case field.TagSettings["TYPE"] != "" || field.DataType != field.GORMDataType:
		return "" // a type tag chose the column, here or on the key that this field refers to
	case field.PrimaryKey && !field.NotNull && db.Name() == "sqlite":
		return column + " NOT NULL" // SQLite would accept a NULL key
	}
	return column
}

// typeNullableRONUUIDs gives the model's sql.Null[RONUUID] fields their column.
// GORM never asks them for one, and uuid is right only on PostgreSQL, so the IDs
// that come before them in the model speak for them.
func typeNullableRONUUIDs(db *gorm.DB, model *schema.Schema) {
	if model == nil || ronColumn(db) == uuidColumn {
		return
	}
	for _, field := range model.Fields {
		if field.IndirectFieldType == reflect.TypeFor[sql.Null[RONUUID]]() && field.DataType == uuidColumn && field.TagSettings["TYPE"] == "" {
			field.DataType = schema.DataType(ronColumn(db))
		}
	}
}
