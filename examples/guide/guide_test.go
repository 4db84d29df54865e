package guide_test

import (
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

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

// With an alias in a model's field, a declaration like this one, ahead of the
// model, would crash the compiler.
type _ struct {
	User  UserID
	Order OrderID
}

type User struct {
	gormplugin.Model[types.Snowflake44Of[User]]
	Name   string  `json:"name"`
	Orders []Order `json:"orders,omitempty"`
}

type UserID = types.Snowflake44Of[User]

func (User) IDPrefix() string { return "usr" }

type Order struct {
	ID     types.Masked[Order]       `json:"id"`
	UserID types.Snowflake44Of[User] `json:"userId"`
	Status Status                    `json:"status" idmint:"default:Open"`
}

type OrderID = types.Masked[Order]

func (Order) IDPrefix() string    { return "ord" }
func (Order) IDMask() *types.Mask { return mask }

var mask *types.Mask

//go:generate idmint enum Status Open InReview Closed

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	must(os.Setenv("IDMINT_MASK_SECRET", "a fixed secret, only for these tests"))
	var err error
	mask, err = types.NewMask([]byte(os.Getenv("IDMINT_MASK_SECRET")))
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
	must(db.Use(gormplugin.New(gormplugin.WithSnowflakeLease())))
	must(db.AutoMigrate(&User{}, &Order{}))

	user := User{Name: "first user"}
	must(db.Create(&user).Error) // sets user.ID

	var found User
	must(db.First(&found, user.ID).Error)
	fmt.Println(found.Name, found.ID == user.ID, time.Since(user.ID.Time()).Abs() < time.Hour)
	// Output: first user true true
}

type server struct{ db *gorm.DB }

func (s server) createOrder(w http.ResponseWriter, r *http.Request) error {
	userID, err := types.Parse[UserID](r.PathValue("user"))
	if err != nil {
		return err // answer 400
	}
	var input struct {
		Status Status `json:"status"`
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
	for _, call := range [][2]string{{"usr_1", `{}`}, {"ord_1", `{}`}, {"usr_1", `{"status":"Lost"}`}} {
		request, response := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(call[1])), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		request.SetPathValue("user", call[0])
		if err := s.createOrder(response, request); err != nil {
			fmt.Println(err, errors.Is(err, types.ErrSyntax))
		}
		fmt.Print(response.Body)
	}
	// Output:
	// {"id":"ord_2avmdm4ydsphyryvrwwgzn0r88","userId":"usr_1","status":"Open"}
	// invalid Snowflake44Of[User] "ord_1": it must start with "usr_" true
	// status: invalid Status "Lost": it must be one of Open, InReview, Closed false
}

func Example_rotation() {
	first, second := []byte(os.Getenv("IDMINT_MASK_SECRET")), []byte("a second secret, only for these tests")
	old := OrderID(types.MustParseSnowflake44("2100917226765523696"))
	published := old.String()
	defer func(before *types.Mask) { mask = before }(mask)

	var err error
	march := time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	mask, err = types.NewMask(first, types.Rotation{From: march, Secret: second})
	must(err)

	fmt.Println(types.MustParse[OrderID](published) == old)
	// Output: true
}

func Example_enum() {
	db := openWithFixedIDs()
	must(db.Create([]Order{{}, {Status: StatusClosed}}).Error)

	var closed []Order
	must(db.Where("status = ?", StatusClosed).Find(&closed).Error)

	fmt.Println(len(closed), closed[0].Status)
	// Output: 1 Closed
}

func Example_page() {
	db := openWithFixedIDs()
	must(db.Create(make([]User, 120)).Error)

	var after UserID // zero for the first page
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
	ID       uint                   `json:"-"`
	PublicID types.Masked[Customer] `json:"id" idmint:"auto" gorm:"<-:create;uniqueIndex"`
}

func (Customer) IDPrefix() string    { return "cus" }
func (Customer) IDMask() *types.Mask { return mask }

func Example_adopt() {
	db := open()
	must(db.Exec("CREATE TABLE customers (id integer PRIMARY KEY AUTOINCREMENT); INSERT INTO customers VALUES (1), (2)").Error)

	plugin := gormplugin.New(gormplugin.WithSnowflakeLease())
	must(db.Use(plugin))
	must(db.AutoMigrate(&Customer{}))
	filled, err := plugin.Backfill(db, &Customer{}, "PublicID")

	fmt.Println(filled, err)
	// Output: 2 <nil>
}
