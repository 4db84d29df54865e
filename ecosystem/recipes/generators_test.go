package recipes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/jackc/pgx/v5"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/idmint/idmint/ecosystem/recipes/ent"
	entorder "github.com/idmint/idmint/ecosystem/recipes/ent/order"
	"github.com/idmint/idmint/ecosystem/recipes/gqlgen"
	"github.com/idmint/idmint/ecosystem/recipes/oapi"
	"github.com/idmint/idmint/ecosystem/recipes/protobuf"
	"github.com/idmint/idmint/ecosystem/recipes/shop"
	"github.com/idmint/idmint/ecosystem/recipes/sqlc"
	"github.com/idmint/idmint/ecosystem/recipes/swag"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

var coupon123, coupon1e5 = types.MustParseSuid("123"), types.MustParseSuid("1e5")

func wantIDs[ID any](t *testing.T, way string, got []ID, want []string) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s found %v, want %v", way, got, want)
	}
}

func TestSqlc(t *testing.T) {
	ctx, database := t.Context(), testdb.New(t, testdb.Postgres)
	conn := must(pgx.Connect(ctx, database.DSN))
	defer conn.Close(ctx)
	must(conn.Exec(ctx, string(must(os.ReadFile("sqlc/schema.sql")))))
	queries := sqlc.New(conn)

	ids := typedService(
		func(order *shop.Order) error {
			order.ID = must(types.FromInt64[shop.OrderID](int64(types.NewSnowflake44())))
			return queries.CreateOrder(ctx, sqlc.CreateOrderParams(*order))
		},
		func(id shop.OrderID) (shop.Order, error) {
			order, err := queries.GetOrder(ctx, id)
			return shop.Order(order), err
		},
	).check(t, database.Open(t))

	idsOf := func(orders []sqlc.Order, err error) (ids []shop.OrderID) {
		check(t, err)
		for _, order := range orders {
			ids = append(ids, order.ID)
		}
		return ids
	}
	wantIDs(t, "a nullable argument", idsOf(queries.OrdersWithCoupon(ctx, &coupon123)), ids[:1])
	wantIDs(t, "an array", idsOf(queries.OrdersWithCoupons(ctx, []int64{int64(coupon123), int64(coupon1e5)})), ids[:2])
}

func TestEnt(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		ctx, db := t.Context(), database.Open(t)
		dialect := strings.Replace(database.Dialect, "sqlite", "sqlite3", 1)
		client := ent.NewClient(ent.Driver(entsql.OpenDB(dialect, db)))
		check(t, client.Schema.Create(ctx))
		lease := must(sqlx.CreateSnowflakeLease(ctx, db, must(sqlx.ParseDialect(database.Dialect))))
		var outage error
		client.Order.Use(ent.AssignIDs(func(ctx context.Context) (types.Snowflake44, error) {
			if outage != nil {
				return 0, outage
			}
			return lease.Next(ctx)
		}))

		ids := typedService(
			func(order *shop.Order) error {
				created, err := client.Order.Create().
					SetBuyer(order.Buyer).SetStatus(order.Status).SetEvent(order.Event).SetNillableCoupon(order.Coupon).SetCause(order.Cause).Save(ctx)
				if err == nil {
					order.ID = created.ID
				}
				return err
			},
			func(id shop.OrderID) (shop.Order, error) {
				o := must(client.Order.Get(ctx, id))
				return shop.Order{ID: o.ID, Buyer: o.Buyer, Status: o.Status, Event: o.Event, Coupon: o.Coupon, Cause: o.Cause}, nil
			},
		).check(t, db)
		wantIDs(t, "CouponIn", must(client.Order.Query().Where(entorder.CouponIn(coupon123, coupon1e5)).Order(entorder.ByID()).IDs(ctx)), ids[:2])

		draft := func() *ent.OrderCreate {
			return client.Order.Create().SetBuyer(7).SetStatus(shop.StatusOpen).SetCause("usr_7")
		}
		given := must(types.FromInt64[shop.OrderID](42))
		bulk := must(client.Order.CreateBulk(draft(), draft().SetID(given), draft()).Save(ctx))
		for i, order := range bulk {
			stored := must(client.Order.Get(ctx, order.ID))
			if stored.Event.IsZero() || stored.Event != order.Event || (order.ID == given) != (i == 1) {
				t.Errorf("order %d of a bulk is %v, and its row %v", i, order, stored)
			}
		}

		outage = errors.New("the generator has failed")
		if err := draft().Exec(ctx); !errors.Is(err, outage) {
			t.Errorf("an insert in an outage gave %v", err)
		}
		check(t, client.Order.UpdateOneID(given).SetStatus(shop.StatusClosed).Exec(ctx))
		if count := must(client.Order.Query().Count(ctx)); count != len(ids)+len(bulk) {
			t.Errorf("there are %d orders, want %d", count, len(ids)+len(bulk))
		}
	})
}

