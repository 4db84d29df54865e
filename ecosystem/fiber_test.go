package ecosystem

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/gofiber/fiber/v3"
	"github.com/valyala/fasthttp"

	"github.com/idmint/idmint/types"
)

func (kind[T]) fiberService(config fiber.Config) *service[T] {
	app, s := fiber.New(config), &service[T]{}
	app.Get("/path/:field", func(c fiber.Ctx) error { return bind[params[T]](s, c.Bind().URI) })
	app.Get("/id/:id", func(c fiber.Ctx) error { return s.pathID(c.Params("id"), c.OriginalURL()) })
	app.Get("/params", func(c fiber.Ctx) error { return bind[params[T]](s, c.Bind().Query) })
	app.Post("/params", func(c fiber.Ctx) error { return bind[params[T]](s, c.Bind().Form) })
	app.Post("/body", func(c fiber.Ctx) error { return bind[holder[T]](s, c.Bind().Body) })
	handle := app.Handler()
	s.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var c fasthttp.RequestCtx
		c.Request.Header.SetMethod(r.Method)
		c.Request.Header.SetContentType(r.Header.Get("Content-Type"))
		c.Request.SetRequestURI(r.RequestURI)
		c.Request.SetBody(must(io.ReadAll(r.Body)))
		handle(&c)
		w.WriteHeader(c.Response.StatusCode())
		_, _ = w.Write(c.Response.Body())
	})
	return s
}

func TestFiber(t *testing.T) { eachKind(t, anyKind.testFiber) }

func (k kind[T]) testFiber(t *testing.T) {
	s := k.fiberService(fiber.Config{})
	k.bindsJSON(t, s)
	k.bindsEscapedPaths(t, s, pathTexts, false)
	for _, name := range []string{"field", "pointer", "slice"} {
		if name == "slice" && k.isArray() {
			refuses(t, "a slice", s.get("/params?slice=", url.QueryEscape), k.ids()[1].String())
			continue
		}
		k.readsExactly(t, "query "+name, texts, s.get("/params?"+name+"=", url.QueryEscape))
		k.readsExactly(t, "form "+name, texts, s.post("/params", "application/x-www-form-urlencoded", name+"=%s", url.QueryEscape))
	}

	unescaping := k.fiberService(fiber.Config{UnescapePath: true})
	withoutSlashes := textsWithout(func(text string) bool { return strings.Contains(text, "/") || text == "." || text == ".." })
	for name, escape := range pathEscapes {
		k.readsExactly(t, "unescaped path by "+name, withoutSlashes, unescaping.get("/path/", escape))
		k.readsExactly(t, "PathID of an unescaped path by "+name, withoutSlashes, unescaping.get("/id/", escape))
	}
}

func TestFiberLeavesPathValuesEscaped(t *testing.T) {
	read := kind[types.RONUUID]{}.fiberService(fiber.Config{}).get("/path/", escapeComponent)
	misreads(t, read, "C/USD", types.MustParseRONUUID("C%2FUSD"))
}
