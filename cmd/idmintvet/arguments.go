package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/cmd/idmintvet/internal/sqltext"
)

// argument is a value that a query compares with a column, or stores in it.
type argument struct {
	value  ast.Expr
	column sqltext.Column // a table of "" is one that the source does not show
	model  *source.Model  // that the column may belong to, or nil

	byName   bool // no placeholder stands for it, so the plugin can read text as the model's ID
	onlyText bool // it stands in a map[string]string, where an ID does not compile
}

// queryFunction matches what takes SQL in database/sql, pgx, sqlx, bun and their like.
var queryFunction = regexp.MustCompile(`Query|Exec|Get|Select|Raw|Queue`)

// hasTable reports whether the statement shows which table or model the column is in.
func (a argument) hasTable() bool { return a.model != nil || len(a.column.Tables) > 0 }

// isCheckedByPlugin reports whether the plugin knows the column, and so reads text as its ID or refuses it.
func (a argument) isCheckedByPlugin() bool {
	_, isField := a.model.Field(a.column.Name)
	return a.byName && isField
}

// declaredTypes returns the column's type in each model that it may belong to, or
// nothing if it may belong to a table that has no model.
func (p pass) declaredTypes(a argument) (columns []types.Type) {
	models := []*source.Model{a.model}
	if !a.hasTable() {
		models = p.Models()
	}
	for _, table := range a.column.Tables {
		before := len(models)
		for _, model := range p.Models() {
			if table != "" && strings.EqualFold(model.Table, table) {
				models = append(models, model)
			}
		}
		if len(models) == before {
			return nil
		}
	}
	for _, model := range models {
		if f, ok := model.Field(a.column.Name); ok {
			columns = append(columns, source.NotNull(f.Type()))
		}
	}
	return columns
}

// arguments returns the arguments of the package's queries whose column the source shows.
func (p pass) arguments() (found []argument) {
	for call := range p.Calls() {
		found = append(found, p.argumentsOf(call)...)
	}
	return found
}

func (p pass) argumentsOf(call source.Call) (found []argument) {
	if call.Package() != source.GORMPackage {
		if sql, values := call.Variadic(); queryFunction.MatchString(call.Func.Name()) {
			for _, a := range p.inSQL(sql, values) {
				if len(a.column.Tables) > 0 {
					found = append(found, a)
				}
			}
		}
		return found
	}

	switch condition, n := call.Condition(), len(call.Args); {
	case len(condition) == 1:
		found = p.byColumn(p.entries(condition[0])...)
	case len(condition) == 2 && p.isColumn(condition[0]):
		found = p.byColumn(entry{key: condition[0], value: condition[1]})
	case len(condition) > 1:
		found = p.inSQL(condition[0], condition[1:])
	case call.IsGORM("Update", "UpdateColumn") && n >= 2:
		found = p.byColumn(entry{key: call.Args[n-2], value: call.Args[n-1]})
	case call.IsGORM("Updates", "UpdateColumns", "Create") && n == 1:
		found = p.byColumn(p.entries(call.Args[0])...)
	case call.IsGORM("Raw", "Exec", "Joins", "InnerJoins"):
		found = p.inSQL(call.Variadic())
	}
	if len(found) == 0 {
		return nil
	}
	subject := p.SubjectOf(call)
	for i := range found {
		switch a := &found[i]; {
		case a.column.Qualified, call.IsGORM("Raw", "Exec"):
		case subject.HasTable:
			// The rows may be scanned into any struct, whose fields say nothing of the table's columns.
			a.column.Tables = append(a.column.Tables, subject.Table)
		default:
			a.model = subject.Model
		}
	}
	return found
}

// isColumn reports whether GORM takes a condition with one value for a column's name.
func (p pass) isColumn(query ast.Expr) bool {
	text, ok := p.Constant(query)
	return ok && text != "" && !strings.ContainsAny(strings.TrimSpace(text), "?@ ")
}

// entry is a value under a name: of a column, or of a parameter.
type entry struct {
	key, value ast.Expr
	onlyText   bool
}

// entries returns those of e, if it is a map literal.
func (p pass) entries(e ast.Expr) (entries []entry) {
	literal, isLiteral := e.(*ast.CompositeLit)
	if m, isMap := p.typeOf(e).Underlying().(*types.Map); isLiteral && isMap {
		for _, element := range literal.Elts {
			pair := element.(*ast.KeyValueExpr)
			entries = append(entries, entry{pair.Key, pair.Value, !types.IsInterface(m.Elem())})
		}
	}
	return entries
}

func (p pass) byColumn(entries ...entry) (found []argument) {
	for _, e := range entries {
		if name, ok := p.Constant(e.key); ok {
			found = append(found, argument{value: e.value, column: sqltext.ColumnNamed(name), byName: true, onlyText: e.onlyText})
		}
	}
	return found
}

func (p pass) inSQL(query ast.Expr, values []ast.Expr) (found []argument) {
	if query == nil || len(values) == 0 {
		return nil
	}
	sql, _ := p.Constant(p.Value(query))
	for _, parameter := range sqltext.Parameters(sql) {
		if 0 <= parameter.Index && parameter.Index < len(values) {
			found = append(found, argument{value: values[parameter.Index], column: parameter.Column})
		} else if e, ok := p.entryNamed(parameter.Name, values); ok {
			found = append(found, argument{value: e.value, column: parameter.Column, onlyText: e.onlyText})
		}
	}
	return found
}

// entryNamed finds the value of @name in sql.Named or a map.
func (p pass) entryNamed(name string, values []ast.Expr) (_ entry, ok bool) {
	for _, value := range values {
		entries := p.entries(value)
		if call, ok := p.CallOf(value); ok && call.Func.FullName() == "database/sql.Named" {
			entries = []entry{{key: call.Args[0], value: call.Args[1]}}
		}
		for _, e := range entries {
			if key, ok := p.Constant(e.key); ok && key == name {
				return e, true
			}
		}
	}
	return entry{}, false
}
