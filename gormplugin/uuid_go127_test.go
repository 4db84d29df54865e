//go:build go1.27

package gormplugin_test

import (
	"testing"
	"time"
	"uuid"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
)

func TestStandardUUIDKeyIsFilled(t *testing.T) {
	type Device struct {
		ID   uuid.UUID `gorm:"type:char(36)"`
		Name string    `gorm:"size:40;uniqueIndex"`
	}
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db := use(t, database.GORM(t, gorm.Config{}), gormplugin.WithUUIDv7())
		check(t, db.AutoMigrate(&Device{}))
		device, twin := Device{Name: "a"}, Device{Name: "a"}
		err := db.Create(&device).Error
		if err != nil && database.Dialect == "mysql" { // its driver has a converter of its own, which refuses the type
			wantErrorText(t, err, "unsupported type uuid.UUID")
			return
		}
		check(t, err)
		equal(t, "version", device.ID[6]>>4, 7)
		wantStored(t, db, device)

		check(t, db.Clauses(doNothing).Create(&twin).Error)
		equal(t, "the key after an upsert", twin.ID, device.ID)
		ahead, err := gormplugin.NewID[uuid.UUID](db)
		check(t, err)
		equal(t, "the next ID follows", ahead.Compare(device.ID), 1)
		recent := gormplugin.CreatedBetween(time.Now().Add(-time.Hour), time.Now().Add(time.Hour))
		equal(t, "recent rows", count(t, db.Model(&Device{}).Scopes(recent)), 1)
	})
}
