package main

import (
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var enumNumber = newCheck("enumnumber", `report a number that is used as an enum, and is no member

A member's number comes from its name, not from its place in the list. No member
equals any other number, and an insert may store it as a newer program's member.`, checkEnumNumbers)

func checkEnumNumbers(p pass) {
	for at := range p.Root.Preorder() {
		e, _ := at.Node().(ast.Expr)
		value := p.TypesInfo.Types[e].Value
		if value == nil || p.hidesOperands(at.Parent().Node()) {
			continue
		}
		if id := source.IDOf(p.typeOf(e)); id != nil && id.IsEnum() {
			if stored, _ := constant.Int64Val(constant.ToInt(value)); !id.MayHaveMember(stored) {
				p.report(e, nil, "the number %d is no member of %s: use a member's constant", stored, p.name(id.Type))
			}
		}
	}
}

// hidesOperands reports whether a constant inside the node need not be a member: it
// is a part of a larger constant, or an operand of arithmetic or of an ordering.
func (p pass) hidesOperands(node ast.Node) bool {
	e, _ := node.(ast.Expr)
	operation, isBinary := node.(*ast.BinaryExpr)
	return p.TypesInfo.Types[e].Value != nil || isBinary && operation.Op != token.EQL && operation.Op != token.NEQ
}
