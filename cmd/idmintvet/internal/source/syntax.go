package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// Nodes yields each node of type N under root, with its place in the tree.
func Nodes[N ast.Node](root inspector.Cursor) iter.Seq2[N, inspector.Cursor] {
	return func(yield func(N, inspector.Cursor) bool) {
		var kind N
		for at := range root.Preorder(kind) {
			if !yield(at.Node().(N), at) {
				return
			}
		}
	}
}

// Call is a call of a function or method that is declared in some package.
type Call struct {
	*ast.CallExpr
	Func *types.Func
	At   inspector.Cursor
}

func (s *Source) findCalls() {
	for expr, at := range Nodes[*ast.CallExpr](s.Root) {
		if call, ok := s.CallOf(expr); ok {
			s.Calls = append(s.Calls, Call{expr, call.Func, at})
		}
	}
}

// CallOf returns e as a call, without its place in the tree.
func (s *Source) CallOf(e ast.Expr) (_ Call, ok bool) {
	expr, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return Call{}, false
	}
	function, ok := typeutil.Callee(s.info, expr).(*types.Func)
	if !ok || function.Pkg() == nil {
		return Call{}, false
	}
	// In f(g()) and T.Method(t), the arguments do not line up with the parameters.
	selector, _ := expr.Fun.(*ast.SelectorExpr)
	if selection := s.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodExpr {
		return Call{}, false
	}
	if len(expr.Args) == 1 {
		if _, several := s.info.TypeOf(expr.Args[0]).(*types.Tuple); several {
			return Call{}, false
		}
	}
	return Call{CallExpr: expr, Func: function}, true
}

// Package returns the import path of the package that declares the function.
func (c Call) Package() string { return c.Func.Pkg().Path() }

// Is reports whether the call is of one of these functions or methods of a package.
func (c Call) Is(pkg string, names ...string) bool {
	return c.Package() == pkg && slices.Contains(names, c.Func.Name())
}

// Name returns "Function" or "Type.Method".
func (c Call) Name() string {
	if receiver := c.Func.Signature().Recv(); receiver != nil {
		if named, ok := types.Unalias(Indirect(receiver.Type())).(*types.Named); ok {
			return named.Obj().Name() + "." + c.Func.Name()
		}
	}
	return c.Func.Name()
}

// Receiver returns x in x.Method(), or nil if the function is no method.
func (c Call) Receiver() ast.Expr {
	if selector, ok := ast.Unparen(c.Fun).(*ast.SelectorExpr); ok && c.Func.Signature().Recv() != nil {
		return selector.X
	}
	return nil
}

// Variadic returns the arguments of a final ...any parameter, and the one before
// them, which is nil if there is none. It returns neither for a call with "...".
func (c Call) Variadic() (before ast.Expr, rest []ast.Expr) {
	signature := c.Func.Signature()
	fixed := signature.Params().Len() - 1
	if !signature.Variadic() || c.Ellipsis.IsValid() || !types.IsInterface(signature.Params().At(fixed).Type().(*types.Slice).Elem()) {
		return nil, nil
	}
	if fixed > 0 {
		before = c.Args[fixed-1]
	}
	return before, c.Args[fixed:]
}

// Constant returns the value of e if it is a constant string. e may be nil.
func (s *Source) Constant(e ast.Expr) (_ string, ok bool) {
	value := s.info.Types[e].Value
	if value == nil || value.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(value), true
}

func (s *Source) findUses() map[types.Object][]inspector.Cursor {
	uses := map[types.Object][]inspector.Cursor{}
	for name, at := range Nodes[*ast.Ident](s.Root) {
		if selector, ok := at.Parent().Node().(*ast.SelectorExpr); ok && selector.Sel == name {
			at = at.Parent()
		}
		uses[s.info.ObjectOf(name)] = append(uses[s.info.ObjectOf(name)], at)
	}
	return uses
}

// Uses returns where the package declares and names a variable or a field, in the source's order.
func (s *Source) Uses(variable *types.Var) []inspector.Cursor { return s.uses()[variable] }

// Local returns the local variable, parameter or field that e names, or nil.
func (s *Source) Local(e ast.Expr) *types.Var {
	name, _ := ast.Unparen(e).(*ast.Ident)
	if variable, ok := s.info.ObjectOf(name).(*types.Var); ok && variable.Kind() != types.PackageVar {
		return variable
	}
	return nil
}

// Assigned reports whether the expression at a place is declared, is assigned or has its
// address taken. The value is nil if no expression shows it, and a call may have other results.
func Assigned(at inspector.Cursor) (value ast.Expr, ok bool) {
	e := at.Node().(ast.Expr)
	switch parent := at.Parent().Node().(type) {
	case *ast.AssignStmt:
		i := slices.Index(parent.Lhs, e)
		if 0 <= i && i < len(parent.Rhs) && (parent.Tok == token.DEFINE || parent.Tok == token.ASSIGN) {
			value = parent.Rhs[i]
		}
		return value, i >= 0
	case *ast.ValueSpec:
		i := slices.IndexFunc(parent.Names, func(name *ast.Ident) bool { return name == e })
		if 0 <= i && i < len(parent.Values) {
			value = parent.Values[i]
		}
		return value, i >= 0
	case *ast.RangeStmt:
		return nil, e != parent.X
	case *ast.UnaryExpr:
		return nil, parent.Op == token.AND
	case *ast.Field:
		return nil, true
	}
	return nil, false
}

// Value returns the expression that gives e its value: e itself, unless e is a
// local variable that is assigned only where it is declared.
func (s *Source) Value(e ast.Expr) ast.Expr {
	var values []ast.Expr
	for _, use := range s.Uses(s.Local(e)) {
		if value, ok := Assigned(use); ok {
			values = append(values, value)
		}
	}
	if len(values) == 1 && values[0] != nil && values[0].End() <= e.Pos() {
		return s.Value(values[0])
	}
	return ast.Unparen(e)
}
