package idstring

import (
	"net/http"

	"gorm.io/gorm"
)

func _(db *gorm.DB, r *http.Request) {
	db.First(&Order{}, r.PathValue("id")) // want `GORM runs the request's text r.PathValue\("id"\) as SQL.*types.Parse`
	id := r.URL.Query().Get("id")
	db.Delete(&Link{}, id) // want `GORM runs the request's text id as SQL`

	db.First(&Link{}, "slug = ?", r.PathValue("slug"))
	db.First(&Audit{}, r.PathValue("id")) // its key is no ID
}
