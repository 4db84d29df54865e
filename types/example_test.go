package types_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/idmint/idmint/types"
)

func Example() {
	order := struct {
		ID       types.Snowflake44
		Customer types.Suid
		Status   types.Token
		Currency types.RONUUID
	}{
		types.MustParseSnowflake44("2100917226765523696"),
		types.MustParseSuid("1z4"),
		types.MustParseToken("InProgress"),
		types.MustParseRONUUID("C/USD"),
	}
	data, err := json.Marshal(order)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(data))
	// Output: {"ID":"2100917226765523696","Customer":"1z4","Status":"InProgress","Currency":"C/USD"}
}

func ExampleError() {
	_, err := types.ParseToken("admin")
	fmt.Println(errors.Is(err, types.ErrSyntax))
	fmt.Println(err)
	// Output:
	// true
	// invalid Token "admin": a name starts with a capital and has no underscores: write "Admin"
}

func ExampleNewSnowflake44() {
	first, second := types.NewSnowflake44(), types.NewSnowflake44()
	fmt.Println(first < second)
	// Output: true
}

func ExampleParseSnowflake44() {
	id, err := types.ParseSnowflake44("2100917226765523696")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id.Time(), id.Random())
	fmt.Println(id.UUID())
	// Output:
	// 2026-12-25 10:00:00.123 +0000 UTC 236272
	// 00000000-0000-0000-1d27-f5162bdb9af0
}

func ExampleNewSnowflake44Generator() {
	generator, err := types.NewSnowflake44Generator(types.Snowflake44Config{Node: 5, NodeBits: 4})
	if err != nil {
		log.Fatal(err)
	}
	id, err := generator.Next()
	fmt.Println(id.Random()>>(19-4), err)
	// Output: 5 <nil>
}

func ExampleSnowflake44Backfill() {
	var backfill types.Snowflake44Backfill
	id, err := backfill.At(time.Date(2019, time.March, 1, 9, 30, 0, 0, time.UTC))
	fmt.Println(id.Time(), err)
	// Output: 2019-03-01 09:30:00 +0000 UTC <nil>
}

