package guide_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"

	"github.com/idmint/idmint/examples/guide/ids"
	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

type User struct {
	gormplugin.Model[ids.UserID]
	Name   string  `json:"name"`
	Orders []Order `json:"orders,omitempty"`
}

type Order struct {
	ID     ids.OrderID `json:"id"`
	UserID ids.UserID  `json:"userId"`
	Status ids.Status  `json:"status" idmint:"default:open"`
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	must(os.Setenv("IDMINT_MASK_SECRET", "a fixed secret, only for these tests"))
	var err error
	ids.Mask, err = types.NewMask([]byte(os.Getenv("IDMINT_MASK_SECRET")))
	must(err)
	os.Exit(m.Run())
}

func open() *gorm.DB {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	must(err)
	return db
}

func openWithFixedIDs() *gorm.DB {
	db := open()
	var last atomic.Int64
	must(db.Use(gormplugin.New(gormplugin.WithSnowflake44Generator(func() (types.Snowflake44, error) {
		return types.Snowflake44(last.Add(1)), nil // usr_1, usr_2, ...
	}))))
	must(db.AutoMigrate(&User{}, &Order{}))
	return db
}

func Example_start() {
	db := open()
	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&User{}, &Order{}))

	user := User{Name: "first user"}
	must(db.Create(&user).Error) // sets user.ID

	var found User
	must(db.First(&found, user.ID).Error)
	var orders []Order
	must(db.Where("user_id", user.ID).Find(&orders).Error)
	fmt.Println(found.Name, found.ID == user.ID, time.Since(user.ID.Time()).Abs() < time.Hour, len(orders))
	// Output: first user true true 0
}

type server struct{ db *gorm.DB }

func (s server) createOrder(w http.ResponseWriter, r *http.Request) error {
	userID, err := types.Parse[ids.UserID](r.PathValue("user"))
	if err != nil {
		return err // answer 400
	}
	var input struct {
		Status ids.Status `json:"status"`
	}
	if err := jsonx.ReadRequest(w, r, &input); err != nil {
		return err // a *jsonx.RequestError, which holds the status to answer
	}
	order := Order{UserID: userID, Status: input.Status}
	if err := s.db.Create(&order).Error; err != nil {
		return err
	}
	return jsonx.WriteResponse(w, http.StatusCreated, order)
}

func Example_api() {
	s := server{openWithFixedIDs()}
	must(s.db.Create(&User{}).Error)
	for _, call := range [][2]string{{"usr_1", `{}`}, {"ord_1", `{}`}, {"usr_0", `{}`}, {"usr_1", `{"status":"lost"}`}} {
		request, response := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(call[1])), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		request.SetPathValue("user", call[0])
		if err := s.createOrder(response, request); err != nil {
			fmt.Println(err)
		}
		fmt.Print(response.Body)
	}
	// Output:
	// {"id":"ord_2avmdm4ydsphyryvrwwgzn0r88","userId":"usr_1","status":"open"}
	// invalid usr ID "ord_1": it must start with "usr_"
	// invalid usr ID "usr_0": it is zero, which means unset
	// status: invalid Status "lost": it must be one of open, in_review, partially_refunded
}

func Example_masked() {
	db := openWithFixedIDs()
	user := User{}
	must(db.Create(&user).Error)
	order := Order{UserID: user.ID, Status: ids.StatusInReview}
	must(db.Create(&order).Error)
	must(json.NewEncoder(os.Stdout).Encode(order))
	// Output: {"id":"ord_2avmdm4ydsphyryvrwwgzn0r88","userId":"usr_1","status":"in_review"}
}

func Example_leak() {
	leaked := ids.Mask
	defer func() { ids.Mask = leaked }()
	fresh, err := types.NewMask([]byte("a second secret, only for these tests"))
	must(err)
	published, err := types.FromInt64[ids.OrderID](2100917226765523696)
	must(err)

	for _, mask := range []*types.Mask{leaked.WithFallback(fresh), fresh.WithFallback(leaked), fresh} {
		ids.Mask = mask
		id, err := types.Parse[ids.OrderID](string(published))
		fmt.Println(id == published, errors.Is(err, types.ErrSyntax))
	}
	// Output:
	// true false
	// false false
	// false true
}

func Example_enum() {
	db := openWithFixedIDs()
	must(db.Create([]Order{{UserID: 1, Status: ids.StatusPartiallyRefunded}, {UserID: 1, Status: ids.StatusInReview}, {UserID: 1}}).Error)

	var orders []Order
	must(db.Where("status <> ?", ids.StatusInReview).Scopes(gormplugin.OrderByEnum[ids.Status]("status", false)).Find(&orders).Error)

	fmt.Println(len(orders), orders[0].Status, orders[1].Status)
	// Output: 2 open partially_refunded
}

func Example_oneOf() {
	order := Order{UserID: 1}
	must(openWithFixedIDs().Create(&order).Error)

	subject, err := types.NewOneOf[ids.Subjects](order.ID)
	must(err)
	switch id := subject.ID().(type) {
	case ids.UserID:
		fmt.Println("the user", id)
	case ids.OrderID:
		fmt.Println("the order", id)
	}
	// Output: the order ord_66vf6rwrk6qzmnjqaa0e1a309z
}

func Example_page() {
	db := openWithFixedIDs()
	must(db.Create(make([]User, 120)).Error)

	var after ids.UserID // unset for the first page
	for {
		var users []User
		must(db.Scopes(gormplugin.PageAfter(after, 50)).Find(&users).Error)
		if len(users) == 0 {
			break
		}
		after = users[len(users)-1].ID
	}
	fmt.Println(after)
	// Output: usr_120
}

type Customer struct {
	ID ids.CustomerID `json:"id" gorm:"primaryKey;autoIncrement"`
}

func Example_adopt() {
	db := open()
	must(db.Exec("CREATE TABLE customers (id integer PRIMARY KEY AUTOINCREMENT); INSERT INTO customers VALUES (1), (2)").Error)
	must(db.Use(gormplugin.New()))
	must(db.AutoMigrate(&Customer{}))

	var customer Customer
	must(db.Create(&customer).Error)
	fmt.Println(customer.ID, customer.ID.Untyped())
	// Output: cus_53kn0fx7msjchyrdzvw2cjp501 3
}
