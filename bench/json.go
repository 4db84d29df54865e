package main

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"time"

	goccy "github.com/goccy/go-json"
	"gorm.io/gorm"

	"github.com/idmint/idmint/jsonx"
)

type jsonLibrary struct {
	name      string
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var (
	viaJSONX    = jsonLibrary{"jsonx", jsonx.Marshal, jsonx.Unmarshal}
	viaGoccy    = jsonLibrary{"goccy", goccy.Marshal, goccy.Unmarshal}
	viaStandard = jsonLibrary{"encoding/json", json.Marshal, json.Unmarshal}
)

// document is a slice of rows, and the name of their IDs' type.
type document struct {
	name string
	rows any
}

func (d document) encode(library jsonLibrary) *contender {
	want := must(json.Marshal(d.rows))
	got := want
	return &contender{
		name:    d.name + " on " + library.name,
		prepare: func() error { return checkSame(got, want) },
		pass: func() (_ int, err error) {
			got, err = library.marshal(d.rows)
			return 1, err
		},
	}
}

func (d document) encodeInMap(library jsonLibrary) *contender {
	return document{d.name, map[string]any{"data": d.rows, "total": 4096, "more": true}}.encode(library)
}

func (d document) decode(library jsonLibrary) *contender {
	data, got := must(json.Marshal(d.rows)), reflect.New(reflect.TypeOf(d.rows))
	got.Elem().Set(reflect.ValueOf(d.rows))
	return &contender{
		name: d.name + " on " + library.name,
		prepare: func() error {
			defer got.Elem().SetZero()
			if !reflect.DeepEqual(got.Elem().Interface(), d.rows) {
				return errors.New("its last pass gave a wrong result")
			}
			return nil
		},
		pass: func() (int, error) { return 1, library.unmarshal(data, got.Interface()) },
	}
}

type record[A, B, C comparable] struct {
	ID      A `json:"id"`
	OwnerID B `json:"ownerId"`
	EventID C `json:"eventId"`
}

// records is 1,000 structs of 3 IDs.
func records[A, B, C comparable](name string, as []A, bs []B, cs []C) document {
	rows := make([]record[A, B, C], 1000)
	for i := range rows {
		rows[i] = record[A, B, C]{as[3*i], bs[3*i+1], cs[3*i+2]}
	}
	return document{name, rows}
}

func uniformRecords[T comparable](name string, draw func(*rand.Rand) T) document {
	ids := samples(draw)
	return records(name, ids, ids, ids)
}

type model[T any] struct {
	ID        T              `json:"id"`
	CreatedAt time.Time      `json:"createdAt"`
	UpdatedAt time.Time      `json:"updatedAt"`
	DeletedAt gorm.DeletedAt `json:"deletedAt"`
	OwnerID   T              `json:"ownerId"`
	ParentID  *T             `json:"parentId"`
	Name      string         `json:"name"`
	Note      string         `json:"note"`
	Cents     int64          `json:"cents"`
}

// modelOmittingDeletedAt has the tag that gormplugin.Model has.
type modelOmittingDeletedAt[T any] struct {
	ID        T              `json:"id"`
	CreatedAt time.Time      `json:"createdAt"`
	UpdatedAt time.Time      `json:"updatedAt"`
	DeletedAt gorm.DeletedAt `json:"deletedAt,omitzero"`
	OwnerID   T              `json:"ownerId"`
	ParentID  *T             `json:"parentId"`
	Name      string         `json:"name"`
	Note      string         `json:"note"`
	Cents     int64          `json:"cents"`
}

// modelRows is 200 rows that are not deleted, half of them with a parent.
func modelRows[T any](draw func(*rand.Rand) T) []model[T] {
	ids, times := samples(draw), samples(drawTime)
	rows := make([]model[T], 200)
	for i := range rows {
		created := times[i].Truncate(time.Microsecond)
		rows[i] = model[T]{
			ID: ids[3*i], CreatedAt: created, UpdatedAt: created.Add(time.Hour), OwnerID: ids[3*i+1],
			Name: orderName, Note: "Leave it with the neighbour if nobody opens the door.", Cents: 1999,
		}
		if i%2 == 0 {
			rows[i].ParentID = &ids[3*i+2]
		}
	}
	return rows
}

func models[T any](name string, draw func(*rand.Rand) T) document {
	return document{name, modelRows(draw)}
}

func modelsOmittingDeletedAt[T any](name string, draw func(*rand.Rand) T) document {
	return document{name, mapped(modelRows(draw), func(m model[T]) modelOmittingDeletedAt[T] { return modelOmittingDeletedAt[T](m) })}
}

type jsonWork func(document, jsonLibrary) *contender

func jsonRow(name string, work jsonWork, ours, theirs jsonLibrary, goal target, d document, peers ...document) row {
	return row{name, func(ctx context.Context, s *settings) ([][]string, error) {
		contenders := mapped(peers, func(peer document) *contender { return work(peer, theirs) })
		// A longer sample holds its share of garbage collections.
		return compare(ctx, s.rounds, 2*s.sample, work(d, ours), comparison{peers: contenders, target: goal})
	}}
}

func jsonModelRows() (rows []row) {
	ulids, typeIDs := models("ulid", drawULID), models("TypeID", drawTypeID)
	for _, c := range []struct {
		ours, peer document
		encodeGoal target
	}{
		{models("Snowflake44", drawSnowflake44), ulids, 1.2},
		{modelsOmittingDeletedAt("omitzero", drawSnowflake44), modelsOmittingDeletedAt("ulid", drawULID), 1.2},
		{models("typed", drawTyped), typeIDs, 1},
		{models("masked", drawMasked), typeIDs, 1},
	} {
		rows = append(rows,
			jsonRow("json/model/encode/"+c.ours.name, document.encode, viaJSONX, viaGoccy, c.encodeGoal, c.ours, c.peer),
			jsonRow("json/model/encode-in-map/"+c.ours.name, document.encodeInMap, viaJSONX, viaGoccy, c.encodeGoal, c.ours, c.peer),
			jsonRow("json/model/decode/"+c.ours.name, document.decode, viaJSONX, viaGoccy, 1, c.ours, c.peer))
	}
	return rows
}

func jsonIDRows() []row {
	uniform := uniformRecords("Snowflake44", drawSnowflake44)
	mixed := records("mixed", samples(drawSnowflake44), samples(drawSuid), samples(drawRONUUID))
	peers := []document{
		uniformRecords("uuid", drawUUID), uniformRecords("ulid", drawULID), uniformRecords("xid", drawXID),
		uniformRecords("ksuid", drawKSUID), uniformRecords("snowflake", drawSnowflake),
	}
	return []row{
		jsonRow("json/ids/encode/Snowflake44", document.encode, viaJSONX, viaGoccy, 1.25, uniform, peers...),
		jsonRow("json/ids/encode/mixed", document.encode, viaJSONX, viaGoccy, 1.25, mixed, peers...),
		jsonRow("json/ids/decode/Snowflake44", document.decode, viaJSONX, viaGoccy, 1, uniform, peers...),
		jsonRow("json/ids/decode/mixed", document.decode, viaJSONX, viaGoccy, 1, mixed, peers...),
		jsonRow("json/std/encode/mixed", document.encode, viaStandard, viaStandard, noTarget, mixed, peers...),
		jsonRow("json/std/decode/mixed", document.decode, viaStandard, viaStandard, noTarget, mixed, peers...),
	}
}
