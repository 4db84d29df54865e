package idstring

import (
	"context"
	"database/sql"
	"log"

	"gorm.io/gorm"

	"github.com/idmint/idmint/cmd/idmintvet/testdata/shop"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var _ shop.Invoice

func _(ctx context.Context, db *gorm.DB, id types.Suid, user testids.UserID, status testids.Status) {
	db.Where("id = ?", id.String()).First(&Link{})                                     // want `id.String\(\) is text, but the column id holds an ID's stored form.*pass id itself`
	db.First(&Link{}, "slug = ? AND owner_id = ?", "a", user.String())                 // want `column owner_id`
	db.Table("links").Where("status", status.String())                                 // want `column status`
	db.Table("orders").Update("link_id", id.String())                                  // want `pass id itself`
	db.Table("orders").Updates(map[string]any{"link_id": id.String()})                 // want `column link_id`
	db.Table("links").Where(map[string]string{"id": id.String()})                      // want `column id`
	db.Find(&Link{}, "id IN ?", []string{id.String()})                                 // want `column id`
	db.Find(&Link{}, "id = @id", sql.Named("id", id.String()))                         // want `column id`
	db.Table("links").Where("id = ?", id.String()).Find(&Audit{})                      // want `column id`
	db.Model(&Audit{}).Joins("JOIN links l ON l.id = ?", id.String())                  // want `column id`
	db.Model(&Link{}).Association("Orders").Find(&Order{}, "link_id = ?", id.String()) // want `column link_id`
	db.Exec("DELETE FROM bills WHERE no = ?", id.String())                             // want `column no`
	gorm.G[Link](db).Where("id > ?", id.String()).Find(ctx)                            // want `column id`

	query := db.Model(&Link{})
	query.Where("id = ?", id.String()) // want `column id`

	// In every model that has the column, it holds this type.
	db.Where("link_id = ?", id.String()) // want `column link_id`
}

func _(ctx context.Context, db *sql.DB, id types.Suid) {
	db.QueryRowContext(ctx, `SELECT slug FROM "links" WHERE "id" = $1`, id.String()) // want `column id`

	// No model has this table, but the insert shows what the column holds.
	db.Exec("INSERT INTO visits (at, link) VALUES (now(), ?)", id)
	db.Query("SELECT at FROM visits WHERE link = ?", id.String()) // want `column link`
}

func _(db *gorm.DB, pool *sql.DB, id types.Suid, user testids.UserID, table string) {
	db.Where("id = ?", id).First(&Link{})
	db.Where("slug = ?", id.String()).First(&Link{})
	db.Where("id = ?", id.String()).First(&Audit{})
	db.Where("owner_id = ?", user.String())
	db.Where("link_id = ?", user.String())
	db.Model(&Link{}).Where("audits.id = ?", id.String())
	db.Model(&Link{}).Where("fn_SuidText(id) = ?", id.String())
	db.Model(&Link{}).Where("slug IN (SELECT id FROM audits WHERE owner_id = ?)", user.String())
	db.Model(&Link{}).Update("slug", id.String())
	db.Model(&Link{}).Where("owner_id", user.String()).Update("owner_id", user.String()) // the plugin reads these
	db.Table("unknown").Where("id = ?", id.String()).Find(&Link{})
	db.Table(table).Where("link_id = ?", id.String())
	db.Raw("SELECT * FROM unknown WHERE id = ?", id.String()).Find(&Link{})
	pool.Exec("INSERT INTO notes (id, link_id) VALUES (?, ?)", id.String(), id.String())
	pool.Exec("DELETE FROM "+table+" WHERE link_id = ?", id.String())
	log.Print("SELECT 1 FROM links WHERE id = ?", id.String())
}
