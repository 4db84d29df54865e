package gormplugin

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/types"
)

// Key is the constraint for the types of primary key that the plugin knows.
type Key interface {
	types.Snowflake44 | types.Token | types.ExtendedToken | types.Suid | types.RONUUID | uuid.UUID
}

// Model is a base model to embed in place of [gorm.Model]: a key, timestamps and
// soft delete. DeletedAt has no index, because SQLite would prefer that index to
// the key's and sort the whole table for each page.
type Model[T Key] struct {
	ID        T              `gorm:"primaryKey" json:"id"`
	CreatedAt time.Time      `json:"createdAt"`
	UpdatedAt time.Time      `json:"updatedAt"`
	DeletedAt gorm.DeletedAt `json:"deletedAt,omitzero"`
}
