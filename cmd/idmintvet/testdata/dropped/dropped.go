package dropped

import (
	"context"
	"encoding/json"
	"net/http"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type User struct {
	gormplugin.Model[testids.UserID]
	Tenant types.Token
	Name   string
}

type Order struct {
	ID     testids.OrderID
	UserID testids.UserID
	TeamID *testids.TeamID
	Status testids.Status
	Event  types.RONUUID
	Note   string
}

type input struct {
	ID, OrderID testids.OrderID
	Optional    testids.OrderID `json:"optional,omitzero"`
}

func readInput(*http.Request, *input) {}

func ofTenant(db *gorm.DB) *gorm.DB { return db }

func _(ctx context.Context, db *gorm.DB, user testids.UserID, id testids.OrderID, tenant types.Token, orders []Order) {
	db.Where(&Order{UserID: user}).Find(&orders)                        // want `GORM drops the condition on UserID if user is unset: write Where\("user_id", user\)`
	db.Find(&orders, Order{UserID: user})                               // want `on UserID`
	db.Where(Order{UserID: user, Note: "n"}).FirstOrCreate(&Order{})    // want `on UserID`
	db.Joins("User").Where(&Order{ID: id})                              // want `on ID`
	db.Or(&User{Tenant: tenant})                                        // want `on Tenant`
	gorm.G[Order](db).Where(&Order{UserID: user}).Find(ctx)             // want `on UserID`
	db.First(&Order{ID: id})                                            // want `write Where\("id", id\)`
	db.First(&User{Model: gormplugin.Model[testids.UserID]{ID: user}})  // want `on ID`
	db.Where("user_id", user).Delete(&Order{ID: id})                    // want `on ID`
	db.Model(&Order{ID: id}).Where("user_id", user).Update("note", "n") // want `on ID`
	ofTenant(db).Updates(&Order{ID: id, Note: "n"})                     // want `on ID`

	filter := Order{UserID: user}
	db.Where(filter).Find(&orders) // want `on UserID`
	first := &Order{ID: id}
	db.Take(first) // want `on ID`
}

func _(db *gorm.DB, r *http.Request, me testids.UserID) {
	var in input
	json.NewDecoder(r.Body).Decode(&in)
	var o Order
	o.ID = in.OrderID
	mine := db.Where("user_id = ?", me)
	mine.Delete(&o) // want `on ID if in.OrderID is unset`

	var decoded Order
	json.Unmarshal(nil, &decoded)
	mine.Delete(&decoded) // want `on ID if decoded.ID is unset`

	var read input
	readInput(r, &read)
	mine.Delete(&Order{ID: read.OrderID}) // want `read.OrderID is unset`

	var checked input
	jsonx.ReadRequest(nil, r, &checked)
	mine.Delete(&Order{ID: checked.OrderID})
	mine.Delete(&Order{ID: checked.ID})       // want `checked.ID is unset`
	mine.Delete(&Order{ID: checked.Optional}) // want `checked.Optional is unset`
}

func _(db *gorm.DB, ids []testids.OrderID, orders []Order) {
	db.Find(&orders, ids)                     // want `GORM drops this condition if the list is empty: write Where\("id IN \?", ids\)`
	db.Where(ids).Find(&orders)               // want `the list is empty`
	db.Scopes(ofTenant).Delete(&Order{}, ids) // want `the list is empty`
	db.Preload("Orders", ids).Find(&User{})   // want `the list is empty`

	db.Delete(&Order{}, ids) // GORM refuses it
	db.Not(ids).Find(&orders)
	db.Where("id IN ?", ids).Find(&orders)
	db.Find(&orders, []testids.OrderID{ids[0]})
	if len(ids) > 0 {
		db.Find(&orders, ids)
	}
}

func _(db *gorm.DB, given *Order, owner User, id testids.OrderID, team *testids.TeamID, status testids.Status, orders []Order) {
	mine := db.Where("user_id", owner.ID)
	var loaded Order
	db.First(&loaded, id)
	mine.Delete(&loaded)
	mine.Model(&loaded).Update("note", "n")
	created := Order{ID: id, UserID: owner.ID}
	db.Create(&created)
	mine.Delete(&created)
	mine.Delete(given)
	for _, order := range orders {
		mine.Delete(&order)
		db.First(&Order{ID: order.ID})
	}

	db.Delete(&Order{ID: id}) // GORM refuses it
	db.Model(&Order{ID: id}).Update("note", "n")
	mine.Model(given).Updates(Order{ID: id})
	db.Where(&Order{UserID: owner.ID, TeamID: team, Status: status})
	db.Where(&Order{ID: id}, "ID")
	db.Where(&Order{UserID: 7})
	db.First(&Order{}, id)
}

func _(db *gorm.DB, text string, compared, asked testids.UserID) {
	parsed, err := types.Parse[testids.UserID](text)
	own, ok := userOf(text)
	if err != nil || !ok || compared == 0 || asked.IsZero() {
		return
	}
	db.Where(&Order{UserID: compared})
	db.Where(&Order{UserID: asked})
	db.Where(&Order{UserID: parsed})
	db.Where(&Order{UserID: own})
}

func userOf(string) (testids.UserID, bool) { return 7, true }

func _(db *gorm.DB, r *http.Request, text string, user testids.UserID, id testids.OrderID) {
	unchecked, _ := types.Parse[testids.UserID](text)
	db.First(&User{Model: gormplugin.Model[testids.UserID]{ID: unchecked}}) // want `if unchecked is unset`

	tenant, err := types.Parse[types.Token](text)
	if err == nil {
		db.Where(&User{Tenant: tenant, Name: "n"}) // want `if tenant is unset`
	}
	var in struct{ Tenant types.Token }
	jsonx.ReadRequest(nil, r, &in)
	db.Where(&User{Tenant: in.Tenant, Name: "n"}) // want `if in.Tenant is unset`

	db.Delete(&Order{ID: id}, "user_id", user) // want `on ID`
	db.First(&Order{ID: id}, "user_id", user)  // want `on ID`

	db.Joins("Orders", db.Where(&Order{UserID: user})) // want `on UserID`
}

type parameters struct {
	ID     testids.OrderID `path:"id"`
	UserID testids.UserID  `json:"userId" binding:"required"`
	Other  testids.OrderID `validate:"required_with=ID"`
}

var _ = func(db *gorm.DB, bound parameters, event types.RONUUID) {
	db.Where(&Order{ID: bound.ID, UserID: bound.UserID})
	db.First(&Order{ID: bound.Other}) // want `if bound.Other is unset`

	var decoded parameters
	json.Unmarshal(nil, &decoded)
	db.Where(&Order{UserID: decoded.UserID})
	if event != (types.RONUUID{}) {
		db.Where(&Order{Event: event})
	}
}
