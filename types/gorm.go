package types

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/gormfield"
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
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (Token) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (ExtendedToken) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: bigint.
func (Suid) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType tells GORM's migrator the column: uuid on PostgreSQL, text on
// SQLite, and char(36) on MySQL and MariaDB.
func (RONUUID) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.UUID)
}

// GormDBDataType is the plain type's.
func (Snowflake44Of[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType is the plain type's.
func (SuidOf[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType is the plain type's.
func (Masked[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.Integer)
}

// GormDBDataType is the plain type's.
func (RONUUIDOf[E]) GormDBDataType(db *gorm.DB, field *schema.Field) string {
	return gormfield.Column(db, field, dialect.UUID)
}

// CreateClauses prepares the field while GORM parses its model: NULL clears it, an
// idmint:"default:…" tag applies, and without the plugin a zero key is refused.
func (Snowflake44) CreateClauses(field *schema.Field) []clause.Interface {
	return gormfield.Prepare(field)
}

// CreateClauses is like [Snowflake44.CreateClauses].
func (Token) CreateClauses(field *schema.Field) []clause.Interface { return gormfield.Prepare(field) }

// CreateClauses is like [Snowflake44.CreateClauses].
func (ExtendedToken) CreateClauses(field *schema.Field) []clause.Interface {
	return gormfield.Prepare(field)
}

// CreateClauses is like [Snowflake44.CreateClauses].
func (Suid) CreateClauses(field *schema.Field) []clause.Interface { return gormfield.Prepare(field) }

// CreateClauses is like [Snowflake44.CreateClauses].
func (RONUUID) CreateClauses(field *schema.Field) []clause.Interface { return gormfield.Prepare(field) }

// CreateClauses is like [Snowflake44.CreateClauses].
func (Snowflake44Of[E]) CreateClauses(field *schema.Field) []clause.Interface {
	return gormfield.Prepare(field)
}

// CreateClauses is like [Snowflake44.CreateClauses].
func (SuidOf[E]) CreateClauses(field *schema.Field) []clause.Interface {
	return gormfield.Prepare(field)
}

// CreateClauses is like [Snowflake44.CreateClauses].
func (Masked[E]) CreateClauses(field *schema.Field) []clause.Interface {
	return gormfield.Prepare(field)
}

// CreateClauses is like [Snowflake44.CreateClauses].
func (RONUUIDOf[E]) CreateClauses(field *schema.Field) []clause.Interface {
	return gormfield.Prepare(field)
}
