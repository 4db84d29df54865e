package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

const maxPageSize = 100

// resource serves the table of the model M, whose key is a K.
type resource[M any, K types.AnyID] struct {
	db              *gorm.DB
	key             func(M) K
	clientChoosesID bool
	showsTime       bool
}

type page[M, K any] struct {
	Items []M `json:"items"`
	Next  K   `json:"next,omitzero"` // the next page's "after"
}

func (res resource[M, K]) mount(mux *http.ServeMux, path string) {
	mux.Handle("POST "+path, respond(http.StatusCreated, res.create))
	mux.Handle("GET "+path+"/{id}", respond(http.StatusOK, withID(res.db, find[M, K])))
	mux.Handle("GET "+path, respond(http.StatusOK, res.list))
}

func (res resource[M, K]) create(w http.ResponseWriter, r *http.Request) (any, error) {
	var row M
	switch err := jsonx.ReadRequest(w, r, &row, jsonx.DisallowUnknownFields()); {
	case err != nil:
		return nil, err
	case res.clientChoosesID && res.key(row).IsZero():
		return nil, badRequest("id", errors.New("it is required"))
	case !res.clientChoosesID && !res.key(row).IsZero():
		return nil, badRequest("id", errors.New("the server assigns it"))
	}
	return &row, res.db.WithContext(r.Context()).Create(&row).Error
}

func (res resource[M, K]) list(_ http.ResponseWriter, r *http.Request) (any, error) {
	query, err := url.ParseQuery(r.URL.RawQuery) // r.URL.Query would drop an ID with a bare %
	if err != nil {
		return nil, badRequest("query", err)
	}
	var after K
	if text := query.Get("after"); text != "" {
		if after, err = types.Parse[K](text); err != nil {
			return nil, badRequest("after", err)
		}
	}
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "20"))
	if err != nil || limit < 1 || limit > maxPageSize {
		return nil, badRequest("limit", fmt.Errorf("it must be from 1 to %d", maxPageSize))
	}
	db := res.db.WithContext(r.Context()).Scopes(gormplugin.PageAfter(after, limit+1)) // one more shows if a page follows
	if query.Has("from") || query.Has("before") {
		period, err := res.period(query)
		if err != nil {
			return nil, err
		}
		db = db.Scopes(period)
	}
	result := page[M, K]{Items: []M{}}
	if err := db.Find(&result.Items).Error; err != nil {
		return nil, err
	}
	if len(result.Items) > limit {
		result.Items, result.Next = result.Items[:limit], res.key(result.Items[limit-1])
	}
	return result, nil
}

// period filters by the time in the key, so it needs no column or index of its own.
func (res resource[M, K]) period(query url.Values) (func(*gorm.DB) *gorm.DB, error) {
	if !res.showsTime {
		return nil, badRequest("from and before", errors.New("these IDs show no time"))
	}
	from, err := time.Parse(time.RFC3339, cmp.Or(query.Get("from"), "0001-01-01T00:00:00Z"))
	if err != nil {
		return nil, badRequest("from", err)
	}
	before, err := time.Parse(time.RFC3339, cmp.Or(query.Get("before"), "9999-01-01T00:00:00Z"))
	if err != nil {
		return nil, badRequest("before", err)
	}
	if query.Has("before") && before.Before(from) {
		return nil, badRequest("before", errors.New("it is earlier than from"))
	}
	return gormplugin.CreatedBetween(from, before), nil
}
