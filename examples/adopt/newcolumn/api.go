package main

import (
	"encoding/json"
	"errors"
	"net/http"

	"gorm.io/gorm"

	"github.com/idmint/idmint/types"
)

// version is one release of the application. A ref is the last part of an order's URL.
type version interface {
	create(item string) (view, error)
	find(ref string) (view, error)
	close(ref string) error
}

// view is an order as clients see it.
type view struct {
	URL    string `json:"url"`
	Item   string `json:"item"`
	Status string `json:"status"`
}

func newAPI(app version) http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, handle func(*http.Request) (view, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			switch order, err := handle(r); {
			case errors.Is(err, gorm.ErrRecordNotFound), errors.Is(err, types.ErrSyntax), errors.Is(err, types.ErrRange):
				http.NotFound(w, r)
			case err != nil:
				http.Error(w, err.Error(), http.StatusInternalServerError)
			default:
				_ = json.NewEncoder(w).Encode(order) // it fails only if the client has gone
			}
		})
	}
	route("POST /orders", func(r *http.Request) (view, error) { return app.create(r.FormValue("item")) })
	route("GET /orders/{ref}", func(r *http.Request) (view, error) { return app.find(r.PathValue("ref")) })
	route("POST /orders/{ref}/close", func(r *http.Request) (view, error) {
		if err := app.close(r.PathValue("ref")); err != nil {
			return view{}, err
		}
		return app.find(r.PathValue("ref"))
	})
	return mux
}
