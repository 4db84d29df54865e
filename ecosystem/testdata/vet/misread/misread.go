// Package misread hands IDs to libraries with no adapter.
package misread

import (
	"context"
	"io"
	"net/url"

	"entgo.io/ent/schema/field"
	"github.com/caarlos0/env/v11"
	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/go-playground/form/v4"
	"github.com/gofiber/fiber/v3"
	"github.com/gorilla/schema"
	"github.com/jinzhu/copier"
	"github.com/oapi-codegen/runtime"
	"github.com/pelletier/go-toml/v2"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

type Filter struct {
	Page  int
	Inner struct{ Orders []*testids.UserID }
}

type Harmless struct {
	Flake   types.Snowflake44
	Bare    testids.BareID
	Masked  testids.OrderID
	Text    adapt.Text[types.Suid]
	Skipped types.Suid `form:"-" schema:"-" toml:"-"`
	Next    *Harmless
	hidden  types.Suid
}

func _(values url.Values) {
	decoder := form.NewDecoder()
	decoder.Decode(&Filter{}, values)                      // want `form uses the stored form of the testids.UserID in Inner.Orders, not its text: call adapt.FormDecoder`
	form.NewEncoder().Encode(struct{ ID types.RONUUID }{}) // want `and adapt.FormEncoder`
	schema.NewEncoder().Encode(Filter{}, values)           // want `schema writes .* as its stored integer, not its text: call adapt.SchemaEncoder`

	decoder.Decode(&Harmless{}, values)
	schema.NewEncoder().Encode(Harmless{}, values)
	schema.NewDecoder().Decode(&Filter{}, values)
}

type Config struct {
	Owners map[string]types.Suid `env:"OWNERS"`
}

func _(r io.Reader) {
	env.Parse(&Config{})                              // want `env reads the types.Suid in Owners .*adapt.EnvParsers`
	env.ParseAs[Config]()                             // want `env reads`
	env.ParseAsWithOptions[Config](env.Options{})     // want `env reads`
	toml.Unmarshal(nil, &Config{})                    // want `TOML reads a bare number or a key for the types.Suid in Owners`
	toml.NewDecoder(r).Decode(&map[types.Token]int{}) // want `for a types.Token`

	env.ParseAs[Filter]()
	toml.Unmarshal(nil, &Harmless{})
	toml.Unmarshal(nil, &struct{ Status types.Token }{})
}

func _(ids []types.Suid, id types.Suid) {
	runtime.StyleParamWithOptions("form", true, "ids", ids, runtime.StyleParamOptions{})    // want `oapi-codegen writes a types.Suid as its stored integer`
	runtime.StyleParamWithLocation("form", true, "f", runtime.ParamLocationQuery, Filter{}) // want `in Inner.Orders`
	runtime.BindQueryParameter("deepObject", true, true, "f", nil, &Filter{})               // want `oapi-codegen reads .* in Inner.Orders`

	runtime.StyleParamWithOptions("form", true, "id", id, runtime.StyleParamOptions{})
	runtime.BindQueryParameter("form", true, true, "ids", nil, &ids)
}

var _ = []any{
	field.Int64("id").Immutable().GoType(testids.UserID(0)), // want `ent takes a testids.UserID in field.Int64 .*use field.Other`
	field.Int64("owner").GoType(testids.UserID(0)),
	field.Other("id", testids.UserID(0)),
}

type (
	ListInput struct {
		IDs []types.Snowflake44 `query:"ids"`
	}
	HeaderOutput struct {
		ID testids.UserID `header:"X-Order"`
	}
	GoodInput struct {
		ID   types.Suid `path:"id"`
		Body struct {
			IDs []types.Suid `form:"ids"`
		}
	}
)

func _(api huma.API, bad func(context.Context, *ListInput) (*HeaderOutput, error), good func(context.Context, *GoodInput) (*GoodInput, error)) {
	huma.Get(api, "/", bad) // want `huma writes .* in ID as its stored integer`
	huma.Register(api, huma.Operation{}, good)
}

func _(c *gin.Context) {
	c.ShouldBindTOML(&Config{}) // want `TOML reads a bare number`

	c.ShouldBindJSON(&Filter{})
	c.ShouldBind(&Config{})
	c.JSON(200, Filter{})
}

type EventPath struct {
	Event types.RONUUID `uri:"event"`
}

func _(c fiber.Ctx) {
	c.Bind().URI(&EventPath{}) // want `fiber leaves the types.RONUUID in Event escaped`

	c.Bind().Query(&EventPath{})
	c.Bind().All(&struct {
		Link  types.Suid `uri:"link"`
		Event types.RONUUID
	}{})
}

type Base struct{ Link types.Suid }

type Row struct {
	Base
	Order  *testids.OrderID
	Owner  testids.UserID
	Flake  types.Snowflake44
	Others []Row
}

func _(row Row, rows []Row) {
	copier.Copy(&struct{ Link string }{}, row)                                 // want `copier turns the types.Suid in Link into string by its stored form, not as text`
	copier.Copy(&rows, []struct{ Link *string }{})                             // want `copier turns the string in Link into types.Suid`
	copier.Copy(&struct{ Order int64 }{}, &row)                                // want `into int64 through its Value method`
	copier.CopyWithOption(&struct{ Link types.Token }{}, row, copier.Option{}) // want `gives an unrelated ID`

	copier.Copy(&row, row)
	copier.Copy(&struct{ Order string }{}, row)
	copier.Copy(&row, struct{ Flake string }{})
	copier.Copy(&struct{ Link int64 }{}, row)
	copier.Copy(&struct {
		Link string `copier:"-"`
	}{}, row)
}
