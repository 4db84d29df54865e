// Package gqlgen serves schema.graphql, whose scalars gqlgen.yml binds to ID types.
package gqlgen

//go:generate go run github.com/99designs/gqlgen@v0.17.98 generate

import (
	"context"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

// Resolver implements the generated ResolverRoot.
type Resolver struct{ Store shop.Store }

// Query returns the resolver of queries.
func (r Resolver) Query() QueryResolver { return r }

// Mutation returns the resolver of mutations.
func (r Resolver) Mutation() MutationResolver { return r }

// CreateOrder stores an order.
func (r Resolver) CreateOrder(ctx context.Context, order shop.Order) (shop.Order, error) {
	err := r.Store.Create(ctx, &order)
	return order, err
}

// Order returns an order.
func (r Resolver) Order(ctx context.Context, id shop.OrderID) (shop.Order, error) {
	return r.Store.Get(ctx, id)
}

// Orders returns the orders that have one of the coupons.
func (r Resolver) Orders(ctx context.Context, coupons []types.Suid) ([]shop.Order, error) {
	return r.Store.WithCoupons(ctx, coupons...)
}
