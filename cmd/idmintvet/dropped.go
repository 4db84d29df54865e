package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var droppedCondition = newCheck("droppedcondition", `report a condition that GORM drops if an ID is unset, or a list of them is empty

GORM leaves out a struct's zero fields and an empty list before any callback runs, so the
statement reads or changes every row that its other conditions allow. A model that was
loaded or created is not reported, nor an ID or a list that the function has checked.`, checkDroppedConditions)

func checkDroppedConditions(p pass) {
	for call := range p.Calls() {
		// GORM itself refuses a write that is left with no condition.
		isWrite := call.IsGORM("Delete", "Update", "Updates", "UpdateColumn", "UpdateColumns") && strings.HasPrefix(call.Name(), "DB.")
		if isWrite && !p.mayBeScoped(call) {
			continue
		}
		if condition := call.Condition(); len(condition) == 1 && !call.IsGORM("Not") {
			p.checkListCondition(call, condition[0])
			p.checkStructCondition(call, condition[0], false)
		} else if len(condition) == 0 && len(call.Args) > 0 && (isWrite || call.IsGORM("First", "Take", "Last", "Find", "FirstOrInit", "FirstOrCreate")) {
			model := call.Args[0]
			if i := slices.IndexFunc(p.Chain(call), func(link source.Call) bool { return link.IsGORM("Model") }); isWrite && i >= 0 {
				model = p.Chain(call)[i].Args[0]
			}
			p.checkStructCondition(call, model, true)
		}
	}
}

// mayBeScoped reports whether a statement has a condition before this call, or comes from a function that may add one.
func (p pass) mayBeScoped(call source.Call) bool {
	return slices.ContainsFunc(p.Chain(call), func(link source.Call) bool {
		return link.IsGORM("Where", "Or", "Not", "Scopes") || link.Package() != source.GORMPackage && source.IsNamed(source.Indirect(p.typeOf(link.CallExpr)), source.GORMPackage, "DB")
	})
}

func (p pass) checkListCondition(call source.Call, list ast.Expr) {
	element := source.Element(p.typeOf(list))
	literal, _ := p.Value(list).(*ast.CompositeLit)
	if element == nil || !source.IsID(source.Indirect(element)) || literal != nil && len(literal.Elts) > 0 || p.isTested(call, list) {
		return
	}
	var fix []analysis.SuggestedFix
	in := `"id IN ?"`
	if key, ok := p.SubjectOf(call).Model.Key(); ok {
		in = strconv.Quote(key.Column + " IN ?")
		fix = p.nameColumn(call, list, in, list)
	}
	p.report(list, fix, "GORM drops this condition if the list is empty: write Where(%s, %s)", in, p.text(list))
}

// checkStructCondition looks at the IDs that the function has put in a struct. Of a statement's own model, only the key is a condition.
func (p pass) checkStructCondition(call source.Call, condition ast.Expr, onlyKey bool) {
	model := p.ModelOf(p.typeOf(condition))
	if model == nil {
		return
	}
	key, _ := model.Key()
	for _, f := range model.Fields {
		// An unset enum is the usual way to leave a filter out.
		if id := source.IDOf(f.Type()); id == nil || id.IsEnum() || onlyKey && f.Var != key.Var && !f.IsTaggedAsKey() {
			continue
		}
		if value, _ := p.fieldValue(condition, f); value != nil && !p.isSet(call, value) {
			var fix []analysis.SuggestedFix
			if literal, ok := withoutAddress(condition).(*ast.CompositeLit); ok && !onlyKey && len(literal.Elts) == 1 {
				fix = p.nameColumn(call, condition, strconv.Quote(f.Column), value)
			}
			p.report(condition, fix, "GORM drops the condition on %s if %s is unset: write Where(%q, %[2]s)", f.Name(), p.text(value), f.Column)
			return
		}
	}
}

// nameColumn gives no fix beside a join, where the column's name could be ambiguous.
func (p pass) nameColumn(call source.Call, condition ast.Expr, query string, value ast.Expr) []analysis.SuggestedFix {
	if slices.ContainsFunc(p.Chain(call), func(link source.Call) bool { return link.IsGORM("Joins", "InnerJoins") }) {
		return nil
	}
	return replace("Name the column", condition, query+", "+p.text(value))
}

// decoder matches the functions that fill a struct from a request or a document, and may leave an ID unset.
var decoder = regexp.MustCompile(`^(Decode|Unmarshal|(Should)?Bind)`)

