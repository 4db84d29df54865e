// Package protobuf converts between an order and its message, whose fields cannot
// have Go types of their own.
package protobuf

//go:generate buf generate

import (
	"errors"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

// FromOrder returns the message for an order.
func FromOrder(order shop.Order) *Order {
	message := &Order{Id: order.ID.String(), Buyer: order.Buyer.String(), Status: order.Status.String(), Event: order.Event.String()}
	if order.Coupon != nil {
		message.Coupon = new(order.Coupon.String())
	}
	return message
}

// ToOrder reads a message. UnmarshalParam reads an unset string as the zero ID.
func ToOrder(message *Order) (order shop.Order, err error) {
	if message.Coupon != nil {
		order.Coupon = new(types.Suid)
		err = order.Coupon.UnmarshalText([]byte(message.GetCoupon()))
	}
	err = errors.Join(err,
		order.ID.UnmarshalParam(message.GetId()),
		order.Buyer.UnmarshalParam(message.GetBuyer()),
		order.Status.UnmarshalParam(message.GetStatus()),
		order.Event.UnmarshalParam(message.GetEvent()))
	return order, err
}
