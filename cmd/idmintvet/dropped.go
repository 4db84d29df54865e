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
loaded or created is not reported, nor an ID or a list that the function has checked.`, eachCall(checkDroppedCondition))

func checkDroppedCondition(p pass, call source.Call) {
	isRead := call.IsGORM("First", "Take", "Last", "Find", "FirstOrInit", "FirstOrCreate")
	isWrite := call.IsGORM("Delete", "Update", "Updates", "UpdateColumn", "UpdateColumns")
	condition := call.Condition()
	if len(condition) == 1 && !call.IsGORM("Not") {
		p.checkListCondition(call, condition[0], isWrite)
		p.checkStruct(call, condition[0], false)
	}
	// GORM itself refuses a write that is left with no condition.
	if strings.HasPrefix(call.Name(), "DB.") && len(call.Args) > 0 && (isRead || isWrite && (len(condition) > 0 || p.mayBeScoped(call))) {
		model := call.Args[0]
		if link, ok := p.Link(call, "Model"); ok && isWrite {
			model = link.Args[0]
		}
		p.checkStruct(call, model, true)
	}
}

// mayBeScoped reports whether a statement has a condition before this call, or comes from a function that may add one.
func (p pass) mayBeScoped(call source.Call) bool {
	return slices.ContainsFunc(p.Chain(call), func(link source.Call) bool {
		givesDB := source.IsNamed(source.Indirect(p.typeOf(link.CallExpr)), source.GORMPackage, "DB")
		return link.IsGORM("Where", "Or", "Not", "Scopes") || givesDB && link.Package() != source.GORMPackage
	})
}

func (p pass) checkListCondition(call source.Call, list ast.Expr, isWrite bool) {
	element := source.Element(p.typeOf(list))
	if element == nil || !source.IsID(source.Indirect(element)) || isWrite && !p.mayBeScoped(call) || p.hasElements(call, list) {
		return
	}
	var fix []analysis.SuggestedFix
	in := `"id IN ?"`
	if key, ok := p.SubjectOf(call).Key(); ok {
		in = strconv.Quote(key.Column + " IN ?")
		fix = p.nameColumn(call, list, in, list)
	}
	p.report(list, fix, "GORM drops this condition if the list is empty: write Where(%s, %s)", in, p.text(list))
}

// checkStruct reports the first ID that the function has put in a struct, and that may be unset.
// Of a statement's own model, only the key is a condition.
func (p pass) checkStruct(call source.Call, row ast.Expr, isOwnModel bool) {
	model := p.ModelOf(p.typeOf(row))
	for _, f := range model.Fields {
		// An unset enum, like a nil pointer, is the usual way to leave a filter out.
		if id := source.IDOf(f.Type()); id == nil || id.IsEnum() || isOwnModel && !model.IsKey(f) {
			continue
		}
		if value, _ := p.fieldValue(row, f); value != nil && !p.isSet(call, value) {
			var fix []analysis.SuggestedFix
			if literal, ok := withoutAddress(row).(*ast.CompositeLit); ok && len(literal.Elts) == 1 && !isOwnModel {
				fix = p.nameColumn(call, row, strconv.Quote(f.Column), value)
			}
			p.report(row, fix, "GORM drops the condition on %s if %s is unset: write Where(%q, %[2]s)", f.Name(), p.text(value), f.Column)
			return
		}
	}
}

// nameColumn gives no fix beside or inside a join, where the column's name could be ambiguous.
func (p pass) nameColumn(call source.Call, condition ast.Expr, query string, value ast.Expr) []analysis.SuggestedFix {
	for at := range call.At.Enclosing((*ast.CallExpr)(nil)) {
		if _, joins := p.Link(source.Call{At: at}, "Joins", "InnerJoins"); joins {
			return nil
		}
	}
	return replace("Name the column", condition, query+", "+p.text(value))
}

var (
	// decoder matches the functions that fill a struct from a request or a document, and may leave an ID unset.
	decoder = regexp.MustCompile(`^(Decode|Unmarshal|(Should)?Bind|BodyParser)`)

	// requiredTag matches the tags of a field that a validator or a router does not leave unset.
	requiredTag = regexp.MustCompile(`\b(binding|validate):"([^"]*,)?required[,"]|\b(path|uri|param):"`)

	// optionalTag matches the tags of a field that jsonx.ReadRequest may leave unset.
	optionalTag = regexp.MustCompile(`(?i),omit(zero|empty)|primary_?key|idmint:"auto"`)
)

// fieldValue returns what the function last put in a field of the struct e, or nil. After a decoder, that
// is the field itself. Any other call that is given the struct is taken to have loaded or created it.
// isFilled reports that GORM or ReadRequest has set the field.
func (p pass) fieldValue(e ast.Expr, f source.Field) (value ast.Expr, isFilled bool) {
	e = withoutAddress(e)
	value = p.inLiteral(e, f)
	for _, use := range p.Uses(p.Local(e)) {
		if use.Node().Pos() >= e.Pos() {
			break
		}
		if call, ok := p.receiverOf(use); ok && !call.IsGORM("Model", "Where", "Delete") {
			isRequest := call.Is(source.JSONPackage, "ReadRequest")
			isOptional := f.Name() == "ID" || optionalTag.MatchString(string(f.Tag)) || isToken(f.Type())
			value, isFilled = nil, isRequest || call.Package() == source.GORMPackage
			if (decoder.MatchString(call.Func.Name()) || isRequest && isOptional) && !requiredTag.MatchString(string(f.Tag)) {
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
	return value, isFilled
}

// inLiteral returns a field's value in a struct literal or in one that it embeds, or nil.
func (p pass) inLiteral(e ast.Expr, f source.Field) ast.Expr {
	if literal, ok := withoutAddress(e).(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			pair, ok := element.(*ast.KeyValueExpr)
			switch {
			case !ok || p.Local(pair.Key) == nil:
			case p.Local(pair.Key) == f.Var:
				return pair.Value
			case p.Local(pair.Key).Embedded() && p.inLiteral(pair.Value, f) != nil:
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

// isSet reports whether an ID is a constant, was tested, made or strictly parsed, or is a row's or a required field.
func (p pass) isSet(call source.Call, id ast.Expr) bool {
	value := p.Value(id)
	if p.TypesInfo.Types[value].Value != nil || p.isTested(call, id) {
		return true
	}
	if maker, ok := p.CallOf(value); ok {
		return p.refusesUnset(maker) && !p.dropsError(id)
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
	if given, isFilled := p.fieldValue(selector.X, f); given != nil || isFilled {
		return given == nil || given.End() < value.Pos() && p.isSet(call, given)
	}
	isOwner := func(m source.Model) bool { return types.Identical(m.Type, owner.Type) }
	return requiredTag.MatchString(string(f.Tag)) || slices.ContainsFunc(p.Models(), isOwner)
}

// strictMaker matches the library's functions that never give an unset ID. A format's own parser reads zero.
var strictMaker = regexp.MustCompile(`^(Parse$|PathID$|MustParse|New)`)

// refusesUnset takes the program's own function to have checked an ID if it can also report a failure.
func (p pass) refusesUnset(maker source.Call) bool {
	results, canFail := p.typeOf(maker.CallExpr).(*types.Tuple)
	if !slices.Contains([]string{source.TypesPackage, source.PluginPackage, source.AdaptPackage}, maker.Package()) {
		return canFail
	}
	return strictMaker.MatchString(maker.Func.Name()) && (!canFail || !isToken(results.At(0).Type()))
}

// isToken reports whether t is one of the types whose parsers read the empty text.
func isToken(t types.Type) bool {
	return source.IDOf(t) != nil && strings.HasSuffix(source.IDOf(t).Format, "Token")
}

// dropsError reports whether a variable is set as in "id, _ := parse(text)".
func (p pass) dropsError(id ast.Expr) bool {
	return slices.ContainsFunc(p.Uses(p.Local(id)), func(use inspector.Cursor) bool {
		statement, ok := use.Parent().Node().(*ast.AssignStmt)
		return ok && len(statement.Lhs) > len(statement.Rhs) && types.ExprString(statement.Lhs[len(statement.Lhs)-1]) == "_"
	})
}

// hasElements reports whether a list is written out, was tested, or comes from slices.Chunk.
func (p pass) hasElements(call source.Call, list ast.Expr) bool {
	for _, use := range p.Uses(p.Local(list)) {
		if loop, ok := use.Parent().Node().(*ast.RangeStmt); ok && loop.Key == use.Node() {
			maker, ok := p.CallOf(loop.X)
			return ok && maker.Is("slices", "Chunk") || p.isTested(call, list)
		}
	}
	literal, _ := p.Value(list).(*ast.CompositeLit)
	return literal != nil && len(literal.Elts) > 0 || p.isTested(call, list)
}

// isTested reports whether the function has compared e or its length with a fixed value, or called its IsZero.
func (p pass) isTested(call source.Call, e ast.Expr) bool {
	text := types.ExprString(e)
	for function := range call.At.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		for at := range function.Preorder((*ast.BinaryExpr)(nil), (*ast.SelectorExpr)(nil)) {
			var tested ast.Expr
			switch test := at.Node().(type) {
			case *ast.BinaryExpr:
				if _, isLiteral := ast.Unparen(test.Y).(*ast.CompositeLit); isLiteral || p.TypesInfo.Types[test.Y].Value != nil {
					tested = test.X
				}
			case *ast.SelectorExpr:
				if test.Sel.Name == "IsZero" {
					tested = test.X
				}
			}
			if tested != nil && tested.Pos() < call.Rparen && slices.Contains([]string{text, "len(" + text + ")"}, types.ExprString(tested)) {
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
