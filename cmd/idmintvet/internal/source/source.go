// Package source tells the checks what a package's source says about IDs: which
// types are IDs, which structs are models, and what a call of GORM refers to.
package source

import (
	"go/ast"
	"go/types"
	"reflect"
	"sync"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
)

// Analyzer gives each package its [Source], and reports nothing.
var Analyzer = &analysis.Analyzer{
	Name:       "idsource",
	Doc:        "find ID types and GORM models",
	Requires:   []*analysis.Analyzer{inspect.Analyzer},
	FactTypes:  []analysis.Fact{new(declaration), new(generatorCall)},
	ResultType: reflect.TypeFor[*Source](),
	Run:        run,
}

// Source is one package. It is safe for concurrent use.
type Source struct {
	Root  inspector.Cursor
	Calls []Call

	// Models returns the models that the package declares or hands to GORM, and
	// the tagged ones of the packages that it imports.
	Models func() []Model

	// UnleasedImport is a package among the imports, direct or not, that calls types.NewSnowflake44, or "".
	UnleasedImport string

	pkg          *types.Package
	info         *types.Info
	declarations map[types.Object]declaration
	uses         func() map[types.Object][]inspector.Cursor
}

// declaration is what other packages cannot learn from a declaration's type.
type declaration struct {
	Returns     string // the constant that an IDPrefix or TableName method returns
	DefinedOver string // the ID type in "type T ID"
}

// generatorCall names a package that calls types.NewSnowflake44: this one, or one that it depends on.
type generatorCall struct{ Package string }

func (*declaration) AFact()   {}
func (*generatorCall) AFact() {}

func run(pass *analysis.Pass) (any, error) {
	s := &Source{
		Root:         pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(),
		pkg:          pass.Pkg,
		info:         pass.TypesInfo,
		declarations: map[types.Object]declaration{},
	}
	s.Models, s.uses = sync.OnceValue(s.findModels), sync.OnceValue(s.findUses)

	s.findCalls()
	s.findDeclarations(pass)
	s.findGeneratorCall(pass)
	return s, nil
}

func (s *Source) findGeneratorCall(pass *analysis.Pass) {
	var found generatorCall
	for _, imported := range s.pkg.Imports() {
		if imported.Path() != TypesPackage && imported.Path() != PluginPackage && pass.ImportPackageFact(imported, &found) {
			s.UnleasedImport = found.Package
		}
	}
	for _, call := range s.Calls {
		if call.Is(TypesPackage, "NewSnowflake44") {
			found.Package = s.pkg.Path()
		}
	}
	if found.Package != "" {
		pass.ExportPackageFact(&found)
	}
}

func (s *Source) findDeclarations(pass *analysis.Pass) {
	for _, imported := range pass.AllObjectFacts() {
		s.declarations[imported.Object] = *imported.Fact.(*declaration)
	}
	declare := func(name *ast.Ident, d declaration) {
		s.declarations[s.info.Defs[name]] = d
		pass.ExportObjectFact(s.info.Defs[name], &d)
	}
	for method := range Nodes[*ast.FuncDecl](s.Root) {
		if name := method.Name.Name; name != "IDPrefix" && name != "TableName" || method.Body == nil || len(method.Body.List) != 1 {
			continue
		}
		if statement, ok := method.Body.List[0].(*ast.ReturnStmt); ok && len(statement.Results) == 1 {
			text, _ := s.Constant(statement.Results[0])
			declare(method.Name, declaration{Returns: text})
		}
	}
	for spec := range Nodes[*ast.TypeSpec](s.Root) {
		switch over := s.info.TypeOf(spec.Type); {
		case spec.Assign.IsValid() || IsID(s.info.Defs[spec.Name].Type()):
		case IDOf(over) != nil:
			declare(spec.Name, declaration{DefinedOver: types.TypeString(over, (*types.Package).Name)})
		case s.DefinedOver(over) != "":
			declare(spec.Name, declaration{DefinedOver: s.DefinedOver(over)})
		}
	}
}

// DefinedOver returns the name of the ID type in t's declaration, if that has the
// form "type T ID", and otherwise "".
func (s *Source) DefinedOver(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return s.declarations[named.Obj()].DefinedOver
	}
	return ""
}

// constantResult returns what t's IDPrefix or TableName method always returns, or "".
func (s *Source) constantResult(t types.Type, name string) string {
	if method := Method(t, name); method != nil {
		return s.declarations[method.Origin()].Returns
	}
	return ""
}
