package gormplugin_test

import (
	"fmt"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func ExampleOrderByEnum() {
	type Ticket struct {
		ID     types.Snowflake44
		Status testids.Status // from: idmint enum Status Open InReview Closed
	}

	db := openSQLite()
	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&Ticket{}))
	tickets := []Ticket{{Status: testids.StatusClosed}, {Status: testids.StatusOpen}, {Status: testids.StatusInReview}}
	must(db.Create(&tickets).Error)

	must(db.Scopes(gormplugin.OrderByEnum[testids.Status]("status", false)).Find(&tickets).Error)
	fmt.Println(tickets[0].Status, tickets[1].Status, tickets[2].Status)
	// Output: Open InReview Closed
}
