package recipes

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestMain(m *testing.M) {
	var err error
	if shop.Mask, err = types.NewMask([]byte(testids.Secret)); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}

// wire is an order as the outside world has it, with no ID type.
type wire struct {
	Buyer  string `json:"buyer"`
	Status string `json:"status"`
	Event  string `json:"event"`
	Coupon string `json:"coupon,omitempty"`
	Cause  string `json:"cause"`
}

// orders has lookalikes of numbers and keywords, and the row that each must become.
var orders = []struct {
	wire
	row string
}{
	{wire{"usr_123", "open", "1e5", "123", "usr_7"}, "123 464399 00691400-0000-0000-0000-000000000000 1091 usr_7"},
	{
		wire{"usr_2100917226765523696", "in_review", "C/USD", "1e5", "ord_0cp06jtd172c94wvn9jmvzvd8s"},
		"2100917226765523696 25470973837769 c79c3400-0000-0000-0000-000000000000 1445 ord_2100917226765523696",
	},
	{wire{"usr_1", "closed", "1CQAneD+replica", "1", "usr_7"}, "1 140098947 004c68ac-a934-0000-2da9-d30b67940000 1 usr_7"},
	{wire{"usr_1", "closed", "123", "", "usr_7"}, "1 140098947 00420c00-0000-0000-0000-000000000000 NULL usr_7"},
}

var invalidOrders = []wire{
	{"123", "open", "1e5", "", "usr_7"},
	{"ord_123", "open", "1e5", "", "usr_7"},
	{"usr_1", "Reopened", "1e5", "", "usr_7"},
	{"usr_1", "464399", "1e5", "", "usr_7"},
	{"usr_1", "open", "1.5", "", "usr_7"},
	{"usr_1", "open", "1e5", "-1", "usr_7"},
	{"usr_1", "open", "1e5", "", "team_7"},
	{"usr_1", "open", "1e5", "", "ord_2100917226765523696"},
}

// service is one recipe's way to the database and back.
type service struct {
	create func(wire) (id string, err error)
	get    func(id string) (wire, error)
}

// check sends each order, and reads its row without the ID types. It returns the IDs.
func (s service) check(t *testing.T, db *sql.DB) (ids []string) {
	t.Helper()
	for _, order := range invalidOrders {
		if id, err := s.create(order); err == nil {
			t.Errorf("stored %v as %s", order, id)
		}
	}
	for _, order := range orders {
		id := must(s.create(order.wire))
		stored := int64(types.MustParse[shop.OrderID](id).Untyped())
		if got, err := s.get(id); err != nil || got != order.wire {
			t.Errorf("%v came back as %v, %v", order.wire, got, err)
		}
		if got := row(t, db, stored); got != order.row {
			t.Errorf("%v is stored as %s, want %s", order.wire, got, order.row)
		}
		for _, unmasked := range []string{fmt.Sprint(stored), fmt.Sprint("ord_", stored)} {
			if got, err := s.get(unmasked); err == nil {
				t.Errorf("%s found %v", unmasked, got)
			}
		}
		ids = append(ids, id)
	}
	return ids
}

func row(t *testing.T, db *sql.DB, id int64) string {
	t.Helper()
	var buyer, status, event, cause string
	var coupon sql.NullString
	check(t, db.QueryRow(fmt.Sprint("SELECT buyer, status, event, coupon, cause FROM orders WHERE id = ", id)).Scan(&buyer, &status, &event, &coupon, &cause))
	if !coupon.Valid {
		coupon.String = "NULL"
	}
	return strings.Join([]string{buyer, status, event, coupon.String, cause}, " ")
}

// typedService is the service of a recipe that starts at the ID types.
func typedService(create func(*shop.Order) error, get func(shop.OrderID) (shop.Order, error)) service {
	return service{
		create: func(in wire) (string, error) {
			order, err := recode[shop.Order](in)
			if err == nil {
				err = create(&order)
			}
			return order.ID.String(), err
		},
		get: func(text string) (wire, error) {
			id, err := types.Parse[shop.OrderID](text)
			if err != nil {
				return wire{}, err
			}
			return recode[wire](must(get(id)))
		},
	}
}

// httpService is the service of a recipe that has POST /orders and GET /orders/{id}.
func httpService(handler http.Handler) service {
	return service{
		create: func(in wire) (string, error) {
			return call[string](handler, http.MethodPost, "/orders", in)
		},
		get: func(id string) (wire, error) {
			return call[wire](handler, http.MethodGet, "/orders/"+id, nil)
		},
	}
}

func call[Reply any](handler http.Handler, method, target string, body any) (reply Reply, err error) {
	var content io.Reader
	if body != nil {
		content = strings.NewReader(string(must(json.Marshal(body))))
	}
	request, recorder := httptest.NewRequest(method, target, content), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	handler.ServeHTTP(recorder, request)
	if recorder.Code != http.StatusOK {
		return reply, fmt.Errorf("%d %s", recorder.Code, recorder.Body)
	}
	err = json.Unmarshal(recorder.Body.Bytes(), &reply)
	return reply, err
}

func recode[To any](from any) (to To, err error) {
	err = json.Unmarshal(must(json.Marshal(from)), &to)
	return to, err
}

func newStore(t *testing.T) (shop.Store, *sql.DB) {
	t.Helper()
	db := testdb.New(t, testdb.SQLite).GORM(t, gorm.Config{})
	check(t, db.Use(gormplugin.New()))
	check(t, db.AutoMigrate(&shop.Order{}))
	return shop.Store{DB: db}, must(db.DB())
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
