package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"

	"gorm.io/gorm"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

func newAPI(db *gorm.DB) http.Handler {
	mux := http.NewServeMux()
	resource[Tenant, types.Token]{db: db, clientChoosesID: true}.mount(mux, "/tenants")
	resource[User, UserID]{db: db}.mount(mux, "/users")
	resource[Product, ProductID]{db: db, showsTime: true}.mount(mux, "/products")
	resource[Order, OrderID]{db: db}.mount(mux, "/orders") // a filter by time would give away what the mask hides
	resource[Event, EventID]{db: db, showsTime: true}.mount(mux, "/events")
	return mux
}

// respond answers with what handle returns: its value, or its error.
func respond(success int, handle func(http.ResponseWriter, *http.Request) (any, error)) http.HandlerFunc {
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
