package enumnumber

import (
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Order struct{ Status testids.Status }

const oldClosed = 3

func wrong(order *Order) bool {
	*order = Order{Status: 2}             // want `the number 2 is no member of testids.Status: use a member's constant`
	order.Status = oldClosed              // want `the number 3 is no`
	order.Status = testids.Status(1 + 3)  // want `the number 4 is no`
	order.Status = testids.StatusOpen + 1 // want `is no member`
	switch order.Status {
	case 5: // want `the number 5 is no`
	}
	return order.Status == 1 // want `the number 1 is no`
}

func correct(order *Order, stored int64) bool {
	*order = Order{Status: testids.StatusOpen}
	order.Status = 0
	order.Status = testids.Status(stored)
	return order.Status != testids.StatusClosed || types.Token(order.Status) == 2
}
