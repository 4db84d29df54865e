package recipes

import (
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/idmint/idmint/ecosystem/internal/testredis"
	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

type orderHash struct {
	ID     shop.OrderID  `redis:"id"`
	Buyer  shop.UserID   `redis:"buyer"`
	Status shop.Status   `redis:"status"`
	Event  types.RONUUID `redis:"event"`
	Coupon *types.Suid   `redis:"coupon,omitempty"` // HSet would panic on a nil pointer
	Cause  shop.CauseID  `redis:"cause"`
}

// Each order is stored, and then read from a hash that caches it.
func TestRedis(t *testing.T) {
	client, key := testredis.New(t)
	ctx := t.Context()
	store, db := newStore(t)
	typedService(
		func(order *shop.Order) error { return store.Create(ctx, order) },
		func(id shop.OrderID) (shop.Order, error) {
			check(t, client.Del(ctx, key).Err())
			check(t, client.HSet(ctx, key, orderHash(must(store.Get(ctx, id)))).Err())
			var cached orderHash
			err := client.HGetAll(ctx, key).Scan(&cached)
			return shop.Order(cached), err
		},
	).check(t, db)
}

// Each order arrives as text in MessagePack, and is read back from its binary form.
func TestMsgpack(t *testing.T) {
	store, db := newStore(t)
	s := typedService(nil, func(id shop.OrderID) (cached shop.Order, err error) {
		err = msgpack.Unmarshal(must(msgpack.Marshal(must(store.Get(t.Context(), id)))), &cached)
		return cached, err
	})
	s.create = func(in wire) (string, error) {
		sent := map[string]any{"Buyer": in.Buyer, "Status": in.Status, "Event": in.Event, "Cause": in.Cause}
		if in.Coupon != "" {
			sent["Coupon"] = in.Coupon
		}
		var order shop.Order
		if err := msgpack.Unmarshal(must(msgpack.Marshal(sent)), &order); err != nil {
			return "", err
		}
		if !order.Status.IsKnown() { // msgpack, like a database, takes any token for an enum
			return "", types.ErrRange
		}
		err := store.Create(t.Context(), &order)
		return order.ID.String(), err
	}
	s.check(t, db)
}
