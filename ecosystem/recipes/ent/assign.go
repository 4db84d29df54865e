// Package ent is what ent writes from schema/order.go, and a hook that assigns keys.
package ent

//go:generate go run entgo.io/ent/cmd/ent@v0.14.6 generate ./schema

import (
	"context"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

// AssignIDs returns a hook that gives each new order a key, unless it has one. It is for
// a generator that can fail, such as a lease's Next:
//
//	client.Order.Use(ent.AssignIDs(lease.Next))
func AssignIDs(next func(context.Context) (types.Snowflake44, error)) Hook {
	return func(mutator Mutator) Mutator {
		return MutateFunc(func(ctx context.Context, m Mutation) (Value, error) {
			order := m.(*OrderMutation)
			if _, isSet := order.ID(); m.Op().Is(OpCreate) && !isSet {
				id, err := next(ctx)
				if err != nil {
					return nil, err
				}
				masked, err := types.FromInt64[shop.OrderID](int64(id))
				if err != nil {
					return nil, err
				}
				order.SetID(masked)
			}
			return mutator.Mutate(ctx, m)
		})
	}
}