func TestGqlgen(t *testing.T) {
	store, db := newStore(t)
	server := handler.New(gqlgen.NewExecutableSchema(gqlgen.Config{Resolvers: gqlgen.Resolver{Store: store}}))
	server.AddTransport(transport.POST{})
	type object struct {
		ID string
		wire
	}
	type reply struct {
		Data struct {
			Order  object
			Orders []object
		}
		Errors []struct{ Message string }
	}
	send := func(query string, value any) (reply, error) {
		r, err := call[reply](server, http.MethodPost, "/", map[string]any{"query": query, "variables": map[string]any{"v": value}})
		if len(r.Errors) > 0 {
			err = errors.New(r.Errors[0].Message)
		}
		return r, err
	}

	ids := service{
		create: func(in wire) (string, error) {
			r, err := send(`mutation($v: NewOrder!) { order: createOrder(order: $v) { id } }`, in)
			return r.Data.Order.ID, err
		},
		get: func(id string) (wire, error) {
			r, err := send(`query($v: OrderID!) { order(id: $v) { buyer status event coupon cause } }`, id)
			return r.Data.Order.wire, err
		},
	}.check(t, db)

	var found []string
	for _, order := range must(send(`{ orders(coupons: ["123", "1e5"]) { id } }`, nil)).Data.Orders {
		found = append(found, order.ID)
	}
	wantIDs(t, "literals", found, ids[:2])

	stored := int64(types.MustParse[shop.OrderID](ids[0]).Untyped())
	for query, value := range map[string]any{
		`{ orders(coupons: [123]) { id } }`:                  nil,
		`{ orders(coupons: [1e5]) { id } }`:                  nil,
		`query($v: [Suid!]!) { orders(coupons: $v) { id } }`: []int{123},
		`query($v: OrderID!) { order(id: $v) { id } }`:       stored,
		fmt.Sprintf(`{ order(id: %d) { id } }`, stored):      nil,
	} {
		if r, err := send(query, value); err == nil || !strings.Contains(err.Error(), "put it in quotes") {
			t.Errorf("the bare number in %s gave %v, %v", query, r.Data, err)
		}
	}
}

func TestOapiCodegen(t *testing.T) {
	store, db := newStore(t)
	api := oapi.Handler(oapi.Server{Store: store})
	ids := httpService(api).check(t, db)
	wantIDs(t, "an optional parameter", must(call[[]string](api, http.MethodGet, "/orders?coupon=123", nil)), ids[:1])
	wantIDs(t, "an array", must(call[[]string](api, http.MethodGet, "/orders?anyOf=123&anyOf=1e5", nil)), ids[:2])

	server := httptest.NewServer(api)
	defer server.Close()
	client := must(oapi.NewClientWithResponses(server.URL))
	found := must(client.FindOrdersWithResponse(t.Context(), &oapi.FindOrdersParams{Coupon: &coupon123, AnyOf: &[]oapi.CouponText{{ID: coupon1e5}}}))
	wantIDs(t, "the client", *found.JSON200, ids[:2])
	if got := must(recode[wire](must(client.GetOrderWithResponse(t.Context(), (*found.JSON200)[1])).JSON200)); got != orders[1].wire {
		t.Errorf("the client read %v", got)
	}
}

func TestProtobuf(t *testing.T) {
	store, db := newStore(t)
	// receive passes a message through both of its encodings.
	receive := func(sent any) (shop.Order, error) {
		var fromJSON, fromBytes protobuf.Order
		check(t, protojson.Unmarshal(must(json.Marshal(sent)), &fromJSON))
		check(t, proto.Unmarshal(must(proto.Marshal(&fromJSON)), &fromBytes))
		return protobuf.ToOrder(&fromBytes)
	}
	service{
		create: func(in wire) (string, error) {
			order, err := receive(in)
			if err == nil {
				err = store.Create(t.Context(), &order)
			}
			return must(protobuf.FromOrder(order)).GetId(), err
		},
		get: func(id string) (wire, error) {
			orderID, err := types.Parse[shop.OrderID](id)
			if err != nil {
				return wire{}, err
			}
			message := must(protobuf.FromOrder(must(store.Get(t.Context(), orderID))))
			return recode[wire](json.RawMessage(must(protojson.Marshal(message))))
		},
	}.check(t, db)
}

func TestSwag(t *testing.T) {
	document := must(os.ReadFile("swag/swagger.json"))
	if text := string(document); strings.Contains(text, "integer") || strings.Contains(text, "enum") {
		t.Errorf("some ID is not a plain string in %s", text)
	}
	const location = "urn:idmint:swagger"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)
	check(t, compiler.AddResource(location, must(jsonschema.UnmarshalJSON(strings.NewReader(string(document))))))
	schema := must(compiler.Compile(location + "#/definitions/Receipt"))

	for _, order := range orders {
		sent := map[string]any{"number": "123", "tenant": "Null", "format": "1e5", "coupons": []any{"123", "1e5"}, "order": order.wire}
		reply := must(call[map[string]any](http.HandlerFunc(swag.Echo), http.MethodPost, "/receipts", sent))
		check(t, schema.Validate(reply))
		if must(recode[wire](reply["order"])) != order.wire || !slices.Equal(reply["coupons"].([]any), sent["coupons"].([]any)) {
			t.Errorf("%v came back as %v", sent, reply)
		}
	}
	if schema.Validate(map[string]any{"coupons": []any{1091}}) == nil {
		t.Error("the document allows a stored integer")
	}
}
