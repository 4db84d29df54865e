package gormfield

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

// Column returns the column type of an ID field, or "" if a tag chose it.
func Column(db *gorm.DB, field *schema.Field, storage dialect.Storage) string {
	d := dialect.OfGORM(db.Name())
	if field == nil {
		return d.Columns[storage]
	}
	if field.Schema != nil {
		typeOtherUUIDs(d, field.Schema)
	}
	switch {
	case field.TagSettings["TYPE"] != "" || field.DataType != field.GORMDataType:
		return "" // a type tag, here or on the key that this field refers to
	case field.PrimaryKey && !field.NotNull && d.NullableKeys:
		return d.Columns[storage] + " NOT NULL"
	}
	return d.Columns[storage]
}

// prepareCounted gives an ID that the database counts the data type of GORM's own
// "ID uint". Its column, and those of its foreign keys, are then the ones that they were.
func prepareCounted(field *schema.Field) {
	if !field.AutoIncrement || field.GORMDataType != schema.DataType(dialect.Integer) {
		return
	}
	field.Size = cmp.Or(field.Size, 64)
	if field.TagSettings["TYPE"] == "" {
		field.DataType = schema.Uint
	}
	// GORM would also read the key into the field of gorm.Model that this one hides.
	model := field.Schema
	isHidden := func(other *schema.Field) bool { return other.DBName == field.DBName && other != field }
	model.FieldsWithDefaultDBValue = slices.DeleteFunc(model.FieldsWithDefaultDBValue, isHidden)
	for _, other := range model.Fields {
		other.HasDefaultValue = other.HasDefaultValue && !isHidden(other)
	}
}

// typeOtherUUIDs sets the column of the fields that hold a RONUUID and have no
// GormDBDataType for GORM to call: a sql.Null, and a foreign key of another type.
// GORM would declare them "uuid" in every database.
func typeOtherUUIDs(d *dialect.Dialect, model *schema.Schema) {
	const generic = schema.DataType(dialect.UUID)
	column := schema.DataType(d.Columns[dialect.UUID])
	setColumn := func(field *schema.Field) {
		if column != generic && field.DataType == generic && field.TagSettings["TYPE"] == "" {
			field.DataType = column
		}
	}
	for _, field := range model.Fields {
		if idtype.InNull(field.IndirectFieldType) != nil {
			setColumn(field)
		}
	}
	if d.LooseTypes {
		return // "uuid" works there, and to change a column GORM would rebuild its table
	}
	model.Relationships.Mux.RLock()
	defer model.Relationships.Mux.RUnlock()
	for _, relation := range model.Relationships.Relations {
		for _, ref := range relation.References {
			key := ref.PrimaryKey
			if key != nil && key.TagSettings["TYPE"] == "" && idtype.Of(key.IndirectFieldType) != nil && idtype.Of(ref.ForeignKey.IndirectFieldType) == nil {
				setColumn(ref.ForeignKey)
			}
		}
	}
}

var declaredUUID = regexp.MustCompile(`(?s)^(?:CREATE|ALTER) TABLE .*?([^\s(,]+) uuid\b`)

// ExplainUUIDColumn is a callback that names the likely cause of a failed migration.
// typeOtherUUIDs cannot reach a field that no ID field precedes in its model.
func ExplainUUIDColumn(db *gorm.DB) {
	if db.Error == nil {
		return
	}
	d := dialect.OfGORM(db.Name())
	column := d.Columns[dialect.UUID]
	if match := declaredUUID.FindStringSubmatch(db.Statement.SQL.String()); match != nil && column != string(dialect.UUID) && !d.LooseTypes {
		db.Error = fmt.Errorf(`%w (gormplugin: if %s holds a RONUUID, make its field that type or a pointer to it, or tag it and its key gorm:"type:%s")`,
			db.Error, match[1], column)
	}
}
