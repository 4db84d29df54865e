// Newcolumn takes an application with auto-increment keys and a text status column to
// masked public IDs and an enum, with no downtime. After each step it prints what
// the URL /orders/1 answers.
//
//	go run ./examples/adopt/newcolumn
//
// Read before.go, after.go, bridge.go and then steps.go.
package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	// A real application reads its secret from its configuration, and never loses it.
	var err error
	if orderMask, err = types.NewMask([]byte(rand.Text() + rand.Text())); err != nil {
		return err
	}
	db, err := gorm.Open(sqlite.Open(":memory:"))
	if err != nil {
		return err
	}
	var running version = before{db}
	if err := db.AutoMigrate(&oldOrder{}); err != nil {
		return err
	}
	plugin := gormplugin.New()
	if _, err := running.create("tea"); err != nil {
		return err
	}

	if err := db.Use(plugin); err != nil {
		return err
	}
	for _, step := range (adoption{db, plugin, func(next version) { running = next }}).steps() {
		if err := step.run(); err != nil {
			return fmt.Errorf("%s: %w", step.title, err)
		}
		answer := httptest.NewRecorder()
		newAPI(running).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/orders/1", nil))
		fmt.Fprintf(out, "%-52s %s", step.title, answer.Body)
	}
	return nil
}
