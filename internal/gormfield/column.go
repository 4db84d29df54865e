package gormfield

import (
	"cmp"
	"iter"
	"slices"
	"strings"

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
		ModelsOf(db).Add(db, field.Schema)
		typeOtherUUIDs(d, field.Schema)
		if column := keptInteger(db, d, field); column != "" {
			return column
		}
	}
	switch {
	case field.TagSettings["TYPE"] != "" || field.DataType != field.GORMDataType:
		return "" // a type tag, here or on the key that this field refers to
	case field.PrimaryKey && !field.NotNull && d.NullableKeys:
		return d.Columns[storage] + " NOT NULL"
	}
	return d.Columns[storage]
}

// keptInteger returns the type that a foreign key already has, or else that of its key, if the database
// counts that key. Old tables have other types than bigint, and MySQL needs the two to match.
// Where any integer column holds an ID, every one is kept, since to change it rebuilds its table.
func keptInteger(db *gorm.DB, d *dialect.Dialect, field *schema.Field) string {
	if field.TagSettings["TYPE"] != "" || field.AutoIncrement || field.GORMDataType != schema.DataType(dialect.Integer) {
		return ""
	}
	for ref := range References(field.Schema) {
		if ref.ForeignKey == field && ref.PrimaryKey.AutoIncrement {
			return cmp.Or(storedInteger(db, field), storedInteger(db, ref.PrimaryKey))
		}
	}
	if d.LooseTypes && !field.PrimaryKey {
		return storedInteger(db, field)
	}
	return ""
}

// References yields the pairs of a key and its foreign key in a model's relations. A has-one
// or has-many child learns of its parent only once GORM has parsed that, so keep no answer.
func References(model *schema.Schema) iter.Seq[*schema.Reference] {
	return func(yield func(*schema.Reference) bool) {
		model.Relationships.Mux.RLock()
		defer model.Relationships.Mux.RUnlock()
		for _, relation := range model.Relationships.Relations {
			for _, ref := range relation.References {
				if ref.PrimaryKey != nil && !yield(ref) { // nil for the type column of a polymorphic relation
					return
				}
			}
		}
	}
}

// storedInteger returns the type of a field's column, or "" if the database has no such integer column.
func storedInteger(db *gorm.DB, field *schema.Field) string {
	reader := db.Session(&gorm.Session{NewDB: true})
	reader.DryRun = false // as in GORM's own migrator, which reads in a dry run too
	if !reader.Migrator().HasTable(field.Schema.Table) {
		return ""
	}
	columns, _ := reader.Migrator().ColumnTypes(field.Schema.Table) // the migration reads them too, and reports an error
	for _, column := range columns {
		if name := strings.ToLower(column.DatabaseTypeName()); column.Name() == field.DBName && strings.Contains(name, "int") {
			if declared, _ := column.ColumnType(); strings.Contains(declared, "unsigned") {
				return name + " unsigned"
			}
			return name
		}
	}
	return ""
}

// prepareCounted gives an ID that the database counts the data type of GORM's own
// "ID uint". Its column, and those of its foreign keys, are then the ones that they were.
// For any ID, it keeps the database from counting the key of a gorm.Model that the ID hides.
func prepareCounted(field *schema.Field) {
	if field.AutoIncrement && field.GORMDataType == schema.DataType(dialect.Integer) {
		field.Size = cmp.Or(field.Size, 64)
		if field.TagSettings["TYPE"] == "" {
			field.DataType = schema.Uint
		}
	}
	model := field.Schema
	isHidden := func(other *schema.Field) bool {
		return other.DBName == field.DBName && other != field && model.FieldsByDBName[field.DBName] == field
	}
	model.FieldsWithDefaultDBValue = slices.DeleteFunc(model.FieldsWithDefaultDBValue, isHidden)
	if i := slices.IndexFunc(model.Fields, isHidden); i >= 0 {
		model.Fields[i].HasDefaultValue = false
	}
}

// typeOtherUUIDs sets the column of the fields that hold a RONUUID and have no
// GormDBDataType for GORM to call: a sql.Null, and a foreign key of another type.
// GORM would declare them "uuid" in every database, and still does if no ID field precedes them.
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
	for ref := range References(model) {
		if key := ref.PrimaryKey; key.TagSettings["TYPE"] == "" && idtype.Of(key.IndirectFieldType) != nil && idtype.Of(ref.ForeignKey.IndirectFieldType) == nil {
			setColumn(ref.ForeignKey)
		}
	}
}
