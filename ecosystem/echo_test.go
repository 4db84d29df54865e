package ecosystem

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	echo4 "github.com/labstack/echo/v4"
	"github.com/labstack/echo/v5"

	"github.com/idmint/idmint/types"
)

func (k kind[T]) echo4Service(middleware ...echo4.MiddlewareFunc) *service[T] {
	e := echo4.New()
	e.Use(middleware...)
	s := &service[T]{Handler: e}
	bindParams := func(c echo4.Context) error { return bind[params[T]](s, c.Bind) }
	e.GET("/path/:field", bindParams)
	e.Any("/params", bindParams)
	e.POST("/body", func(c echo4.Context) error { return bind[holder[T]](s, c.Bind) })
	e.GET("/invalid", func(c echo4.Context) error { return c.JSON(http.StatusOK, k.invalid) })
	return s
}

func (k kind[T]) echo5Service(middleware ...echo.MiddlewareFunc) *service[T] {
	e := echo.New()
	e.Use(middleware...)
	s := &service[T]{Handler: e}
	bindParams := func(c *echo.Context) error { return bind[params[T]](s, c.Bind) }
	e.GET("/path/:field", bindParams)
	e.Any("/params", bindParams)
	e.POST("/body", func(c *echo.Context) error { return bind[holder[T]](s, c.Bind) })
	e.GET("/invalid", func(c *echo.Context) error { return c.JSON(http.StatusOK, k.invalid) })
	return s
}

func bind[In interface{ ids() []T }, T types.ID](s *service[T], bind func(any) error) error {
	var in In
	err := bind(&in)
	s.got = in.ids()
	return err
}

func unescapePathV4(next echo4.HandlerFunc) echo4.HandlerFunc {
	return func(c echo4.Context) error {
		if c.Request().URL.RawPath != "" { // otherwise the values are unescaped already
			values := c.ParamValues()
			for i, value := range values {
				values[i], _ = url.PathUnescape(value)
			}
		}
		return next(c)
	}
}

func unescapePath(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		if c.Request().URL.RawPath != "" { // otherwise the values are unescaped already
			values := c.PathValues()
			for i, param := range values {
				values[i].Value, _ = url.PathUnescape(param.Value)
			}
		}
		return next(c)
	}
}

func TestEcho(t *testing.T) { eachKind(t, anyKind.testEcho) }

func (k kind[T]) testEcho(t *testing.T) {
	withoutColons := textsWithout(func(text string) bool { return strings.Contains(text, ":") }) // as in "Suid:1z4"
	for version, s := range map[string]*service[T]{"v4": k.echo4Service(), "v5": k.echo5Service()} {
		t.Run(version, func(t *testing.T) {
			k.bindsParams(t, s)
			k.bindsJSON(t, s)
			if _, err := k.parse("A%2B"); err != nil { // an escape cannot pass for the type's text
				for name, escape := range pathEscapes {
					k.readsExactly(t, "path by "+name, withoutColons, s.get("/path/", escape))
					k.neverMisreads(t, "path by "+name, texts, s.get("/path/", escape))
				}
			}
			reply := httptest.NewRecorder()
			s.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/invalid", nil))
			if reply.Code != http.StatusInternalServerError {
				t.Errorf("wrote %v as %d %s", k.invalid, reply.Code, reply.Body)
			}
		})
	}
	for name, escape := range pathEscapes {
		k.readsExactly(t, "v4, unescaped path by "+name, texts, k.echo4Service(unescapePathV4).get("/path/", escape))
		k.readsExactly(t, "v5, unescaped path by "+name, texts, k.echo5Service(unescapePath).get("/path/", escape))
	}
}

func TestEchoLeavesPathValuesEscaped(t *testing.T) {
	var k kind[types.RONUUID]
	for _, s := range []*service[types.RONUUID]{k.echo4Service(), k.echo5Service()} {
		read := s.get("/path/", escapeComponent)
		misreads(t, read, "C/USD", types.MustParseRONUUID("C%2FUSD"))
		misreads(t, read, "1CQAneD+replica", types.MustParseRONUUID("1CQAneD%2Breplica"))
	}
	misreads(t, kind[types.ExtendedToken]{}.echo5Service().get("/path/", escapeComponent), "A+", types.MustParseExtendedToken("A%2B"))
}
