package main

import (
	"context"
	"encoding/json"

	goccy "github.com/goccy/go-json"

	"github.com/idmint/idmint/jsonx"
)

type jsonLibrary struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var (
	viaJSONX    = jsonLibrary{jsonx.Marshal, jsonx.Unmarshal}
	viaGoccy    = jsonLibrary{goccy.Marshal, goccy.Unmarshal}
	viaStandard = jsonLibrary{json.Marshal, json.Unmarshal}
)

type record[A, B, C comparable] struct {
	ID      A `json:"id"`
	OwnerID B `json:"ownerId"`
	EventID C `json:"eventId"`
}

// document is 1,000 records of 3 IDs, of whatever types.
type document struct {
	name           string
	encode, decode func(jsonLibrary) *contender
}

func newDocument[A, B, C comparable](name string, as []A, bs []B, cs []C) document {
	records := make([]record[A, B, C], 1000)
	for i := range records {
		records[i] = record[A, B, C]{as[3*i], bs[3*i+1], cs[3*i+2]}
	}
	data := must(json.Marshal(records))
	encode := func(library jsonLibrary) *contender {
		got := data
		return &contender{
			name:    name,
			prepare: func() error { return checkSame(got, data) },
			pass: func() (_ int, err error) {
				got, err = library.marshal(records)
				return 1, err
			},
		}
	}
	decode := func(library jsonLibrary) *contender {
		got := records
		return &contender{
			name:    name,
			prepare: func() error { return checkSame(got, records) },
			pass: func() (int, error) {
				got = nil
				return 1, library.unmarshal(data, &got)
			},
		}
	}
	return document{name, encode, decode}
}

func uniformDocument[T comparable](name string, ids []T) document {
	return newDocument(name, ids, ids, ids)
}

func peerDocuments() []document {
	return []document{
		uniformDocument("uuid", samples(drawUUID)),
		uniformDocument("ulid", samples(drawULID)),
		uniformDocument("xid", samples(drawXID)),
		uniformDocument("ksuid", samples(drawKSUID)),
		uniformDocument("snowflake", samples(drawSnowflake)),
	}
}

func jsonRows() []row {
	uniform := uniformDocument("3 of Snowflake44", samples(drawSnowflake44))
	mixed := newDocument("Snowflake44, Suid and RONUUID", samples(drawSnowflake44), samples(drawSuid), samples(drawRONUUID))
	encode := func(d document, library jsonLibrary) *contender { return d.encode(library) }
	decode := func(d document, library jsonLibrary) *contender { return d.decode(library) }

	measure := func(name string, work func(document, jsonLibrary) *contender, d document, ours, theirs jsonLibrary, goal target) row {
		return row{name, func(ctx context.Context, s *settings) ([][]string, error) {
			peers := mapped(peerDocuments(), func(peer document) *contender { return work(peer, theirs) })
			// A longer sample holds its share of garbage collections.
			return compare(ctx, s.rounds, 2*s.sample, work(d, ours), comparison{peers, goal, d.name})
		}}
	}
	return []row{
		measure("json/goccy/encode/Snowflake44", encode, uniform, viaJSONX, viaGoccy, 1.25),
		measure("json/goccy/encode/mixed", encode, mixed, viaJSONX, viaGoccy, 1.25),
		measure("json/goccy/decode/Snowflake44", decode, uniform, viaJSONX, viaGoccy, 1),
		measure("json/goccy/decode/mixed", decode, mixed, viaJSONX, viaGoccy, 1),
		measure("json/std/encode/mixed", encode, mixed, viaStandard, viaStandard, noTarget),
		measure("json/std/decode/mixed", decode, mixed, viaStandard, viaStandard, noTarget),
	}
}
