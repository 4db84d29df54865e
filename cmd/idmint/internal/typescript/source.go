package typescript

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/idmint/idmint/internal/idtype"
	idtypes "github.com/idmint/idmint/types"
)

const typesPackage = "github.com/idmint/idmint/types"

// source is a package and all that it imports.
type source struct{ *packages.Package }

func load(pattern string) (source, error) {
	switch roots, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax}, pattern); {
	case err != nil:
		return source{}, err
	case len(roots) != 1:
		return source{}, fmt.Errorf("%s names %d packages: give one, such as ./ids", pattern, len(roots))
	case len(roots[0].Errors) > 0: // an import's errors do not count: it may need a newer Go than this command was built with
		return source{}, roots[0].Errors[0]
	default:
		return source{roots[0]}, nil
	}
}

// isID reports whether t is one of the library's ID types or an enum. A struct that
// embeds one is not, and nor is a generic type with no argument.
func isID(t types.Type) bool {
	alias, _ := t.(*types.Alias)
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.TypeParams().Len() != named.TypeArgs().Len() || alias != nil && alias.TypeParams().Len() > alias.TypeArgs().Len() {
		return false
	}
	method, path, _ := types.LookupFieldOrMethod(named, false, nil, "IDFormat")
	return method != nil && len(path) == 1 && !types.IsInterface(named)
}

// placeholder stands for any entity, so that the schemas come from the ID types themselves.
type placeholder struct{}

func (placeholder) IDPrefix() string      { return "placeholder" }
func (placeholder) IDMask() *idtypes.Mask { return nil }

var descriptions = map[string]*idtype.Description{
	"Snowflake44":   idtype.For[idtypes.Snowflake44](),
	"Token":         idtype.For[idtypes.Token](),
	"ExtendedToken": idtype.For[idtypes.ExtendedToken](),
	"Suid":          idtype.For[idtypes.Suid](),
	"RONUUID":       idtype.For[idtypes.RONUUID](),
	"Snowflake44Of": idtype.For[idtypes.Snowflake44Of[placeholder]](),
	"SuidOf":        idtype.For[idtypes.SuidOf[placeholder]](),
	"RONUUIDOf":     idtype.For[idtypes.RONUUIDOf[placeholder]](),
	"Masked":        idtype.For[idtypes.Masked[placeholder]](),
}

func (s source) schemaOf(id *types.Named) (idtype.Schema, error) {
	d := descriptions[id.Obj().Name()]
	switch {
	case d == nil || id.Obj().Pkg().Path() != typesPackage:
		return idtype.Schema{}, fmt.Errorf("%v is not a typed or masked ID", id)
	case d.Prefix == "":
		return d.Schema, nil
	}
	entity := id.TypeArgs().At(0)
	result, info := s.resultOf(entity, "IDPrefix")
	if result == nil || info.Types[result].Value == nil {
		return idtype.Schema{}, fmt.Errorf("the IDPrefix of %v must only return a constant", entity)
	}
	prefix := constant.StringVal(info.Types[result].Value)
	switch {
	case prefix == "" && !d.Masked:
		return d.Plain.Schema, nil
	case !idtype.IsPrefix(prefix):
		return idtype.Schema{}, fmt.Errorf("the IDPrefix of %v is %q: it must be %s", entity, prefix, idtype.PrefixRule)
	}
	return idtype.Schema{
		Pattern:   strings.Replace(d.Schema.Pattern, d.Prefix, prefix, 1),
		MaxLength: d.Schema.MaxLength - len(d.Prefix) + len(prefix),
	}, nil
}

// idTypesOf returns the types that an EntitySet lists.
func (s source) idTypesOf(set types.Type) (ids []*types.Named, _ error) {
	result, info := s.resultOf(set, "IDTypes")
	list, ok := result.(*ast.CompositeLit)
	if !ok || len(list.Elts) == 0 {
		return nil, fmt.Errorf("the IDTypes of %v must only return a literal list of IDs", set)
	}
	for _, element := range list.Elts {
		id := info.TypeOf(element)
		if id == nil || !isID(id) {
			return nil, fmt.Errorf("the IDTypes of %v has %s, which is no ID", set, types.ExprString(element))
		}
		ids = append(ids, types.Unalias(id).(*types.Named))
	}
	return ids, nil
}

// resultOf returns the expression that a method returns, or nil if it does anything else.
func (s source) resultOf(receiver types.Type, name string) (ast.Expr, *types.Info) {
	method, _, _ := types.LookupFieldOrMethod(receiver, true, nil, name)
	if method == nil {
		return nil, nil
	}
	for pkg := range packages.Postorder([]*packages.Package{s.Package}) {
		for _, file := range pkg.Syntax {
			for _, declaration := range file.Decls {
				f, ok := declaration.(*ast.FuncDecl)
				if !ok || f.Name.Pos() != method.Pos() || f.Body == nil || len(f.Body.List) != 1 {
					continue
				}
				if only, ok := f.Body.List[0].(*ast.ReturnStmt); ok && len(only.Results) == 1 {
					return ast.Unparen(only.Results[0]), pkg.TypesInfo
				}
			}
		}
	}
	return nil, nil
}
