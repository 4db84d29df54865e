package conformance_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"strings"

	_ "github.com/mattn/go-sqlite3"

	"github.com/idmint/idmint/conformance"
	"github.com/idmint/idmint/types"
)

func ExampleTestJSON() {
	err := conformance.TestJSON(json.Marshal, json.Unmarshal)
	fmt.Println(err)
	// Output: <nil>
}

// A parser that forgives spaces does not conform.
func ExampleTestText() {
	format := func(id types.Snowflake44) (string, error) {
		text, err := id.MarshalText()
		return string(text), err
	}
	parse := func(text string) (types.Snowflake44, error) {
		return types.ParseSnowflake44(strings.TrimSpace(text))
	}
	fmt.Println(conformance.TestText(format, parse))
	// Output: Snowflake44: reading text " 12" (space): got "12", want an error
}

func ExampleTestRoundTrip() {
	err := conformance.TestRoundTrip(func(id types.RONUUID) (back types.RONUUID, err error) {
		var wire bytes.Buffer
		if err = gob.NewEncoder(&wire).Encode(id); err == nil {
			err = gob.NewDecoder(&wire).Decode(&back)
		}
		return back, err
	})
	fmt.Println(err)
	// Output: <nil>
}

func ExampleTestDatabase() {
	ctx := context.Background()
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	db.SetMaxOpenConns(1) // each connection has its own memory

	err = conformance.TestDatabase(ctx, db, conformance.Schema{RONUUIDColumn: "text"})
	fmt.Println(err)
	// Output: <nil>
}

func ExampleVectors() {
	fmt.Println(fs.Glob(conformance.Vectors(), "*"))
	// Output: [extended_token.json masked.json ronuuid.json snowflake44.json suid.json token.json typed.json] <nil>
}
