package main

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

// library is one way in which some functions of another module get IDs wrong.
type library struct {
	module       string   // a part of the import path
	functions    []string // as "Function" or "Type.Method"
	typeArgument int      // which one holds the IDs, if the function is generic
	tag          string   // the key under which "-" leaves a field out

	misreads func(pass, place) bool
	adapters []string                     // the names by which a program makes it read IDs rightly
	exempt   func(pass, source.Call) bool // reports whether a call may be right all the same; may be nil
	fault    string                       // %s is the place
}

const (
	asInteger    = " %s as its stored integer, not its text: "
	tomlFault    = "TOML reads a bare number or a key for %s as its stored integer: use adapt.Text"
	oldStructure = "this mapstructure reads" + asInteger + "require github.com/go-viper/mapstructure/v2 v2.5.0 or later"
)

// libraries is checked against the real ones by a test in the ecosystem module.
var libraries = []library{
	{
		module: "github.com/go-playground/form/", functions: []string{"Decoder.Decode", "Encoder.Encode"}, tag: "form",
		misreads: func(p pass, at place) bool { return !p.TextIsInteger(at.id) },
		adapters: []string{"FormDecoder", "FormEncoder", "RegisterCustomTypeFunc", "ModeExplicit"},
		fault:    "go-playground/form uses the stored form of %s, not its text: call adapt.FormDecoder and adapt.FormEncoder",
	},
	{
		module: "github.com/gorilla/schema", functions: []string{"Encoder.Encode"}, tag: "schema",
		misreads: isOtherInteger, adapters: []string{"SchemaEncoder", "RegisterEncoder"},
		fault: "gorilla/schema writes" + asInteger + "call adapt.SchemaEncoder",
	},
	{
		module: "github.com/caarlos0/env/", functions: []string{"Parse", "ParseWithOptions", "ParseAs", "ParseAsWithOptions"}, tag: "env",
		misreads: func(p pass, at place) bool { return isOtherInteger(p, at) && at.inMap && at.hasTag("env") },
		adapters: []string{"FuncMap"},
		fault:    "caarlos0/env reads" + asInteger + "set Options.FuncMap to adapt.EnvParsers",
	},
	{
		module: "github.com/pelletier/go-toml/v2", functions: []string{"Unmarshal", "Decoder.Decode"}, tag: "toml", misreads: tomlMisreads, fault: tomlFault,
	},
	{
		module: "github.com/gin-gonic/gin", functions: []string{"Context.BindTOML", "Context.ShouldBindTOML", "Context.ShouldBindBodyWithTOML"}, tag: "toml",
		misreads: tomlMisreads, fault: tomlFault,
	},
	{
		module: "/mapstructure", functions: []string{"Decode", "WeakDecode", "DecodeMetadata", "WeakDecodeMetadata"}, tag: "mapstructure",
		misreads: isOtherInteger, fault: oldStructure,
		exempt: func(_ pass, call source.Call) bool { return call.Func.Pkg().Scope().Lookup("Unmarshaler") != nil },
	},
	{
		module: "github.com/spf13/viper", tag: "mapstructure",
		functions: []string{"Unmarshal", "UnmarshalKey", "UnmarshalExact", "Viper.Unmarshal", "Viper.UnmarshalKey", "Viper.UnmarshalExact"},
		misreads:  isOtherInteger, exempt: viperCallsHooks, fault: oldStructure,
	},
	{
		module: "github.com/oapi-codegen/runtime", functions: []string{"StyleParam", "StyleParamWithOptions", "StyleParamWithLocation"}, tag: "json",
		misreads: func(p pass, at place) bool { return isOtherInteger(p, at) && (at.inList || at.path != "") },
		fault:    "oapi-codegen writes" + asInteger + "give it the x-go-type adapt.Text",
	},
	{
		module: "github.com/oapi-codegen/runtime", functions: []string{"BindQueryParameter", "BindQueryParameterWithOptions"}, tag: "json",
		misreads: isOtherInteger, exempt: firstArgumentIsNot("deepObject"),
		fault: "oapi-codegen reads" + asInteger + "give it the x-go-type adapt.Text",
	},
	{
		module: "github.com/gofiber/fiber/", functions: []string{"Bind.URI", "Bind.All", "Ctx.ParamsParser"},
		misreads: func(_ pass, at place) bool {
			return (at.hasTag("uri") || at.hasTag("params")) && (at.id.Format == "RONUUID" || at.id.Format == "ExtendedToken")
		},
		exempt: func(p pass, _ source.Call) bool { return p.mentions("UnescapePath") },
		fault:  "fiber leaves %s escaped, and so can read another ID: use adapt.PathID",
	},
	{
		module: "entgo.io/ent/schema/field", functions: []string{"int64Builder.GoType"},
		misreads: func(pass, place) bool { return true }, exempt: firstArgumentIsNot("id"),
		fault: "ent takes %s in field.Int64 for an auto-increment key, and CreateBulk can return wrong keys: use field.Other",
	},
	{
		module: "github.com/danielgtaylor/huma/v2", functions: []string{"Register", "Get", "Post", "Put", "Patch", "Delete"}, typeArgument: 1, tag: "json",
		misreads: func(p pass, at place) bool { return isOtherInteger(p, at) && at.hasTag("header") },
		fault:    "huma writes" + asInteger + "use adapt.Text",
	},
}

// operand returns the type that the call reads or writes: a type argument, or else
// that of the last argument for a parameter of type any.
func (l library) operand(p pass, call source.Call) (operand types.Type) {
	for node := range ast.Preorder(call.Fun) {
		if name, ok := node.(*ast.Ident); ok && p.TypesInfo.Uses[name] == call.Func && call.Func.Signature().TypeParams() != nil {
			return p.TypesInfo.Instances[name].TypeArgs.At(l.typeArgument)
		}
	}
	for i, parameter := range slices.Collect(call.Func.Signature().Params().Variables()) {
		if types.IsInterface(parameter.Type()) {
			operand = p.typeOf(call.Args[i])
		}
	}
	return operand
}

// isOtherInteger reports whether the ID is an integer whose text is something else.
func isOtherInteger(p pass, at place) bool {
	return at.id.IsStoredAsInteger() && !p.TextIsInteger(at.id)
}

// tomlMisreads leaves out a plain Token: its text is never a number, and JSON too takes its stored integer.
func tomlMisreads(p pass, at place) bool {
	return isOtherInteger(p, at) && (at.isKey || !source.IsNamed(at.Type, source.TypesPackage, "Token"))
}

// firstArgumentIsNot looks at the function that starts the chain of calls.
func firstArgumentIsNot(text string) func(pass, source.Call) bool {
	return func(p pass, call source.Call) bool {
		chain := p.Chain(call)
		start := chain[len(chain)-1]
		if start.Receiver() != nil || len(start.Args) == 0 {
			return true
		}
		first, _ := p.Constant(start.Args[0])
		return first != text
	}
}

// viperCallsHooks looks at the mapstructure that viper was built with. The field
// DisableUnmarshaler came in the same release as the hook.
func viperCallsHooks(p pass, call source.Call) bool {
	parameters := call.Func.Signature().Params()
	if len(call.Args) >= parameters.Len() || !call.Func.Signature().Variadic() || p.mentions("WithDecodeHook") {
		return true
	}
	option := source.Element(parameters.At(parameters.Len() - 1).Type()).Underlying().(*types.Signature)
	field, _, _ := types.LookupFieldOrMethod(option.Params().At(0).Type(), true, nil, "DisableUnmarshaler")
	return field != nil
}
