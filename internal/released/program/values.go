package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/idmint/idmint/types"
)

var (
	ctx      = context.Background()
	noon     = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	atNoon   = func() time.Time { return noon }
	aFlake   = types.MustParseSnowflake44("2100917226765523696")
	aSuid    = types.MustParseSuid("14shd")
	aToken   = types.MustParseToken("InReview")
	anEvent  = types.MustParseRONUUID("1CQAneD+1replica")
	extended = types.MustParseExtendedToken("404")
)

func useValues() {
	fmt.Println(aFlake.Time().UTC(), aFlake.Random(), aFlake.UUID(), must(types.Snowflake44FromUUID(aFlake.UUID())))
	fmt.Println(must(types.MinSnowflake44(noon)), must(types.Snowflake44FromInt64(42)), aFlake.Compare(0))
	fmt.Println(types.Snowflake44Range(noon, noon.Add(time.Hour)))

	fmt.Println(aSuid.Block(), aSuid.ID(), aSuid.Shard(), aSuid.IsBlock(), aSuid.Base32(), types.MaxSuid, types.MaxSuidBlock)
	fmt.Println(must(types.SuidFromParts(7, types.SuidsPerBlock-1, types.SuidShards-1)), must(types.SuidFromInt64(1091)))

	fmt.Println(aToken.Raw(), aToken.Places(), aToken.CodePage(), must(types.ParseRawToken(aToken.Raw())), types.TokenPlaces)
	fmt.Println(extended.Raw(), extended.Places(), must(types.ExtendedTokenFromInt64(int64(extended))))
	fmt.Printf("%v %s %d %q\n", aSuid, aToken, aSuid, anEvent)

	_, err := types.ParseSuid("not a suid")
	var detail *types.Error
	fmt.Println(errors.Is(err, types.ErrSyntax), errors.As(err, &detail), detail.Type, detail.Input)
	_, err = types.Snowflake44FromInt64(-1)
	fmt.Println(errors.Is(err, types.ErrRange))

	var scanned, bound types.Suid
	check(errors.Join(scanned.Scan(int64(1091)), bound.UnmarshalParam("1091")))
	fmt.Println(scanned, bound)
}

func useRONUUIDs() {
	fmt.Println(anEvent.Padded(), anEvent.UUID(), anEvent.Version(), anEvent.Variety().Clock(), anEvent.ValueWord(), anEvent.OriginWord())
	fmt.Println(must(anEvent.Time()).UTC(), must(anEvent.Sequence()), must(anEvent.Derived()), must(types.RONUUIDFromUUID(anEvent.UUID())))
	fmt.Println(must(types.RONUUIDFromName(types.RONTicker, "GOOG", "NASDAQ")), must(types.RONUUIDFromIndex(types.RONIndex, "4", "5")))
	fmt.Println(types.RONUUIDFromSHA2([]byte("a")), types.RONUUIDFromSHA3([]byte("a")), types.RONNever)
	fmt.Println(must(types.RONUUIDFromTime(types.RONCalendar, noon, 3, anEvent.OriginWord())), must(types.MinRONUUID(types.RONEpoch, noon)))
	fmt.Println(types.RONUUIDRange(types.RONCalendar, noon, noon.Add(time.Hour)))
}

// countingSource is a user's own source of blocks.
type countingSource struct{ last int64 }

func (s *countingSource) ReserveBlocks(context.Context, int) ([]types.Suid, error) {
	s.last++
	block, err := types.SuidFromParts(s.last, 0, 2)
	return []types.Suid{block}, err
}

func useGenerators() {
	first := types.NewSnowflake44()
	fmt.Println(first < types.NewSnowflake44(), types.NewRONUUID().Version(), types.NewRandomRONUUID().Variety())

	flakes := must(types.NewSnowflake44Generator(types.Snowflake44Config{Node: 5, NodeBits: 4, Now: atNoon, Entropy: rand.NewPCG(1, 2)}))
	flake := must(flakes.Next())
	var backfill types.Snowflake44Backfill
	fmt.Println(flake.Time().UTC().Truncate(time.Hour), flake.Random()>>15, must(backfill.At(noon)).Time().UTC())

	origin := must(types.ParseRONWord("replica"))
	clock := must(types.NewRONClock(types.RONClockConfig{Variety: types.RONCalendar, Origin: origin, Now: atNoon, MaxSkew: time.Hour}))
	check(clock.Observe(anEvent))
	fmt.Println(must(clock.Next()).Compare(anEvent), clock.Origin())

	suids := types.NewSuidGenerator(&countingSource{})
	fmt.Println(must(suids.Next(ctx)))
	fmt.Println(suids.TryNext())
}
