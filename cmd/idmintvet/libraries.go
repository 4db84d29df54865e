package main

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

const (
	readsInteger    = "reads %s as its stored integer, not its text: "
	writesInteger   = "writes %s as its stored integer, not its text: "
	seesInteger     = "sees the integer of %s, not its masked form: use MarshalBinary and UnmarshalBinary, or Untyped if the integer is meant"
	leavesEscaped   = "leaves a path value escaped, so %s can arrive as another ID: read it with adapt.PathID"
	readsBareNumber = "reads a bare number or a key for %s as its stored integer: " + useText
	useText         = "use adapt.Text"
	newerVersion    = "require github.com/go-viper/mapstructure/v2 v2.5.0 or later"
)

var humaOperations = []string{"Register", "Get", "Post", "Put", "Patch", "Delete"}

// libraries is checked against the real ones by a test in the ecosystem module.
var libraries = []library{
	{
		name: "go-playground/form", packages: []string{"github.com/go-playground/form/v4"},
		functions: []string{"Decoder.Decode"}, operand: argumentType(0), tag: "form",
		misreads: formMisreads, exempt: pass.mayBeRegistered,
		fault: "does not read %s as text: call adapt.FormDecoder",
	},
	{
		name: "go-playground/form", packages: []string{"github.com/go-playground/form/v4"},
		functions: []string{"Encoder.Encode"}, operand: argumentType(0), tag: "form",
		misreads: formMisreads, exempt: pass.mayBeRegistered,
		fault: "writes the stored form of %s, not its text: call adapt.FormEncoder",
	},
	{
		name: "gorilla/schema", packages: []string{"github.com/gorilla/schema"},
		functions: []string{"Encoder.Encode"}, operand: argumentType(0), tag: "schema",
		misreads: pass.differsFromInteger, exempt: pass.mayBeRegistered,
		fault: writesInteger + "call adapt.SchemaEncoder",
	},
	{
		name: "caarlos0/env", packages: []string{"github.com/caarlos0/env/v11"},
		functions: []string{"Parse", "ParseWithOptions"}, operand: argumentType(0), tag: "env",
		misreads: envMisreads, exempt: optionsMayHave("FuncMap"),
		fault: readsInteger + "set Options.FuncMap to adapt.EnvParsers",
	},
	{
		name: "caarlos0/env", packages: []string{"github.com/caarlos0/env/v11"},
		functions: []string{"ParseAs", "ParseAsWithOptions"}, operand: typeArgument(0), tag: "env",
		misreads: envMisreads, exempt: optionsMayHave("FuncMap"),
		fault: readsInteger + "set Options.FuncMap to adapt.EnvParsers",
	},
	{
		name: "pelletier/go-toml", packages: []string{"github.com/pelletier/go-toml/v2"},
		functions: []string{"Unmarshal", "Decoder.Decode"}, operand: lastArgumentType, tag: "toml",
		misreads: tomlMisreads,
		fault:    readsBareNumber,
	},
	{
		name: "this mapstructure", packages: []string{"github.com/mitchellh/mapstructure", "github.com/go-viper/mapstructure/v2"},
		functions: []string{"Decode", "WeakDecode", "DecodeMetadata", "WeakDecodeMetadata"}, operand: argumentType(1), tag: "mapstructure",
		misreads: pass.differsFromInteger,
		exempt:   func(_ pass, call source.Call) bool { return call.Func.Pkg().Scope().Lookup("Unmarshaler") != nil },
		fault:    readsInteger + newerVersion,
	},
	{
		name: "viper's mapstructure", packages: []string{"github.com/spf13/viper"},
		functions: []string{"Unmarshal", "UnmarshalKey", "UnmarshalExact", "Viper.Unmarshal", "Viper.UnmarshalKey", "Viper.UnmarshalExact"},
		operand:   lastArgumentType, tag: "mapstructure",
		misreads: pass.differsFromInteger, exempt: viperCallsHooks,
		fault: readsInteger + newerVersion,
	},
	{
		name: "oapi-codegen", packages: []string{"github.com/oapi-codegen/runtime"},
		functions: []string{"StyleParam", "StyleParamWithOptions"}, operand: argumentType(3), tag: "json",
		misreads: styleMisreads,
		fault:    writesInteger + "give it the x-go-type adapt.Text",
	},
	{
		name: "oapi-codegen", packages: []string{"github.com/oapi-codegen/runtime"},
		functions: []string{"StyleParamWithLocation"}, operand: argumentType(4), tag: "json",
		misreads: styleMisreads,
		fault:    writesInteger + "give it the x-go-type adapt.Text",
	},
	{
		name: "oapi-codegen", packages: []string{"github.com/oapi-codegen/runtime"},
		functions: []string{"BindQueryParameter", "BindQueryParameterWithOptions"}, operand: argumentType(5), tag: "json",
		misreads: pass.differsFromInteger, exempt: firstArgumentIsNot("deepObject"),
		fault: readsInteger + "give it the x-go-type adapt.Text",
	},
	{
		name: "ent", packages: []string{"entgo.io/ent/schema/field"},
		functions: []string{"int64Builder.GoType"}, operand: argumentType(0),
		misreads: func(pass, place) bool { return true }, exempt: firstArgumentIsNot("id"),
		fault: "takes %s in field.Int64 for an auto-increment key, and CreateBulk returns wrong keys or fails: use field.Other",
	},
	{
		name: "huma", packages: []string{"github.com/danielgtaylor/huma/v2"},
		functions: humaOperations, operand: typeArgument(0), tag: "json",
		misreads: func(_ pass, at place) bool {
			return at.id.IsInteger() && at.inList && at.hasTag("query", "header", "form") && !strings.HasPrefix(at.path, ".Body.")
		},
		fault: "reads %s, a list of parameters, as integers, and then refuses them: " + useText,
	},
	{
		name: "huma", packages: []string{"github.com/danielgtaylor/huma/v2"},
		functions: humaOperations, operand: typeArgument(1), tag: "json",
		misreads: func(p pass, at place) bool {
			return p.differsFromInteger(at) && at.hasTag("header") && !strings.HasPrefix(at.path, ".Body.")
		},
		fault: writesInteger + useText,
	},
	{
		name: "gin", packages: []string{"github.com/gin-gonic/gin"},
		functions: []string{"Bind", "Context.Bind", "Context.ShouldBind"}, operand: argumentType(0), tag: "toml",
		misreads: isMasked, exempt: func(p pass, _ source.Call) bool { return p.mentions("ContentType") },
		fault: "lets the client choose TOML or BSON, and send the integer of %s: use ShouldBindJSON, or another method that names its format",
	},
	{
		name: "gin", packages: []string{"github.com/gin-gonic/gin"},
		functions: []string{"Context.BindTOML", "Context.ShouldBindTOML", "Context.ShouldBindBodyWithTOML"}, operand: argumentType(0), tag: "toml",
		misreads: tomlMisreads,
		fault:    readsBareNumber,
	},
	{
		name: "gin", packages: []string{"github.com/gin-gonic/gin"},
		functions: []string{"Context.BSON"}, operand: argumentType(1), tag: "bson",
		misreads: isMasked,
		fault:    writesInteger + "send its String()",
	},
	{
		name: "echo", packages: []string{"github.com/labstack/echo/v4", "github.com/labstack/echo/v5"},
		functions: []string{"Context.Bind"}, operand: argumentType(0), tag: "param",
		misreads: escapedIn("param"), exempt: pass.mayUnescapePaths,
		fault: leavesEscaped,
	},
	{
		name: "fiber", packages: []string{"github.com/gofiber/fiber/v3"},
		functions: []string{"Bind.URI", "Bind.All"}, operand: argumentType(0), tag: "uri",
		misreads: escapedIn("uri"), exempt: pass.mayUnescapePaths,
		fault: leavesEscaped,
	},
	{
		name: "encoding/binary", packages: []string{"encoding/binary"},
		functions: []string{"Write", "Append", "Encode", "Read", "Decode"}, operand: argumentType(2),
		misreads: isMasked,
		fault:    seesInteger,
	},
	{
		name: "encoding/asn1", packages: []string{"encoding/asn1"},
		functions: []string{"Marshal", "Unmarshal"}, operand: lastArgumentType,
		misreads: isMasked,
		fault:    seesInteger,
	},
}

