package recipes

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/gofiber/fiber/v3"
	"github.com/gofiber/fiber/v3/middleware/adaptor"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/types"
)

func fiberApp(store shop.Store) *fiber.App {
	app := fiber.New()
	app.Post("/orders", func(c fiber.Ctx) error {
		var order shop.Order
		if err := c.Bind().WithAutoHandling().Body(&order); err != nil {
			return err
		}
		if err := store.Create(c.Context(), &order); err != nil {
			return err
		}
		return c.JSON(order.ID)
	})
	app.Get("/orders/:id", func(c fiber.Ctx) error {
		var path struct {
			ID shop.OrderID `uri:"id"`
		}
		if err := c.Bind().WithAutoHandling().URI(&path); err != nil {
			return err
		}
		order, err := store.Get(c.Context(), path.ID)
		if err != nil {
			return err
		}
		return c.JSON(order)
	})
	// A RONUUID may be escaped, and fiber leaves it so.
	app.Get("/events/:id/order", func(c fiber.Ctx) error {
		event, err := adapt.PathID[types.RONUUID](c.Params("id"), c.OriginalURL())
		if err != nil {
			return fiber.NewError(fiber.StatusBadRequest, err.Error())
		}
		var order shop.Order
		if err := store.DB.WithContext(c.Context()).Take(&order, "event = ?", event).Error; err != nil {
			return err
		}
		return c.JSON(order.ID)
	})
	return app
}

func TestFiber(t *testing.T) {
	store, db := newStore(t)
	app := adaptor.FiberApp(fiberApp(store))
	for i, id := range httpService(app).check(t, db) {
		target := "/events/" + url.QueryEscape(orders[i].Event) + "/order"
		if got, err := call[string](app, http.MethodGet, target, nil); err != nil || got != id {
			t.Errorf("%s gave %s, %v, want %s", target, got, err, id)
		}
	}
}
