// Package oapi serves openapi.yaml, where x-go-type gives each ID its type.
package oapi

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -package oapi -generate types,std-http,client -o oapi.gen.go openapi.yaml

import (
	"encoding/json"
	"net/http"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
)

// Server implements the generated ServerInterface.
type Server struct{ Store shop.Store }

// CreateOrder stores an order.
func (s Server) CreateOrder(w http.ResponseWriter, r *http.Request) {
	var in Order
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	order := shop.Order{Buyer: in.Buyer, Status: in.Status, Event: in.Event, Coupon: in.Coupon, Cause: in.Cause}
	err := s.Store.Create(r.Context(), &order)
	reply(w, order.ID, err)
}

// GetOrder returns an order.
func (s Server) GetOrder(w http.ResponseWriter, r *http.Request, id OrderID) {
	order, err := s.Store.Get(r.Context(), id)
	reply(w, Order{Buyer: order.Buyer, Status: order.Status, Event: order.Event, Coupon: order.Coupon, Cause: order.Cause}, err)
}

// FindOrders returns the IDs of the orders that have one of the coupons.
func (s Server) FindOrders(w http.ResponseWriter, r *http.Request, params FindOrdersParams) {
	var coupons []Coupon
	if params.Coupon != nil {
		coupons = append(coupons, *params.Coupon)
	}
	if params.AnyOf != nil {
		for _, text := range *params.AnyOf {
			coupons = append(coupons, text.ID)
		}
	}
	orders, err := s.Store.WithCoupons(r.Context(), coupons...)
	ids := []OrderID{}
	for _, order := range orders {
		ids = append(ids, order.ID)
	}
	reply(w, ids, err)
}

func reply(w http.ResponseWriter, body any, err error) {
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		err = json.NewEncoder(w).Encode(body)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
