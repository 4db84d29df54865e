package idstring

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Link struct {
	ID      types.Suid
	OwnerID *testids.UserID
	Status  testids.Status
	Slug    string
	Orders  []Order
}

type Order struct {
	ID     testids.OrderID
	LinkID types.Suid
}

// Audit keeps IDs as text.
type Audit struct {
	ID      string
	OwnerID string
}

func _(ctx context.Context, db *gorm.DB, id types.Suid, order *testids.OrderID, event types.RONUUID, flake types.Snowflake44) {
	db.Delete(&Link{}, id.String())                     // want `GORM runs the string id.String\(\) as SQL.*pass id itself`
	db.First(&Order{}, order.String())                  // want `pass order itself`
	db.Where(event.String())                            // want `pass event itself`
	db.Not(flake.String())                              // want `pass flake itself`
	db.Take(&Link{}, fmt.Sprint(id))                    // want `GORM runs the string fmt.Sprint\(id\)`
	db.Preload("Orders", order.String()).Find(&Audit{}) // want `pass order itself`
	gorm.G[Link](db).Where(id.String()).First(ctx)      // want `pass id itself`

	db.First(&Order{}, string(*order)) // want `GORM runs the string string\(\*order\)`

	text := id.String()
	db.First(&Link{}, text) // want `GORM runs the string id.String\(\)`

	var texts []string
	texts = append(texts, id.String())
	db.Find(&[]Link{}, texts) // the plugin reads these

	db.First(&Audit{}, id.String()) // want `write "id = \?" before it`
	fmt.Println()
}

func _[T types.AnyID](db *gorm.DB, model any, id T) {
	db.First(model, id.String()) // want `pass id itself`
}

func _(db *gorm.DB, id types.Suid, flake types.Snowflake44, column types.Token, other fmt.Stringer, rest []any) {
	db.First(&Link{}, id)
	db.First(&Link{}, other.String())
	db.First(&Link{}, rest...)
	db.Where(column.String(), 1)
	db.First(&Audit{}, flake.String())
	db.Find(&[]Audit{}, []string{id.String()})
	(*gorm.DB).Where(db, id)

	changed := id.String()
	changed = "slug = '" + changed + "'"
	db.First(&Link{}, changed)
}
