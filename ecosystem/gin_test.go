package ecosystem

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"github.com/idmint/idmint/types"
)

func newGin() *gin.Engine {
	gin.SetMode(gin.TestMode)
	return gin.New()
}

func (kind[T]) ginService(router *gin.Engine) *service[T] {
	s := &service[T]{Handler: router}
	router.GET("/path/:field", func(c *gin.Context) {
		var in params[T]
		_ = c.BindUri(&in) // Bind answers 400 by itself
		s.got = in.ids()
	})
	router.GET("/id/:id", func(c *gin.Context) {
		if err := s.pathID(c.Param("id"), c.Request.RequestURI); err != nil {
			c.Status(http.StatusBadRequest)
		}
	})
	router.Any("/params", func(c *gin.Context) {
		var in params[T]
		_ = c.Bind(&in)
		s.got = in.ids()
	})
	router.POST("/body", func(c *gin.Context) {
		var in holder[T]
		_ = c.Bind(&in)
		s.got = in.ids()
	})
	router.POST("/json", func(c *gin.Context) {
		var in holder[T]
		_ = c.BindJSON(&in)
		s.got = in.ids()
	})
	return s
}

func TestGin(t *testing.T) { eachKind(t, anyKind.testGin) }

func (k kind[T]) testGin(t *testing.T) {
	s := k.ginService(newGin())
	k.bindsParams(t, s)
	k.bindsJSON(t, s)

	hasSlash := func(text string) bool { return strings.Contains(text, "/") }
	withoutSlashes := textsWithout(hasSlash)
	for name, escape := range pathEscapes {
		k.readsExactly(t, "path by "+name, slices.DeleteFunc(k.paramTexts(), hasSlash), s.get("/path/", escape))
		k.refusesZero(t, "path", s.get("/path/", escape))
		k.neverMisreads(t, "path by "+name, texts, s.get("/path/", escape))
		k.readsExactly(t, "escaped path by "+name, texts, k.ginService(ginWithEscapedPaths()).get("/id/", escape))
		k.readsExactly(t, "PathID by "+name, withoutSlashes, s.get("/id/", escape))
	}

	for _, id := range k.invalid {
		reply := httptest.NewRecorder()
		c, _ := gin.CreateTestContext(reply)
		c.JSON(http.StatusOK, field[T]{id})
		if len(c.Errors) == 0 || reply.Body.Len() > 0 {
			t.Errorf("wrote %v as %q", id, reply.Body)
		}
	}
}

func ginWithEscapedPaths() *gin.Engine {
	router := newGin()
	router.UseEscapedPath = true
	router.UnescapePathValues = false // it would turn + into a space
	return router
}

func TestGinPathFaults(t *testing.T) {
	var k kind[types.RONUUID]
	refuses(t, "gin", k.ginService(newGin()).get("/path/", url.PathEscape), "C/USD")

	router := newGin()
	router.UseEscapedPath = true
	refuses(t, "UseEscapedPath alone", k.ginService(router).get("/path/", url.PathEscape), "1CQAneD+replica")
}
