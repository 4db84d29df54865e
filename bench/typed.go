package main

import (
	"context"
	"encoding"
	"math/rand/v2"

	"go.jetify.com/typeid"

	"github.com/idmint/idmint/types"
)

// user is the entity of every typed ID here, and TypeID's prefix type.
type user struct{}

var mask = must(types.NewMask([]byte("a secret of the benchmarks, with no other use")))

func (user) IDPrefix() string    { return "usr" }
func (user) IDMask() *types.Mask { return mask }
func (user) Prefix() string      { return "usr" }

type (
	typedID  = types.Snowflake44Of[user]
	maskedID = types.Masked[user]
	typeID   = typeid.TypeID[user]
)

func drawTyped(r *rand.Rand) typedID   { return typedID(drawSnowflake44(r)) }
func drawMasked(r *rand.Rand) maskedID { return must(types.FromInt64[maskedID](drawInt64(r))) }

func drawTypeID(r *rand.Rand) typeID {
	id := drawULID(r) // a time and random bits, as in a UUIDv7
	return must(typeid.FromUUIDBytes[typeID](id[:]))
}

func typedRows() []row {
	versus := func(name string, ours, theirs func() *contender, goal target) row {
		return row{name, func(ctx context.Context, s *settings) ([][]string, error) {
			return compare(ctx, s.rounds, s.sample, ours(), comparison{peers: []*contender{theirs()}, target: goal})
		}}
	}
	parseTypeID := func() *contender { return parserOf("typeid.Parse", drawTypeID, typeid.Parse[typeID]) }
	marshalTypeID := func() *contender { return marshalerOf("TypeID.MarshalText", drawTypeID) }
	return []row{
		versus("typed/make", func() *contender { return serial(newTyped) }, func() *contender { return serial(newTypeID) }, 2),
		versus("typed/parse", func() *contender { return parserOf("Parse", drawTyped, types.Parse[typedID]) }, parseTypeID, 2),
		versus("typed/marshal", func() *contender { return marshalerOf("MarshalText", drawTyped) }, marshalTypeID, 2),
		versus("masked/parse", func() *contender { return parserOf("Parse", drawMasked, types.Parse[maskedID]) }, parseTypeID, 1),
		versus("masked/marshal", func() *contender { return marshalerOf("MarshalText", drawMasked) }, marshalTypeID, 2),
	}
}

var newTyped = generator{"NewSnowflake44, converted", func(n int) error {
	var id typedID
	for range n {
		id = typedID(types.NewSnowflake44())
	}
	keep(id)
	return nil
}}

var newTypeID = generator{"typeid.New", func(n int) (err error) {
	var id typeID
	for i := 0; i < n && err == nil; i++ {
		id, err = typeid.New[typeID]()
	}
	keep(id)
	return err
}}

type textID interface {
	comparable
	encoding.TextMarshaler
	String() string
}

// parserOf and marshalerOf make an indirect call for each ID, on both sides alike.
func parserOf[T textID](name string, draw func(*rand.Rand) T, parse func(string) (T, error)) *contender {
	want := samples(draw)
	texts, got := textsOf(want), make([]T, len(want))
	return parser(name, want, got, func() (err error) {
		for i, text := range texts {
			if got[i], err = parse(text); err != nil {
				return err
			}
		}
		return nil
	})
}

func marshalerOf[T textID](name string, draw func(*rand.Rand) T) *contender {
	ids := samples(draw)
	return appender(name, textsOf(ids), func(b []byte) ([]byte, error) {
		for _, id := range ids {
			text, err := id.MarshalText()
			if err != nil {
				return nil, err
			}
			b = append(b, text...)
		}
		return b, nil
	})
}