func ExampleSnowflake44Range() {
	day := time.Date(2026, time.December, 25, 0, 0, 0, 0, time.UTC)
	low, high, err := types.Snowflake44Range(day, day.AddDate(0, 0, 1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("WHERE id >= %d AND id < %d\n", low, high)
	// Output: WHERE id >= 2100898352332800000 AND id < 2100943650816000000
}

func ExampleParseToken() {
	token, err := types.ParseToken("HalloWelt")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(int64(token), token.Raw(), token.Places())
	// Output: 717078092197928 HALLO_WELT 10
}

func ExampleParseExtendedToken() {
	token, err := types.ParseExtendedToken("Utf8")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(int64(token), token.Raw())
	// Output: 3119765 UTF#B
}

func ExampleParseSuid() {
	id, err := types.ParseSuid("1z4")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(int64(id), id.Block(), id.ID(), id.Shard())
	// Output: 2020 1 249 0
}

func ExampleNewSuidGenerator() {
	// A real source is durable: see sqlx.SuidStore and suidhttp.Client.
	generator := types.NewSuidGenerator(&countingSource{})
	for range 3 {
		fmt.Println(generator.Next(context.Background()))
	}
	// Output:
	// 1b <nil>
	// 104 <nil>
	// 108 <nil>
}

func ExampleNewRONUUID() {
	id := types.NewRONUUID()
	fmt.Println(id.Version(), id.Variety() == types.RONCalendar)
	// Output: event true
}

func ExampleParseRONUUID() {
	id, err := types.ParseRONUUID("1CQAneD+replica")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id.Time())
	fmt.Println(id.OriginWord(), id.UUID())
	// Output:
	// 2016-05-27 10:50:41.832 +0000 UTC <nil>
	// replica 004c68ac-a934-0000-2da9-d30b67940000
}

func ExampleRONUUIDFromName() {
	id, err := types.RONUUIDFromName(types.RONZipCode, "620070", "RU")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(id, id.Padded())
	// Output: 5/62007$RU 5/6200700000$RU00000000
}

func ExampleRONClock_Observe() {
	alice, _ := types.ParseRONWord("alice")
	clock, err := types.NewRONClock(types.RONClockConfig{Variety: types.RONLogical, Origin: alice})
	if err != nil {
		log.Fatal(err)
	}
	if err := clock.Observe(types.MustParseRONUUID("4/0000000007+bob")); err != nil {
		log.Fatal(err)
	}
	fmt.Println(clock.Next())
	// Output: 4/0000000008+alice <nil>
}

type Author struct{}

type AuthorID = types.Snowflake44Of[Author]

func (Author) IDPrefix() string { return "aut" }

func ExampleSnowflake44Of() {
	// A conversion makes a typed ID from any generator's plain one.
	fresh := AuthorID(types.NewSnowflake44())
	fmt.Println(fresh.IsZero())

	id, err := types.Parse[AuthorID]("aut_2100917226765523696")
	fmt.Println(id, id.Time().Year(), err)

	_, err = types.Parse[AuthorID]("ord_2100917226765523696")
	fmt.Println(err)
	// Output:
	// false
	// aut_2100917226765523696 2026 <nil>
	// invalid aut ID "ord_2100917226765523696": it must start with "aut_"
}

type Invoice struct{}

type InvoiceID = types.Masked[Invoice]

var invoiceMask *types.Mask

func (Invoice) IDPrefix() string    { return "inv" }
func (Invoice) IDMask() *types.Mask { return invoiceMask }

func ExampleMasked() {
	var err error
	if invoiceMask, err = types.NewMask([]byte("use the output of idmint new secret")); err != nil {
		log.Fatal(err)
	}
	fmt.Println(types.FromInt64[InvoiceID](2100917226765523696))
	fmt.Println(types.FromInt64[InvoiceID](2100917226765523697))
	fmt.Println(types.MustParse[InvoiceID]("inv_69xc071wpg7kamqbdjg8wjmj8r").Value())
	// Output:
	// inv_69xc071wpg7kamqbdjg8wjmj8r <nil>
	// inv_2zwhdsnjcmz1dq0tj79npxd6pm <nil>
	// 2100917226765523696 <nil>
}

func ExampleMask_WithFallback() {
	leaked, err := types.NewMask([]byte("use the output of idmint new secret"))
	if err != nil {
		log.Fatal(err)
	}
	fresh, err := types.NewMask([]byte("and run it again for the second one"))
	if err != nil {
		log.Fatal(err)
	}
	invoiceMask = fresh.WithFallback(leaked)

	const published = "inv_69xc071wpg7kamqbdjg8wjmj8r"
	id := types.MustParse[InvoiceID](published)
	fmt.Println(id.Untyped(), id.String() == published)
	// Output: 2100917226765523696 false
}

type Page struct{}

type PageID = types.SuidOf[Page]

func (Page) IDPrefix() string { return "wiki_page" }

type Watchable struct{}

func (Watchable) IDTypes() []any { return []any{AuthorID(0), PageID(0)} }

func ExampleOneOf() {
	watched, err := types.NewOneOf[Watchable](types.MustParse[PageID]("wiki_page_1z4"))
	if err != nil {
		log.Fatal(err)
	}
	switch id := watched.ID().(type) {
	case AuthorID:
		fmt.Println("the author", id)
	case PageID:
		fmt.Println("the page", id)
	}
	fmt.Println(watched.Value())
	// Output:
	// the page wiki_page_1z4
	// wiki_page_2020 <nil>
}

// A stored document may hold the integer of a masked ID. Read it as one, and convert it.
func ExampleFromInt64() {
	var err error
	if invoiceMask, err = types.NewMask([]byte("use the output of idmint new secret")); err != nil {
		log.Fatal(err)
	}
	var stored struct{ Invoice int64 }
	if err := json.Unmarshal([]byte(`{"Invoice":2100917226765523696}`), &stored); err != nil {
		log.Fatal(err)
	}
	id, err := types.FromInt64[InvoiceID](stored.Invoice)
	if err != nil {
		log.Fatal(err)
	}
	converted, err := json.Marshal(struct{ Invoice InvoiceID }{id})
	fmt.Println(string(converted), err)
	// Output: {"Invoice":"inv_69xc071wpg7kamqbdjg8wjmj8r"} <nil>
}