func argumentType(i int) func(pass, source.Call) types.Type {
	return func(p pass, call source.Call) types.Type { return p.typeOf(call.Args[i]) }
}

// lastArgumentType does not count variadic arguments.
func lastArgumentType(p pass, call source.Call) types.Type {
	n := call.Func.Signature().Params().Len()
	if call.Func.Signature().Variadic() {
		n--
	}
	return p.typeOf(call.Args[n-1])
}

func typeArgument(i int) func(pass, source.Call) types.Type {
	return func(p pass, call source.Call) types.Type {
		var instance types.Instance
		for node := range ast.Preorder(call.Fun) {
			if name, ok := node.(*ast.Ident); ok && p.TypesInfo.Uses[name] == call.Func {
				instance = p.TypesInfo.Instances[name]
			}
		}
		return instance.TypeArgs.At(i)
	}
}

// differsFromInteger reports whether the ID is an integer whose text is something else.
func (p pass) differsFromInteger(at place) bool { return at.id.IsInteger() && !p.TextIsInteger(at.id) }

func isMasked(_ pass, at place) bool { return at.id.Masked }

// tomlMisreads leaves out a plain Token: its text is never a number, and JSON too takes its stored integer.
func tomlMisreads(p pass, at place) bool {
	return p.differsFromInteger(at) && (at.isKey || at.id.Enum || at.id.Entity != nil || !at.id.Plain.ReadsNumbers)
}

func formMisreads(p pass, at place) bool {
	return !p.TextIsInteger(at.id) && (at.hasTag("form") || !p.mentions("ModeExplicit", "SetTagName", "RegisterTagNameFunc"))
}

func envMisreads(p pass, at place) bool {
	return p.differsFromInteger(at) && at.inMap && at.hasTag("env")
}

func styleMisreads(p pass, at place) bool {
	return p.differsFromInteger(at) && (at.inList || at.path != "")
}

func escapedIn(tagKey string) func(pass, place) bool {
	return func(_ pass, at place) bool { return at.hasTag(tagKey) && at.id.MayNeedEscapes() }
}
