package source

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
)

// IsGORM reports whether the call is of one of these functions or methods of GORM.
func (c Call) IsGORM(names ...string) bool { return c.Is(GORMPackage, names...) }

// Condition returns the arguments that GORM makes a condition of: the query, then its values.
func (c Call) Condition() []ast.Expr {
	before, rest := c.Variadic()
	switch {
	case c.Ellipsis.IsValid(), c.Name() == "Association.Delete": // which takes models
	case c.IsGORM("Where", "Or", "Not", "Having"):
		return c.Args
	case before != nil && (c.takesRows() || c.IsGORM("Preload")):
		return rest
	}
	return nil
}

// takesRows reports whether the first argument is the model, unless the chain names another.
func (c Call) takesRows() bool {
	return len(c.Args) > 0 && c.IsGORM("First", "Take", "Last", "Find", "FindInBatches", "FirstOrInit", "FirstOrCreate",
		"Create", "CreateInBatches", "Save", "Updates", "UpdateColumns", "Delete")
}

// Chain returns the calls in a.B().C().D(), last first, given any of them. Each has the place of the last.
func (s *Source) Chain(call Call) (calls []Call) {
	at := call.At
	for {
		next, ok := at.Parent().Parent().Node().(*ast.CallExpr)
		if !ok || next.Fun != at.Parent().Node() {
			break
		}
		at = at.Parent().Parent()
	}
	for link, ok := s.CallOf(at.Node().(ast.Expr)); ok; link, ok = s.CallOf(s.Value(link.Receiver())) {
		link.At = at
		calls = append(calls, link)
	}
	return calls
}

// Link returns the last call of one of these methods of GORM in a call's chain.
func (s *Source) Link(call Call, names ...string) (_ Call, ok bool) {
	for _, link := range s.Chain(call) {
		if link.IsGORM(names...) {
			return link, true
		}
	}
	return Call{}, false
}

// SubjectOf returns the model of the statement that a call of GORM belongs to, if the source shows it.
func (s *Source) SubjectOf(call Call) Model {
	var model, rows types.Type
	for _, link := range slices.Backward(s.Chain(call)) {
		switch {
		case link.IsGORM("Model"):
			model = s.info.TypeOf(link.Args[0])
		case link.IsGORM("Association") && link.End() < call.End():
			model = nil
		case s.genericModel(link) != nil:
			model = s.genericModel(link)
		case link.takesRows():
			rows = s.info.TypeOf(link.Args[0])
		}
	}
	if model = cmp.Or(model, rows); model == nil || call.IsGORM("Preload") { // whose conditions are about a related model
		return Model{}
	}
	return s.ModelOf(model)
}

// genericModel returns T for a method of the interfaces that gorm.G[T] leads to, or nil.
func (s *Source) genericModel(call Call) types.Type {
	if call.Package() != GORMPackage || call.Receiver() == nil {
		return nil
	}
	named, ok := types.Unalias(s.info.TypeOf(call.Receiver())).(*types.Named)
	if !ok || named.Obj().Pkg() != call.Func.Pkg() || named.TypeArgs().Len() != 1 {
		return nil
	}
	return named.TypeArgs().At(0)
}
