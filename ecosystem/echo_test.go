package ecosystem

import (
	"net/http"
	"net/http/httptest"
	"testing"

	echo4 "github.com/labstack/echo/v4"
	"github.com/labstack/echo/v5"

	"github.com/idmint/idmint/types"
)

func (k kind[T]) echo4Service() *service[T] {
	e := echo4.New()
	s := &service[T]{Handler: e}
	bindParams := func(c echo4.Context) error { return bind[params[T]](s, c.Bind) }
	e.GET("/path/:field", bindParams)
	e.Any("/params", bindParams)
	e.GET("/id/:id", func(c echo4.Context) error { return s.pathID(c.Param("id"), c.Request().RequestURI) })
	e.POST("/body", func(c echo4.Context) error { return bind[holder[T]](s, c.Bind) })
	e.GET("/invalid", func(c echo4.Context) error { return c.JSON(http.StatusOK, k.invalid) })
	return s
}

func (k kind[T]) echo5Service(config echo.RouterConfig) *service[T] {
	e := echo.NewWithConfig(echo.Config{Router: echo.NewRouter(config)})
	s := &service[T]{Handler: e}
	bindParams := func(c *echo.Context) error { return bind[params[T]](s, c.Bind) }
	e.GET("/path/:field", bindParams)
	e.Any("/params", bindParams)
	e.GET("/id/:id", func(c *echo.Context) error { return s.pathID(c.Param("id"), c.Request().RequestURI) })
	e.POST("/body", func(c *echo.Context) error { return bind[holder[T]](s, c.Bind) })
	e.GET("/invalid", func(c *echo.Context) error { return c.JSON(http.StatusOK, k.invalid) })
	return s
}

func bind[In interface{ ids() []T }, T types.AnyID](s *service[T], bind func(any) error) error {
	var in In
	err := bind(&in)
	s.got = in.ids()
	return err
}

func TestEcho(t *testing.T) { eachKind(t, anyKind.testEcho) }

func (k kind[T]) testEcho(t *testing.T) {
	for version, s := range map[string]*service[T]{"v4": k.echo4Service(), "v5": k.echo5Service(echo.RouterConfig{})} {
		t.Run(version, func(t *testing.T) {
			k.bindsParams(t, s)
			k.bindsJSON(t, s)
			k.bindsEscapedPaths(t, s, texts, true)
			reply := httptest.NewRecorder()
			s.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/invalid", nil))
			if reply.Code != http.StatusInternalServerError {
				t.Errorf("wrote %v as %d %s", k.invalid, reply.Code, reply.Body)
			}
		})
	}
	unescaping := k.echo5Service(echo.RouterConfig{UnescapePathParamValues: true})
	for name, escape := range pathEscapes {
		k.readsExactly(t, "v5, unescaped path by "+name, k.paramTexts(), unescaping.get("/path/", escape))
		k.readsExactly(t, "v5, PathID of an unescaped path by "+name, texts, unescaping.get("/id/", escape))
	}
}

func TestEchoUnescapesLetters(t *testing.T) {
	var k kind[types.Token]
	for _, s := range []*service[types.Token]{k.echo4Service(), k.echo5Service(echo.RouterConfig{})} {
		k.readsExactly(t, "path", texts, s.get("/path/", escapeComponent))
	}
}

func TestEchoRefusesAPathValueThatIsStillEscaped(t *testing.T) {
	var k kind[types.RONUUID]
	for _, s := range []*service[types.RONUUID]{k.echo4Service(), k.echo5Service(echo.RouterConfig{})} {
		refuses(t, "echo", s.get("/path/", escapeComponent), "C/USD")
		refuses(t, "echo", s.get("/path/", escapeComponent), "1CQAneD+replica")
	}
	refuses(t, "echo", kind[types.ExtendedToken]{}.echo5Service(echo.RouterConfig{}).get("/path/", escapeComponent), "A+")
}
