package ecosystem

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/caarlos0/env/v11"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/types"
)

type environment[T types.AnyID] struct {
	Field  T            `env:"FIELD"`
	Slice  []T          `env:"SLICE"`
	Keys   map[T]string `env:"KEYS"`
	Values map[string]T `env:"VALUES"`
}

func (kind[T]) envReader(name, value string, options env.Options) reader[T] {
	return func(text string) ([]T, error) {
		options.Environment = map[string]string{name: fmt.Sprintf(value, text)}
		e, err := env.ParseAsWithOptions[environment[T]](options)
		ids := slices.AppendSeq(slices.AppendSeq(e.Slice, maps.Keys(e.Keys)), maps.Values(e.Values))
		return params[T]{Field: e.Field, Slice: ids}.ids(), err
	}
}

func TestEnv(t *testing.T) { eachKind(t, anyKind.testEnv) }

func (k kind[T]) testEnv(t *testing.T) {
	items := textsWithout(func(text string) bool { return strings.ContainsAny(text, ",:") }) // the separators
	k.readsExactly(t, "field", texts, k.envReader("FIELD", "%s", env.Options{}))
	k.readsExactly(t, "slice", items, k.envReader("SLICE", "%s", env.Options{}))

	if k.isString() {
		k.readsExactly(t, "key with no adapter", items, k.envReader("KEYS", "%s:a", env.Options{}))
		k.readsExactly(t, "value with no adapter", items, k.envReader("VALUES", "a:%s", env.Options{}))
	}

	options := env.Options{FuncMap: adapt.EnvParsers[environment[T], env.ParserFunc]()}
	k.readsExactly(t, "key", items, k.envReader("KEYS", "%s:a", options))
	k.readsExactly(t, "value", items, k.envReader("VALUES", "a:%s", options))
}

func TestEnvMapsNeedTheAdapter(t *testing.T) {
	misreads(t, kind[types.Suid]{}.envReader("VALUES", "a:%s", env.Options{}), "123", types.MustParseSuid("3v"))
}
