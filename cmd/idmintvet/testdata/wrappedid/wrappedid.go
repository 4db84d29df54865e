package wrappedid

import (
	"gorm.io/gorm"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Link struct{ ID types.Suid }

type Embeds struct{ types.Suid }

func _(db *gorm.DB, number jsonx.Number[testids.UserID], guid *jsonx.GUID[types.RONUUID], embeds []Embeds) {
	db.Delete(&Link{}, embeds) // want `GORM takes a slice of Embeds for models`
	db.Delete(&Link{}, number) // want `GORM takes a jsonx.Number\[testids.UserID\] for a model and not a key`
	db.Where(guid)             // want `pass the ID itself`
	db.Where(*guid)            // want `pass the ID itself`

	db.Delete(&Link{}, embeds[0])
	db.Where(Link{ID: 1})
	db.Where([]Link{{ID: 1}})
	db.Where(nil)
}
