package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
	"github.com/idmint/idmint/internal/sqltext"
)

// modelTable stands in SQL for the table of a statement's model, whose name the source may not show.
const modelTable = "_model"

// from returns the FROM clause that GORM would write for the statement of a call, without placeholders.
func (p pass) from(call source.Call) string {
	table, joins := modelTable+" "+p.SubjectOf(call).Table, ""
	for _, link := range p.Chain(call) {
		if link.IsGORM("Table") {
			table = cmp.Or(p.sqlOf(link.Args[0]), "_unknown")
		} else if link.Name() == "DB.Joins" && strings.Contains(p.sqlOf(link.Args[0]), " ") {
			joins += " " + p.sqlOf(link.Args[0])
		}
	}
	return " FROM " + strings.ReplaceAll(table+joins, "?", "0")
}

// sqlOf returns the text of a constant, or of a variable that holds one, and otherwise "".
func (p pass) sqlOf(e ast.Expr) string {
	text, _ := p.Constant(p.Value(e))
	return text
}

// declaredID returns the ID type that the models give the columns which a name
// in a call's SQL may mean. It returns nil if they differ.
func (p pass) declaredID(call source.Call, columns []sqltext.Column) (id *source.ID) {
	for _, c := range columns {
		models := slices.DeleteFunc(slices.Clone(p.Models()), func(m source.Model) bool { return !isTable(c, m.Table) })
		if c.Table.Name == modelTable {
			models = append(models, p.SubjectOf(call))
		}
		for _, model := range models {
			if f, ok := model.Field(c.Name); ok {
				if f.ID() == nil || id != nil && !types.Identical(id.Type, f.ID().Type) {
					return nil
				}
				id = f.ID()
			}
		}
	}
	return id
}

// isTable reports whether a column's table has this name, in any schema.
func isTable(c sqltext.Column, name string) bool {
	return strings.HasSuffix(strings.ToLower("."+c.Table.Name), strings.ToLower("."+name))
}

// argument is a value that a query compares with a column, or stores in it.
type argument struct {
	sqltext.Binding
	call  source.Call
	value ast.Expr
}

// queryFunction matches what takes SQL in database/sql, pgx, sqlx, bun, GORM and their like.
var queryFunction = regexp.MustCompile(`Query|Exec|Get|Select|Raw|Queue`)

// arguments returns the arguments of the package's queries whose column the source shows.
func (p pass) arguments() (found []argument) {
	for _, call := range p.Calls {
		query, values := call.Variadic()
		sql := p.sqlOf(query)
		if condition := call.Condition(); len(condition) > 0 {
			sql, values = "SELECT *"+p.from(call)+" WHERE "+p.sqlOf(condition[0]), condition[1:]
		} else if !queryFunction.MatchString(call.Func.Name()) {
			continue
		}
		for _, binding := range sqltext.Parse(sql).Bindings {
			for _, i := range binding.Variables {
				if 0 <= i && i < len(values) && len(binding.Columns) > 0 {
					found = append(found, argument{binding, call, values[i]})
				}
			}
		}
	}
	return found
}

var placeholder = newCheck("placeholder", `report text, or another entity's ID, as the value for an ID column in SQL that is written out

A column holds an ID's stored form, so the text 123 finds the row of the Suid 3v, and
digits from a request bypass a mask. A column is known to hold IDs from a model's field,
or from another query in the package that passes it an ID.`, checkPlaceholders)

func checkPlaceholders(p pass) {
	// The plugin checks the conditions of GORM's own statements.
	arguments := slices.DeleteFunc(p.arguments(), func(a argument) bool { return len(a.call.Condition()) > 0 })
	for _, a := range arguments {
		column := a.Columns[0].Name
		t, want := source.NotNull(p.typeOf(a.value)), cmp.Or(p.declaredID(a.call, a.Columns), p.idPassedFor(a.Columns, arguments))
		if element := source.Element(t); element != nil {
			t = source.NotNull(element)
		}
		switch given := source.IDOf(t); {
		case want == nil:
		case given != nil && p.Prefix(given) != "" && p.Prefix(want) != "" && p.Prefix(given) != p.Prefix(want):
			p.report(a.value, nil, "the column %s holds IDs with the prefix %s, and %s has the prefix %s: pass a %s",
				column, p.Prefix(want), p.text(a.value), p.Prefix(given), p.name(want.Type))
		case source.IsText(t) && source.Method(t, "Value") == nil && !p.mayBeStoredForm(a.value, want):
			p.report(a.value, nil, "%s is text, but the column %s holds the stored form of a %s, so it can mean another ID or none: pass the ID itself",
				p.text(a.value), column, p.name(want.Type))
		}
	}
}

// idPassedFor returns the type of an ID that one of the arguments gives the same column, or nil.
func (p pass) idPassedFor(columns []sqltext.Column, arguments []argument) *source.ID {
	isSame := func(a, b sqltext.Column) bool { return a.Name == b.Name && a.Table.Name == b.Table.Name }
	for _, a := range arguments {
		if id := source.IDOf(source.NotNull(p.typeOf(a.value))); id != nil && slices.EqualFunc(a.Columns, columns, isSame) {
			return id
		}
	}
	return nil
}

// mayBeStoredForm reports whether a string, or a list of them, can well be what the column holds.
func (p pass) mayBeStoredForm(e ast.Expr, column *source.ID) bool {
	text, isConstant := p.Constant(p.Value(e))
	_, notNumber := strconv.ParseInt(text, 10, 64)
	switch call, isCall := p.CallOf(p.Value(e)); {
	case isConstant:
		return notNumber == nil || uuid.Validate(text) == nil
	case isCall && call.Package() == "strconv":
		return true
	}
	return p.TextIsInteger(column) || !column.IsStoredAsInteger() && p.idShownBy(e) == nil
}