// fieldValue returns what the function last put in a field of the struct e, or nil. After a decoder, that
// is the field itself. Any other call that is given the struct is taken to have loaded or created it.
// A struct that is no model is trusted only if GORM or ReadRequest has filled it.
func (p pass) fieldValue(e ast.Expr, f source.Field) (value ast.Expr, isTrusted bool) {
	e = withoutAddress(e)
	value = p.inLiteral(e, f)
	for _, use := range p.Uses(p.Local(e)) {
		if use.Node().Pos() >= e.Pos() {
			break
		}
		if call, ok := p.receiverOf(use); ok && !call.IsGORM("Model", "Where", "Delete") {
			value, isTrusted = nil, call.Package() == source.GORMPackage || call.Is(source.JSONPackage, "ReadRequest")
			isOptional := f.Name() == "ID" || f.IsTaggedAsKey() || strings.Contains(f.Tag.Get("json"), ",omit")
			if decoder.MatchString(call.Func.Name()) || call.Is(source.JSONPackage, "ReadRequest") && isOptional {
				value = &ast.SelectorExpr{X: e, Sel: ast.NewIdent(f.Name())}
			}
		} else if whole, _ := source.Assigned(use); whole != nil {
			value = p.inLiteral(whole, f)
		} else if selector, ok := use.Parent().Node().(*ast.SelectorExpr); ok && selector.Sel.Name == f.Name() {
			if assigned, ok := source.Assigned(use.Parent()); ok {
				value = assigned
			}
		}
	}
	return value, isTrusted
}

// inLiteral returns a field's value in a struct literal or in one that it embeds, or nil.
func (p pass) inLiteral(e ast.Expr, f source.Field) ast.Expr {
	if literal, ok := withoutAddress(e).(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			pair, ok := element.(*ast.KeyValueExpr)
			if ok && p.Local(pair.Key) == f.Var {
				return pair.Value
			} else if ok && p.Local(pair.Key) != nil && p.Local(pair.Key).Embedded() && p.inLiteral(pair.Value, f) != nil {
				return p.inLiteral(pair.Value, f)
			}
		}
	}
	return nil
}

// receiverOf returns the call that is given a pointer to a variable.
func (p pass) receiverOf(use inspector.Cursor) (_ source.Call, ok bool) {
	if _, isAddress := use.Parent().Node().(*ast.UnaryExpr); isAddress {
		use = use.Parent()
	}
	_, isPointer := p.typeOf(use.Node().(ast.Expr)).(*types.Pointer)
	parent, _ := use.Parent().Node().(ast.Expr)
	call, ok := p.CallOf(parent)
	return call, ok && isPointer
}

// isSet reports whether an ID is a constant, was made or strictly parsed, is part of a row, or was tested.
func (p pass) isSet(call source.Call, id ast.Expr) bool {
	value := p.Value(id)
	if p.TypesInfo.Types[value].Value != nil || p.isTested(call, id) {
		return true
	}
	if maker, ok := p.CallOf(value); ok {
		name := maker.Func.Name()
		return strings.HasPrefix(maker.Package(), source.Module) && (name == "Parse" || name == "PathID" || strings.HasPrefix(name, "MustParse") || strings.HasPrefix(name, "New"))
	}
	selector, ok := value.(*ast.SelectorExpr)
	if !ok || p.TypesInfo.Selections[selector] == nil {
		return false
	}
	owner := p.ModelOf(p.typeOf(selector.X))
	f, ok := owner.Field(selector.Sel.Name)
	if !ok {
		return false
	}
	given, isTrusted := p.fieldValue(selector.X, f)
	return given == nil && (isTrusted || slices.ContainsFunc(p.Models(), func(m *source.Model) bool { return types.Identical(m.Type, owner.Type) }))
}

// isTested reports whether the function has compared e or its length with something, or called its IsZero.
func (p pass) isTested(call source.Call, e ast.Expr) bool {
	text := types.ExprString(e)
	for function := range call.At.Enclosing((*ast.FuncDecl)(nil)) {
		for at := range function.Preorder((*ast.BinaryExpr)(nil), (*ast.CallExpr)(nil)) {
			operand := at.Node().(ast.Expr)
			if comparison, ok := operand.(*ast.BinaryExpr); ok && p.TypesInfo.Types[comparison.Y].Value != nil {
				operand = comparison.X
			} else if !strings.HasSuffix(types.ExprString(operand), ".IsZero()") {
				continue
			}
			if operand.Pos() < call.Rparen && slices.Contains([]string{text, "len(" + text + ")", text + ".IsZero()"}, types.ExprString(operand)) {
				return true
			}
		}
	}
	return false
}

func withoutAddress(e ast.Expr) ast.Expr {
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		e = address.X
	}
	return ast.Unparen(e)
}
