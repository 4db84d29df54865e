// Adopt masks the auto-increment keys of filled tables in place: no new column, no
// backfill and no downtime. It prints what the URL /orders/1 answers in each version.
//
//	go run ./examples/adopt
//
// Read before.go, after.go and then rollout.go. The directory newcolumn has the other
// way, which adds a public ID beside the key.
package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/adopt/ids"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) (err error) {
	// A real application reads its secret from its configuration, and never loses it.
	if ids.Mask, err = types.NewMask([]byte(rand.Text() + rand.Text())); err != nil {
		return err
	}
	db, err := gorm.Open(sqlite.Open(":memory:"))
	if err != nil {
		return err
	}
	if err := db.AutoMigrate(&oldCustomer{}, &oldOrder{}); err != nil {
		return err
	}
	_, err = before{db}.create("Ada", "tea")
	if err := errors.Join(err, db.Use(gormplugin.New())); err != nil {
		return err
	}

	show := func(title string, running version) {
		answer := httptest.NewRecorder()
		newAPI(running).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/orders/1", nil))
		fmt.Fprintf(out, "%-20s %s", title, answer.Body)
	}
	show("before", before{db})
	return rollOut(db, show)
}
