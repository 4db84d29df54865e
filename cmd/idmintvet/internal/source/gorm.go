package source

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// IsGORM reports whether the call is of one of these functions or methods of GORM.
func (c Call) IsGORM(names ...string) bool {
	return c.Package() == GORMPackage && slices.Contains(names, c.Func.Name())
}

// Condition returns the arguments that GORM makes a condition of: the query, then its values.
func (c Call) Condition() []ast.Expr {
	before, rest := c.Variadic()
	switch {
	case c.IsGORM("Where", "Or", "Not", "Having"):
		if c.Ellipsis.IsValid() {
			return nil
		}
		return c.Args
	case c.Name() == "Association.Delete":
		return nil // it takes models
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

// chain returns the calls of GORM in a.B().C().D(), last first, given any of them.
func (s *Source) chain(call Call) (calls []Call) {
	last := ast.Expr(call.CallExpr)
	for at := call.At; ; at = at.Parent().Parent() {
		_, selected := at.Parent().Node().(*ast.SelectorExpr)
		if !selected {
			break
		}
		next, called := at.Parent().Parent().Node().(*ast.CallExpr)
		if !called || next.Fun != at.Parent().Node() {
			break
		}
		last = next
	}
	for last != nil {
		link, ok := s.CallOf(s.Value(last))
		if !ok {
			break
		}
		if link.Package() == GORMPackage {
			calls = append(calls, link)
		}
		last = link.Receiver()
	}
	return calls
}

// Subject is what a statement of GORM reads or writes.
type Subject struct {
	Model    *Model // nil if the source does not show it
	Table    string // "" if the source does not show it
	HasTable bool   // Table or Raw chose the table, so it need not be the model's
}

// SubjectOf returns what the statement that a call of GORM belongs to is about.
func (s *Source) SubjectOf(call Call) (subject Subject) {
	if call.IsGORM("Preload") {
		return subject // its conditions are about a related model
	}
	var model, rows types.Type
	for _, link := range slices.Backward(s.chain(call)) {
		switch {
		case link.IsGORM("Model"):
			model = s.info.TypeOf(link.Args[0])
		case link.IsGORM("Association") && link.End() < call.End():
			model = nil
		case link.IsGORM("Table", "Raw") && len(link.Args) > 0:
			subject.HasTable = true
			if name, _ := s.Constant(link.Args[0]); !strings.Contains(name, " ") {
				subject.Table = name
			}
		case s.genericModel(link) != nil:
			model = s.genericModel(link)
		case link.takesRows():
			rows = s.info.TypeOf(link.Args[0])
		}
	}
	if model == nil {
		model = rows
	}
	if model != nil {
		subject.Model = s.modelOf(model)
	}
	return subject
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

// modelTypes returns the types that a call shows to be models.
func (s *Source) modelTypes(call Call) (models []types.Type) {
	switch {
	case call.IsGORM("Model", "AutoMigrate", "CreateTable"):
		for _, argument := range call.Args {
			models = append(models, s.info.TypeOf(argument))
		}
	case call.takesRows() || s.genericModel(call) != nil:
		if subject := s.SubjectOf(call); subject.Model != nil && !subject.HasTable {
			models = append(models, subject.Model.Type)
		}
	}
	return models
}
