package types

import (
	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (Snowflake44) GormDataType() string { return string(dialect.Integer) }

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (Token) GormDataType() string { return string(dialect.Integer) }

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (ExtendedToken) GormDataType() string { return string(dialect.Integer) }

// GormDataType tells GORM that the column is a bigint, and not auto-increment.
func (Suid) GormDataType() string { return string(dialect.Integer) }

// GormDataType tells GORM that the field holds a UUID.
func (RONUUID) GormDataType() string { return string(dialect.UUID) }

// GormDataType is the plain type's.
func (Snowflake44Of[E]) GormDataType() string { return string(dialect.Integer) }

// GormDataType is the plain type's.
func (SuidOf[E]) GormDataType() string { return string(dialect.Integer) }

// GormDataType is the plain type's.
func (Masked[E]) GormDataType() string { return string(dialect.Integer) }

// GormDataType is the plain type's.
func (RONUUIDOf[E]) GormDataType() string { return string(dialect.UUID) }

// GormDBDataType tells GORM's migrator the column: bigint.
func (Snowflake44) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (Token) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (ExtendedToken) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (Suid) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: uuid on PostgreSQL, text on
// SQLite, and char(36) on MySQL and MariaDB.
func (RONUUID) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.UUID)
}

// GormDBDataType is the plain type's.
func (Snowflake44Of[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType is the plain type's.
func (SuidOf[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType is the plain type's.
func (Masked[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.Integer)
}

// GormDBDataType is the plain type's.
func (RONUUIDOf[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormColumn(db, field, dialect.UUID)
}

func gormColumn(db *gorm.DB, field *schema.Field, storage dialect.Storage) string {
	d := dialect.OfGORM(db.Name())
	if field == nil {
		return d.Columns[storage]
	}
	typeNullableUUIDs(d, field.Schema)
	switch {
	case field.TagSettings["TYPE"] != "" || field.DataType != field.GORMDataType:
		return "" // a type tag chose the column, here or on the key that this field refers to
	case field.PrimaryKey && !field.NotNull && d.NullableKeys:
		return d.Columns[storage] + " NOT NULL"
	}
	return d.Columns[storage]
}

// typeNullableUUIDs gives the model's sql.Null[RONUUID] fields their column. GORM
// never calls GormDBDataType on sql.Null, so this changes those fields' schema.
func typeNullableUUIDs(d *dialect.Dialect, model *schema.Schema) {
	const generic = schema.DataType(dialect.UUID)
	column := schema.DataType(d.Columns[dialect.UUID])
	if model == nil || column == generic {
		return
	}
	for _, field := range model.Fields {
		if field.DataType == generic && field.TagSettings["TYPE"] == "" && idtype.InNull(field.IndirectFieldType) != nil {
			field.DataType = column
		}
	}
}
