package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"

	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/api/accounts"
	"github.com/idmint/idmint/examples/api/audit"
	"github.com/idmint/idmint/examples/api/ids"
	"github.com/idmint/idmint/examples/api/orders"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func newAPI(db *gorm.DB) http.Handler {
	mux := http.NewServeMux()
	resource[accounts.Tenant, ids.TenantID]{db: db, key: func(t accounts.Tenant) ids.TenantID { return t.ID }, clientChoosesID: true}.mount(mux, "/tenants")
	resource[accounts.User, ids.UserID]{db: db, key: func(u accounts.User) ids.UserID { return u.ID }}.mount(mux, "/users")
	resource[orders.Product, ids.ProductID]{db: db, key: func(p orders.Product) ids.ProductID { return p.ID }, showsTime: true}.mount(mux, "/products")
	// A filter by time would give away what the mask hides.
	resource[orders.Order, ids.OrderID]{db: db, key: func(o orders.Order) ids.OrderID { return o.ID }}.mount(mux, "/orders")

	mux.Handle("GET /users/{id}/orders", respond(http.StatusOK, withID(db, orders.Of)))
	mux.Handle("PUT /orders/{id}/status", respond(http.StatusOK, setStatus(db)))
	// An event's ID shows its time, so a real service would keep these two for its staff.
	mux.Handle("GET /history/{id}", respond(http.StatusOK, withID(db, audit.History)))
	mux.Handle("GET /subjects/{id}", respond(http.StatusOK, withID(db, findSubject)))
	return mux
}

// handler returns the body of a response, or an error.
type handler func(http.ResponseWriter, *http.Request) (any, error)

// withID calls load with the ID in the request's path.
func withID[ID types.AnyID, Body any](db *gorm.DB, load func(*gorm.DB, ID) (Body, error)) handler {
	return func(_ http.ResponseWriter, r *http.Request) (any, error) {
		id, err := types.Parse[ID](r.PathValue("id"))
		if err != nil {
			return nil, badRequest("id", err)
		}
		return load(db.WithContext(r.Context()), id)
	}
}

func find[M any, ID types.AnyID](db *gorm.DB, id ID) (row M, err error) {
	err = db.Where("id", id).Take(&row).Error
	return row, err
}

func findSubject(db *gorm.DB, subject ids.SubjectID) (any, error) {
	switch id := subject.ID().(type) {
	case ids.UserID:
		return find[accounts.User](db, id)
	case ids.ProductID:
		return find[orders.Product](db, id)
	case ids.OrderID:
		return find[orders.Order](db, id)
	}
	return nil, gorm.ErrRecordNotFound
}

func setStatus(db *gorm.DB) handler {
	return func(w http.ResponseWriter, r *http.Request) (any, error) {
		var body struct {
			Status ids.Status `json:"status"`
		}
		if err := jsonx.ReadRequest(w, r, &body); err != nil {
			return nil, err
		}
		if body.Status.IsZero() {
			return nil, badRequest("status", errors.New("it is required"))
		}
		return withID(db, func(db *gorm.DB, id ids.OrderID) (orders.Order, error) {
			return orders.SetStatus(db, id, body.Status)
		})(w, r)
	}
}

// respond answers with what handle returns: its value, or its error.
func respond(success int, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := success
		body, err := handle(w, r)
		if err != nil {
			var message string
			status, message = explain(err)
			body = map[string]string{"error": message}
		}
		if err := jsonx.WriteResponse(w, status, body); err != nil {
			log.Print(err)
		}
	}
}

func explain(err error) (status int, message string) {
	var fault *jsonx.RequestError
	switch {
	case errors.As(err, &fault):
		return fault.Status, fault.Error()
	case errors.Is(err, gorm.ErrRecordNotFound):
		return http.StatusNotFound, "no row has that ID"
	case errors.Is(err, gorm.ErrDuplicatedKey):
		return http.StatusConflict, "that ID is taken"
	case errors.Is(err, gorm.ErrForeignKeyViolated):
		return http.StatusUnprocessableEntity, "the row that it refers to does not exist"
	}
	log.Print(err)
	return http.StatusInternalServerError, "internal server error"
}

func badRequest(field string, err error) error {
	return &jsonx.RequestError{Status: http.StatusBadRequest, Err: fmt.Errorf("%s: %w", field, err)}
}
