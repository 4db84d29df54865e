// Package protobuf converts between an order and its message, whose fields cannot
// have Go types of their own.
package protobuf

//go:generate buf generate

import (
	"encoding"
	"errors"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

// FromOrder returns the message for an order. An unset ID is the empty string.
func FromOrder(order shop.Order) (*Order, error) {
	var errs []error
	text := func(id encoding.TextMarshaler) string {
		text, err := id.MarshalText()
		errs = append(errs, err)
		return string(text)
	}
	message := &Order{Id: text(order.ID), Buyer: text(order.Buyer), Status: text(order.Status), Event: text(order.Event), Cause: text(order.Cause)}
	if order.Coupon != nil {
		message.Coupon = new(text(order.Coupon))
	}
	return message, errors.Join(errs...)
}

// ToOrder reads a message. A new order has no ID, and every other ID must be set.
func ToOrder(message *Order) (order shop.Order, err error) {
	err = errors.Join(
		order.ID.UnmarshalText([]byte(message.GetId())),
		parse(&order.Buyer, message.GetBuyer()),
		parse(&order.Status, message.GetStatus()),
		parse(&order.Event, message.GetEvent()),
		parse(&order.Cause, message.GetCause()))
	if message.Coupon != nil {
		order.Coupon = new(types.Suid)
		err = errors.Join(err, parse(order.Coupon, message.GetCoupon()))
	}
	return order, err
}

func parse[T types.AnyID](id *T, text string) (err error) {
	*id, err = types.Parse[T](text)
	return err
}
