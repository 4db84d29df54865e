package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/adopt/ids"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// client has orders of its own, each for another customer, and remembers every URL that it was given.
type client struct {
	t      *testing.T
	name   string
	random *rand.Rand

	customers map[string]string // by URL
	items     map[string]string // by customer
}

func request(app version, method, url string) (order view, code int, body string) {
	answer := httptest.NewRecorder()
	newAPI(app).ServeHTTP(answer, httptest.NewRequest(method, url, nil))
	if answer.Code == http.StatusOK && json.Unmarshal(answer.Body.Bytes(), &order) != nil {
		answer.Code = 0
	}
	return order, answer.Code, answer.Body.String()
}

// expect sends a request to any running version. The answer must be the customer's order as it was last written.
func (c *client) expect(running []version, method, url, customer string) {
	app := running[c.random.IntN(len(running))]
	order, code, body := request(app, method, url)
	if code != http.StatusOK || order.Customer != customer || order.Item != c.items[customer] {
		c.t.Errorf("%s %s on %+v: %d %s; want %s of %s", method, url, app, code, body, c.items[customer], customer)
		return
	}
	if current, ok := app.(after); ok && !current.writesNumbers && !strings.HasPrefix(order.URL, "/orders/ord_") {
		c.t.Errorf("%s %s shows %s, which is not masked", method, url, order.URL)
	}
	c.customers[order.URL] = customer
}

// act creates an order, changes one and reads one.
func (c *client) act(running []version) {
	customer := fmt.Sprint(c.name, len(c.items))
	c.items[customer] = "tea"
	c.expect(running, http.MethodPost, "/orders?item=tea&customer="+customer, customer)

	urls := slices.Sorted(maps.Keys(c.customers))
	url, item := urls[c.random.IntN(len(urls))], fmt.Sprint("item", len(c.items))
	c.items[c.customers[url]] = item
	c.expect(running, http.MethodPut, url+"?item="+item, c.customers[url])

	url = urls[c.random.IntN(len(urls))]
	c.expect(running, http.MethodGet, url, c.customers[url])
}

// newClient gives a client 100 orders in the old application.
func newClient(t *testing.T, old before, n uint64) *client {
	t.Helper()
	c := &client{t, fmt.Sprint("client", n, "-"), rand.New(rand.NewPCG(1, n)), map[string]string{}, map[string]string{}}
	orders := make([]oldOrder, 100)
	for i := range orders {
		orders[i] = oldOrder{Customer: oldCustomer{Name: fmt.Sprint(c.name, i)}, Item: "coffee"}
	}
	check(t, old.db.Create(&orders).Error)
	for _, order := range orders {
		c.customers[old.view(order).URL], c.items[order.Customer.Name] = order.Customer.Name, order.Item
	}
	return c
}

func columnsOf(t *testing.T, db *gorm.DB) (columns []string) {
	t.Helper()
	for _, table := range []string{"customers", "orders"} {
		found, err := db.Migrator().ColumnTypes(table)
		check(t, err)
		for _, column := range found {
			kind, _ := column.ColumnType()
			columns = append(columns, table+"."+column.Name()+" "+kind)
		}
	}
	return columns
}

func TestMaskingInPlaceLosesNoRowAndBreaksNoURL(t *testing.T) {
	ids.Mask = testids.Mask
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		t.Parallel()
		if database.Engine == testdb.SQLite {
			database.DSN += "&_busy_timeout=300000" // writers take turns, however slow the machine
		}
		old, db := before{database.GORM(t, gorm.Config{})}, database.GORM(t, gorm.Config{})
		check(t, old.db.AutoMigrate(&oldCustomer{}, &oldOrder{}))
		clients, columns := []*client{newClient(t, old, 1), newClient(t, old, 2), newClient(t, old, 3)}, columnsOf(t, db)

		check(t, db.Use(gormplugin.New()))
		check(t, db.AutoMigrate(&Customer{}, &Order{}))
		var last version = old
		check(t, rollOut(db, func(_ string, next version) {
			var acting sync.WaitGroup
			for _, c := range clients {
				acting.Go(func() {
					for range 8 {
						c.act([]version{last, next})
					}
				})
			}
			acting.Wait()
			last = next
		}))
		if now := columnsOf(t, db); !slices.Equal(now, columns) {
			t.Errorf("the columns were %q, and are %q", columns, now)
		}

		made := 0
		for _, c := range clients {
			made += len(c.items)
			for url, customer := range maps.Clone(c.customers) {
				c.expect([]version{last}, http.MethodGet, url, customer)
			}
		}
		check(t, db.Exec("INSERT INTO orders (customer_id, item) VALUES (1, 'by SQL')").Error)
		orders := readByPages(t, db)
		newest := orders[len(orders)-1]
		if len(orders) != made+1 || newest.Item != "by SQL" {
			t.Errorf("the pages hold %d orders and end with %+v; clients made %d, and SQL one more", len(orders), newest, made)
		}

		otherEntity, err := types.FromInt64[ids.CustomerID](1)
		check(t, err)
		for _, ref := range []any{newest.ID.Untyped(), 0, -1, "ord_1", otherEntity} {
			if _, code, body := request(last, http.MethodGet, fmt.Sprint("/orders/", ref)); code != http.StatusNotFound {
				t.Errorf("GET /orders/%v: %d %s, want 404", ref, code, body)
			}
		}
	})
}

func readByPages(t *testing.T, db *gorm.DB) (orders []Order) {
	t.Helper()
	for cursor := ids.OrderID(""); ; cursor = orders[len(orders)-1].ID {
		var page []Order
		check(t, db.Scopes(gormplugin.PageAfter(cursor, 100)).Find(&page).Error)
		if len(page) == 0 {
			return orders
		}
		orders = append(orders, page...)
	}
}

func TestOnlyAFallbackChangesTheSecretOfCountedKeys(t *testing.T) {
	first, second := []byte(testids.Secret), []byte(testids.SecondSecret)
	old, errOld := types.NewMask(first)
	rotated, errRotated := types.NewMask(first, types.Rotation{From: time.Now().AddDate(-1, 0, 0), Secret: second})
	fresh, errFresh := types.NewMask(second)
	check(t, errors.Join(errOld, errRotated, errFresh))

	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
	check(t, db.Use(gormplugin.New()))
	check(t, db.AutoMigrate(&Customer{}, &Order{}))
	app := after{db: db}
	ids.Mask = old
	published, err := app.create("Ada", "tea")
	check(t, err)

	for mask, changes := range map[*types.Mask]bool{rotated: false, fresh.WithFallback(old): true} {
		ids.Mask = mask
		order, code, body := request(app, http.MethodGet, published.URL)
		if code != http.StatusOK || order.Customer != "Ada" || (order.URL != published.URL) != changes {
			t.Errorf("GET %s: %d %s; want Ada's order, and a new URL: %t", published.URL, code, body, changes)
		}
	}
}

func TestProgramShowsEachVersion(t *testing.T) {
	var out strings.Builder
	check(t, run(&out))
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if first, last := lines[0], lines[len(lines)-1]; !strings.HasSuffix(first, `{"url":"/orders/1","customer":"Ada","item":"tea"}`) ||
		!strings.Contains(last, `{"url":"/orders/ord_`) || !strings.HasSuffix(last, `"customer":"Ada","item":"tea"}`) {
		t.Errorf("it printed:\n%s", &out)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
