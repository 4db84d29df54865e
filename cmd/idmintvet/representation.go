package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/sqltext"
)

var maskedNumber = newCheck("maskednumber", `report the conversion of an integer to a masked ID

A masked ID is its text, so the conversion gives one character. types.FromInt64 masks an integer.`, checkConversions)

func checkConversions(p pass) {
	for call := range source.Nodes[*ast.CallExpr](p.Root) {
		if id := source.IDOf(p.typeOf(call)); id != nil && id.IsMasked() && p.TypesInfo.Types[call.Fun].IsType() && source.IsInteger(p.typeOf(call.Args[0])) {
			p.report(call, nil, "this conversion gives one character, because a masked ID is its text: call types.FromInt64[%s], or write \"\" for unset", p.text(call.Fun))
		}
	}
}

var ordering = newCheck("ordering", `report enums and masked IDs that are put in the order of their representation

An enum's number comes from its name, and a masked ID is an encrypted text. So <, min,
max and slices.Sort give no useful order, and nor do ORDER BY and < on an enum's column.`, checkOrdering)

func checkOrdering(p pass) {
	for at := range p.Root.Preorder((*ast.BinaryExpr)(nil), (*ast.CallExpr)(nil), (*ast.Ident)(nil)) {
		switch id := source.IDOf(p.orderedType(at.Node())); {
		case id != nil && id.IsEnum():
			p.report(at.Node(), nil, "this orders %s by its stored numbers, and not as its members are declared: use its Compare method", p.name(id.Type))
		case id != nil && id.IsMasked():
			p.report(at.Node(), nil, "this orders %s by its masked text, and not by age: use its Compare method", p.name(id.Type))
		}
	}
	for _, a := range p.arguments() {
		isEnum := func(id *source.ID) bool { return id != nil && id.IsEnum() }
		if a.Role == sqltext.Range && (isEnum(p.declaredID(a.call, a.Columns)) || isEnum(source.IDOf(source.NotNull(p.typeOf(a.value))))) {
			p.report(a.value, nil, `a range of %s compares stored numbers, which are not in the members' order: write "%[1]s IN ?" with the members that are meant`, a.Columns[0].Name)
		}
	}
	for _, call := range p.Calls {
		p.checkOrderBy(call)
	}
}

// orderedType returns the type whose values a node orders, or nil.
func (p pass) orderedType(node ast.Node) types.Type {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, node.Op) {
			return p.typeOf(node.X)
		}
	case *ast.CallExpr:
		if callee := typeutil.Callee(p.TypesInfo, node); callee == types.Universe.Lookup("min") || callee == types.Universe.Lookup("max") {
			return p.typeOf(node)
		}
	case *ast.Ident: // slices.Sort, cmp.Compare, and any other function of a cmp.Ordered
		if function, ok := p.TypesInfo.Uses[node].(*types.Func); ok {
			for parameter := range function.Signature().TypeParams().TypeParams() {
				if source.IsNamed(parameter.Constraint(), "cmp", "Ordered") {
					return p.TypesInfo.Instances[node].TypeArgs.At(parameter.Index())
				}
			}
		}
	}
	return nil
}

var (
	orderBy = regexp.MustCompile(`(?i)\bORDER\s+BY\s`)

	// sortColumn matches an entry of ORDER BY that is a bare column.
	sortColumn = regexp.MustCompile(`(?i)^\s*([\w.]+)(\s+(ASC|DESC|NULLS|LIMIT|OFFSET|FOR)\b|[\s;]*$)`)
	unquote    = strings.NewReplacer(`"`, "", "`", "")
)

func (p pass) checkOrderBy(call source.Call) {
	query, _ := call.Variadic()
	sql := p.sqlOf(query)
	if call.IsGORM("Order") {
		query, sql = call.Args[0], "SELECT *"+p.from(call)+" ORDER BY "+p.sqlOf(call.Args[0])
	} else if !queryFunction.MatchString(call.Func.Name()) {
		return
	}
	for _, list := range orderBy.Split(unquote.Replace(sql), -1)[1:] {
		for entry := range strings.SplitSeq(list, ",") {
			if column := sortColumn.FindStringSubmatch(entry); column != nil {
				if id := p.declaredID(call, sqltext.Parse(sql).Columns(column[1])); id != nil && id.IsEnum() {
					p.report(query, nil, "this sorts %s by its stored numbers, and not as its members are declared: use the scope gormplugin.OrderByEnum[%s]", column[1], p.name(id.Type))
				}
			}
		}
	}
}
