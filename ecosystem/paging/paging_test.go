package paging

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pilagod/gorm-cursor-paginator/v2/paginator"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
)

type Order struct {
	ID     testids.OrderID
	Name   string `gorm:"size:20"`
	Status testids.Status
}

func pageByName(db *gorm.DB, after string) (orders []Order, next *string, err error) {
	pages := paginator.New(&paginator.Config{
		Keys: []string{"Name", "ID"}, Order: paginator.ASC, Limit: 20, After: after,
	})
	result, cursor, err := pages.Paginate(db, &orders)
	if err != nil {
		return nil, nil, err // paginator.ErrInvalidCursor is a 400
	}
	return orders, cursor.After, result.Error
}

func filled(t *testing.T, database testdb.Database) (*gorm.DB, []Order) {
	t.Helper()
	db, orders := database.GORM(t, gorm.Config{}), make([]Order, 70)
	for i := range orders {
		orders[i] = Order{Name: fmt.Sprint("name", i%3), Status: testids.StatusOpen}
	}
	if err := errors.Join(db.Use(gormplugin.New()), db.AutoMigrate(&Order{}), db.Create(&orders).Error); err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(orders, func(a, b Order) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.ID.Compare(b.ID)) })
	return db, orders
}

func TestPagesByNameMissNoRowAndShowNoInteger(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		db, want := filled(t, database)
		var got []Order
		for after := ""; len(got) <= len(want); {
			page, next, err := pageByName(db, after)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, page...)
			if next == nil {
				break
			}
			last := page[len(page)-1]
			content, err := base64.StdEncoding.DecodeString(*next)
			if onlyTexts := fmt.Sprintf(`["%s","%s"]`, last.Name, last.ID); err != nil || string(content) != onlyTexts {
				t.Errorf("the cursor holds %s (%v), want %s", content, err, onlyTexts)
			}
			after = *next
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestForgedCursorIsRefused(t *testing.T) {
	db, orders := filled(t, testdb.New(t, testdb.SQLite))
	stored := orders[0].ID.Untyped().String()
	for _, id := range []string{stored, `"` + stored + `"`, `"ord_` + strings.Repeat("0", 26) + `"`} {
		forged := base64.StdEncoding.EncodeToString([]byte(`["name0",` + id + `]`))
		if _, _, err := pageByName(db, forged); !errors.Is(err, paginator.ErrInvalidCursor) {
			t.Errorf("a cursor with %s: got the error %v", id, err)
		}
	}
}

func TestEnumIsNoKeyForPages(t *testing.T) {
	db, _ := filled(t, testdb.New(t, testdb.SQLite))
	after := base64.StdEncoding.EncodeToString([]byte(`["Open",""]`))
	result, _, err := paginator.New(&paginator.Config{Keys: []string{"Status", "ID"}, After: after}).Paginate(db, &[]Order{})
	if err != nil || result.Error == nil || !strings.Contains(result.Error.Error(), "declared order") {
		t.Errorf("got the errors %v and %v", err, result.Error)
	}
}
