package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
)

// client sends requests to whichever versions are running, and remembers every answer.
type client struct {
	t *testing.T

	mu      sync.Mutex // held during a request, so that a deployment can wait for it
	running []version
	random  *rand.Rand
	urls    []string          // every URL that was ever published
	items   map[string]string // by URL
	status  map[string]Status // by item
}

func request(app version, method, url string) (order view, code int, body string) {
	answer := httptest.NewRecorder()
	newAPI(app).ServeHTTP(answer, httptest.NewRequest(method, url, nil))
	if answer.Code == http.StatusOK && json.Unmarshal(answer.Body.Bytes(), &order) != nil {
		answer.Code = 0
	}
	return order, answer.Code, answer.Body.String()
}

// expect sends a request whose answer must be the item, with the status that it was last given.
func (c *client) expect(method, url, item string) {
	app := c.running[c.random.IntN(len(c.running))]
	order, code, body := request(app, method, url)
	if want := c.status[item]; code != http.StatusOK || order.Item != item || order.Status != want.String() {
		c.t.Errorf("%s %s on %T: %d %s; want %s, %v", method, url, app, code, body, item, want)
	} else if c.items[order.URL] == "" {
		c.urls, c.items[order.URL] = append(c.urls, order.URL), item
	}
}

// act creates an order, closes one and reads one.
func (c *client) act() {
	c.mu.Lock()
	defer c.mu.Unlock()
	item := fmt.Sprint("item", len(c.status))
	c.status[item] = StatusOpen
	c.expect(http.MethodPost, "/orders?item="+item, item)

	url := c.urls[len(c.urls)-1-c.random.IntN(min(len(c.urls), 20))]
	c.status[c.items[url]] = StatusClosed
	c.expect(http.MethodPost, url+"/close", c.items[url])

	url = c.urls[c.random.IntN(len(c.urls))]
	c.expect(http.MethodGet, url, c.items[url])
}

func (c *client) deploy(next version) {
	c.mu.Lock()
	c.running = append(c.running, next)
	c.mu.Unlock()
	for range 15 {
		c.act()
	}
	c.mu.Lock()
	c.running = []version{next}
	c.mu.Unlock()
}

// newShop returns the old application with 300 orders, and the adoption that is yet to run.
func newShop(t *testing.T, database testdb.Database) (*client, adoption) {
	t.Helper()
	// With SELECT *, pgx fails a prepared query once after a column is added or dropped.
	config := gorm.Config{QueryFields: true}
	oldDB, db, plugin := database.GORM(t, config), database.GORM(t, config), gormplugin.New()
	c := &client{t: t, running: []version{before{oldDB}}, random: rand.New(rand.NewPCG(1, 2)), items: map[string]string{}, status: map[string]Status{}}
	orders := make([]oldOrder, 300)
	for i := range orders {
		status := StatusValues()[i%3]
		orders[i] = oldOrder{Item: fmt.Sprint("item", i), Status: status.String(), CreatedAt: time.Date(2020, 1, 1+i/100, 0, 0, 0, 0, time.UTC)}
		c.status[orders[i].Item] = status
	}
	check(t, oldDB.AutoMigrate(&oldOrder{}))
	check(t, oldDB.Create(&orders).Error)
	for _, order := range orders {
		c.expect(http.MethodGet, order.view().URL, order.Item)
	}
	check(t, db.Use(plugin))
	return c, adoption{db, plugin, c.deploy}
}

func TestAdoptionLosesNoRowAndBreaksNoURL(t *testing.T) {
	orderMask = testids.Mask
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		if database.Engine == testdb.SQLite {
			database.DSN += "&_busy_timeout=300000" // writers take turns, however slow the machine
		}
		c, a := newShop(t, database)
		for _, step := range a.steps() {
			done := make(chan error)
			go func() { done <- step.run() }()
			for finished := false; !finished; {
				c.act()
				select {
				case err := <-done:
					check(t, err)
					finished = true
				case <-time.After(20 * time.Millisecond):
				}
			}
		}

		for _, url := range c.urls {
			c.expect(http.MethodGet, url, c.items[url])
		}
		var orders []Order
		check(t, a.db.Order("id").Find(&orders).Error)
		if len(orders) != len(c.status) {
			t.Errorf("the table has %d rows, and clients made %d", len(orders), len(c.status))
		}
		for i, order := range orders {
			c.expect(http.MethodGet, order.view().URL, order.Item)
			if i < 300 && !order.PublicID.Time().Equal(order.CreatedAt) {
				t.Errorf("order %d has an ID of %v, and was created at %v", order.ID, order.PublicID.Time(), order.CreatedAt)
			}
		}

		if paged := countByPages(t, after{db: a.db}); paged != len(orders) {
			t.Errorf("the pages hold %d of %d orders", paged, len(orders))
		}

		newest := orders[len(orders)-1]
		for _, url := range []string{fmt.Sprint("/orders/", newest.ID), fmt.Sprint("/orders/", newest.PublicID.Untyped()), "/orders/ord_1"} {
			if _, code, body := request(c.running[0], http.MethodGet, url); code != http.StatusNotFound {
				t.Errorf("GET %s: %d %s, want 404", url, code, body)
			}
		}
		if a.db.Exec("UPDATE orders SET state = 1").Error == nil || a.db.Migrator().HasColumn(&bridgeOrder{}, "status") {
			t.Error("the table still takes any status")
		}
	})
}

func countByPages(t *testing.T, app after) (n int) {
	t.Helper()
	for cursor := OrderID(""); ; {
		page, err := app.page(cursor)
		check(t, err)
		if len(page) == 0 {
			return n
		}
		n, cursor = n+len(page), page[len(page)-1].PublicID
	}
}

func TestAdoptionStopsAtAnUnknownStatus(t *testing.T) {
	orderMask = testids.Mask
	_, a := newShop(t, testdb.New(t, testdb.SQLite))
	check(t, a.steps()[0].run())
	check(t, a.db.Exec("UPDATE orders SET status = 'opne' WHERE id = 1").Error)
	if err := a.convertStatuses(); err == nil || !strings.Contains(err.Error(), `["opne"]`) {
		t.Errorf("got %v, want an error that names the status", err)
	}
}

func TestProgramShowsEachStep(t *testing.T) {
	var out strings.Builder
	check(t, run(&out))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if first, last := lines[0], lines[len(lines)-1]; !strings.HasSuffix(first, `{"url":"/orders/1","item":"tea","status":"open"}`) ||
		!strings.Contains(last, `{"url":"/orders/ord_`) || !strings.HasSuffix(last, `"item":"tea","status":"open"}`) {
		t.Errorf("it printed:\n%s", &out)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
