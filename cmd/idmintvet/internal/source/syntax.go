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

// Calls yields every call in the package.
func (s *Source) Calls() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for expr, at := range Nodes[*ast.CallExpr](s.Root) {
			if call, ok := s.CallOf(expr); ok {
				if call.At = at; !yield(call) {
					return
				}
			}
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

// assignments is what a function stores in one of its variables.
type assignments struct {
	values   []ast.Expr // nil stands for a value that no expression shows
	elements []ast.Expr // from v[i] = x
}

func (s *Source) findAssignments() map[*types.Var]*assignments {
	found := map[*types.Var]*assignments{}
	assign := func(target, value ast.Expr) {
		element, isElement := target.(*ast.IndexExpr)
		if isElement {
			target = element.X
		}
		variable := s.local(target)
		if variable == nil {
			return
		}
		if found[variable] == nil {
			found[variable] = &assignments{}
		}
		if a := found[variable]; !isElement {
			a.values = append(a.values, value)
		} else if value != nil {
			a.elements = append(a.elements, value)
		}
	}
	for at := range s.Root.Preorder((*ast.AssignStmt)(nil), (*ast.ValueSpec)(nil), (*ast.RangeStmt)(nil), (*ast.UnaryExpr)(nil)) {
		switch node := at.Node().(type) {
		case *ast.AssignStmt:
			for i, target := range node.Lhs {
				if len(node.Lhs) == len(node.Rhs) && (node.Tok == token.DEFINE || node.Tok == token.ASSIGN) {
					assign(target, node.Rhs[i])
				} else {
					assign(target, nil)
				}
			}
		case *ast.ValueSpec:
			for i, name := range node.Names {
				if len(node.Names) == len(node.Values) {
					assign(name, node.Values[i])
				} else {
					assign(name, nil)
				}
			}
		case *ast.RangeStmt:
			assign(node.Key, nil)
			assign(node.Value, nil)
		case *ast.UnaryExpr:
			if node.Op == token.AND {
				assign(node.X, nil)
			}
		}
	}
	return found
}

// local returns the variable that e names, if a function's body declares it.
func (s *Source) local(e ast.Expr) *types.Var {
	name, _ := ast.Unparen(e).(*ast.Ident)
	if variable, ok := s.info.ObjectOf(name).(*types.Var); ok && variable.Kind() == types.LocalVar {
		return variable
	}
	return nil
}

// Value returns the expression that gives e its value: e itself, unless e is a
// local variable that is assigned only once.
func (s *Source) Value(e ast.Expr) ast.Expr {
	if a := s.assignments()[s.local(e)]; a != nil && len(a.values) == 1 && a.values[0] != nil && a.values[0].End() <= e.Pos() {
		return s.Value(a.values[0])
	}
	return ast.Unparen(e)
}

// Elements returns the expressions that are seen to be put in the slice e.
func (s *Source) Elements(e ast.Expr) (elements []ast.Expr) {
	if Element(s.info.TypeOf(e)) == nil {
		return nil
	}
	values := []ast.Expr{e}
	if a := s.assignments()[s.local(e)]; a != nil {
		values, elements = a.values, slices.Clone(a.elements)
	}
	for _, value := range values {
		switch value := ast.Unparen(value).(type) {
		case *ast.CompositeLit:
			for _, element := range value.Elts {
				if _, keyed := element.(*ast.KeyValueExpr); !keyed {
					elements = append(elements, element)
				}
			}
		case *ast.CallExpr:
			if typeutil.Callee(s.info, value) == types.Universe.Lookup("append") && !value.Ellipsis.IsValid() {
				elements = append(elements, value.Args[1:]...)
			}
		}
	}
	return elements
}
