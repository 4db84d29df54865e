// Package adapted uses the same libraries correctly, so nothing is reported.
package adapted

import (
	"net/url"

	"github.com/caarlos0/env/v11"
	"github.com/go-playground/form/v4"
	"github.com/go-viper/mapstructure/v2"
	"github.com/gorilla/schema"
	"github.com/jinzhu/copier"
	"github.com/spf13/viper"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/types"
)

type Config struct {
	Link   types.Suid
	Owners map[string]types.Suid `env:"OWNERS"`
}

func _(values url.Values, fromElsewhere *form.Encoder, options env.Options) {
	decoder := form.NewDecoder()
	adapt.FormDecoder[Config](decoder)
	decoder.Decode(&Config{}, values)
	fromElsewhere.Encode(Config{})

	encoder := schema.NewEncoder()
	encoder.RegisterEncoder(types.Suid(0), nil)
	encoder.Encode(Config{}, values)

	env.ParseWithOptions(&Config{}, env.Options{FuncMap: adapt.EnvParsers[Config, env.ParserFunc]()})
	env.ParseWithOptions(&Config{}, options)
	copier.CopyWithOption(&struct{ Link string }{}, Config{}, copier.Option{Converters: adapt.CopierConverters[Config, copier.TypeConverter]()})

	mapstructure.Decode(values, &Config{})
	viper.Unmarshal(&Config{})
	viper.New().UnmarshalKey("key", &Config{})
}
