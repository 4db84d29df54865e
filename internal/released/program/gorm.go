package main

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

type customer struct {
	gormplugin.Model[types.Snowflake44]
	Email  string `gorm:"uniqueIndex"`
	Status types.Token
	Orders []order
}

type order struct {
	ID         types.Suid
	CustomerID types.Snowflake44
	Event      types.RONUUID `idmint:"auto"`
	Receipt    uuid.UUID     `idmint:"auto"`
}

func openGORM(file string, plugin *gormplugin.Plugin) *gorm.DB {
	db := must(gorm.Open(sqlite.Open(file), &gorm.Config{Logger: logger.Discard}))
	check(db.Use(plugin))
	check(db.AutoMigrate(&customer{}, &order{}))
	return db
}

func usePlugin() {
	plugin := gormplugin.New(gormplugin.WithSnowflakeLease(sqlx.WithNodeBits(8)), gormplugin.WithSuidShard(0), gormplugin.WithUUIDv7())
	db := openGORM("shop.db", plugin)
	ann := customer{Email: "ann@example.com", Status: aToken, Orders: make([]order, 3)}
	check(db.Create(&ann).Error)
	fmt.Println(plugin.Name(), ann.ID.IsZero(), ann.Orders[0].ID, ann.Orders[2].CustomerID == ann.ID, ann.Orders[1].Receipt.Version())

	again := customer{Email: ann.Email}
	check(db.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "email"}}, DoNothing: true}).Create(&again).Error)
	var found customer
	check(db.Preload("Orders").Scopes(gormplugin.CreatedBetween(time.Now().Add(-time.Hour), time.Now().Add(time.Hour))).First(&found).Error)
	fmt.Println(again.ID == ann.ID, found.Status, len(found.Orders), found.Orders[0].Event == ann.Orders[0].Event)
	fmt.Println(pageSizes[types.Suid, order](db, ann.Orders[0].ID))

	check(db.Create(&order{ID: aSuid, CustomerID: ann.ID}).Error)
	check(plugin.AdvanceSuidsPast(db, &order{}))
	fmt.Println(must(plugin.NewSuid(db)) > aSuid, must(plugin.NewSnowflake44(db)) > ann.ID, must(plugin.NewRONUUID(db)).Version(), must(plugin.NewUUID(db)).Version())

	fixed := []gormplugin.Option{
		gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) { return aFlake, nil }),
		gormplugin.WithSuidGenerator(func(context.Context) (types.Suid, error) { return aSuid, nil }),
		gormplugin.WithRONUUIDGenerator(func() (types.RONUUID, error) { return anEvent, nil }),
		gormplugin.WithUUIDGenerator(func() (uuid.UUID, error) { return uuid.NameSpaceURL, nil }),
	}
	bob := customer{Orders: make([]order, 1)}
	check(openGORM("fixed.db", gormplugin.New(fixed...)).Create(&bob).Error)
	fmt.Println(bob.ID, bob.Orders)

	var served order
	check(openGORM("served.db", gormplugin.New(gormplugin.WithSuidSource(&countingSource{}), gormplugin.WithUUIDv7())).Create(&served).Error)
	fmt.Println(served.ID)
}
