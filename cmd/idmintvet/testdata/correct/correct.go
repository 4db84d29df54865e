// Package correct is an ordinary store and its handlers, of which nothing is reported.
package correct

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type User struct {
	gormplugin.Model[testids.UserID]
	Email  string `gorm:"uniqueIndex"`
	Orders []Order
}

type Order struct {
	ID        testids.OrderID
	UserID    testids.UserID
	Status    testids.Status
	Total     int
	CreatedAt time.Time
}

type store struct {
	db      *gorm.DB
	current *Order
}

func (s store) of(ctx context.Context, user testids.UserID) *gorm.DB {
	return s.db.WithContext(ctx).Where("user_id", user)
}

func (s store) get(ctx context.Context, user testids.UserID, id testids.OrderID) (*Order, error) {
	order := new(Order)
	return order, s.of(ctx, user).First(order, id).Error
}

func (s store) close(ctx context.Context, user testids.UserID, id testids.OrderID) error {
	order, err := s.get(ctx, user, id)
	if err != nil {
		return err
	}
	return errors.Join(
		s.of(ctx, user).Model(order).Update("status", testids.StatusClosed).Error,
		s.of(ctx, user).Model(&Order{ID: order.ID}).Updates(map[string]any{"status": testids.StatusClosed}).Error,
		s.of(ctx, user).Delete(s.current).Error,
		s.of(ctx, user).Delete(&Order{}, id).Error,
	)
}

func (s store) upsert(id testids.OrderID, user testids.UserID) error {
	return s.db.Transaction(func(tx *gorm.DB) error {
		order := Order{ID: id, UserID: user}
		if err := tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&order).Error; err != nil {
			return err
		}
		var owner User
		tx.Where(User{Email: "a@example.com"}).FirstOrCreate(&owner)
		tx.Where(&Order{UserID: owner.ID}).Attrs(Order{UserID: user}).FirstOrInit(&Order{})
		tx.Where("total = 0").Delete(&order)
		return tx.Model(&owner).Association("Orders").Delete(&Order{ID: id})
	})
}

func (s store) update(order Order, user testids.UserID) {
	order.UserID = user
	s.db.Where("total > 0").Updates(&order)
	s.db.Save(&Order{ID: order.ID, UserID: user})
}

func (s store) batches(ctx context.Context, ids []testids.OrderID) (orders []Order) {
	for chunk := range slices.Chunk(ids, 100) {
		s.db.Find(&orders, chunk)
	}
	orders, _ = gorm.G[Order](s.db).Where("id IN ?", ids).Order("created_at DESC, id").Find(ctx)
	slices.SortFunc(orders, func(a, b Order) int { return cmp.Or(a.Status.Compare(b.Status), a.ID.Compare(b.ID)) })
	return orders[:min(len(orders), len(ids))]
}

func (s store) totals(user testids.UserID) (sum int, counts []map[string]any) {
	var rows []struct {
		Status testids.Status
		Count  int
	}
	s.db.Model(&Order{}).Select("status, count(*) AS count").Group("status").Scan(&rows)
	s.db.Model(&Order{}).Select("sum(total)").Where("user_id = ? AND total > ?", user, 0).Scan(&sum)
	s.db.Raw("SELECT count(*), u.email FROM orders o JOIN users u ON u.id = o.user_id WHERE o.status = ? GROUP BY u.email", testids.StatusOpen).Scan(&counts)
	return sum, counts
}

func (s store) serve(w http.ResponseWriter, r *http.Request) error {
	var in struct{ UserID testids.UserID }
	if err := jsonx.ReadRequest(w, r, &in); err != nil {
		return err
	}
	id, err := types.Parse[testids.OrderID](r.PathValue("id"))
	if err != nil {
		return err
	}
	order := Order{ID: id}
	if err := s.db.Where(&Order{UserID: in.UserID}).First(&order).Error; err != nil {
		return err
	}
	return jsonx.WriteResponse(w, http.StatusOK, order)
}
