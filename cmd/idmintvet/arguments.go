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
	"github.com/idmint/idmint/cmd/idmintvet/internal/sqltext"
)

// column is a column that a statement names.
type column struct {
	sqltext.Column               // a table of "" is one that the source does not show
	model          *source.Model // of GORM's statement, if the column may belong to it
}

// columnIn adds the table or the model of the statement that a call belongs to.
func (p pass) columnIn(call source.Call, named sqltext.Column) column {
	if named.Qualified || call.Package() != source.GORMPackage || call.IsGORM("Raw", "Exec") {
		return column{named, nil}
	}
	subject := p.SubjectOf(call)
	if subject.HasTable {
		// The rows may be scanned into any struct, whose fields say nothing of the table's columns.
		named.Tables, subject.Model = append(slices.Clip(named.Tables), subject.Table), nil
	}
	return column{named, subject.Model}
}

// declaredID returns the ID type that the models give a column. It returns nil if they
// differ, or if the column may belong to a table that has no model.
func (p pass) declaredID(c column) (id *source.ID) {
	models := []*source.Model{c.model}
	for _, table := range c.Tables {
		isOther := func(model *source.Model) bool { return table == "" || !strings.EqualFold(model.Table, table) }
		found := slices.DeleteFunc(slices.Clone(p.Models()), isOther)
		if models = append(models, found...); len(found) == 0 {
			return nil
		}
	}
	for _, model := range models {
		if f, ok := model.Field(c.Name); ok {
			if f.ID() == nil || id != nil && !types.Identical(id.Type, f.ID().Type) {
				return nil
			}
			id = f.ID()
		}
	}
	return id
}

// argument is a value that a query compares with a column, or stores in it.
type argument struct {
	value   ast.Expr
	column  column
	isRange bool // it is a bound, as in "a < ?"
}

// queryFunction matches what takes SQL in database/sql, pgx, sqlx, bun, GORM and their like.
var queryFunction = regexp.MustCompile(`Query|Exec|Get|Select|Raw|Queue|Joins`)

// arguments returns the arguments of the package's queries whose column the source shows.
func (p pass) arguments() (found []argument) {
	for call := range p.Calls() {
		query, values := call.Variadic()
		if condition := call.Condition(); len(condition) > 0 {
			query, values = condition[0], condition[1:]
		} else if n := len(call.Args); call.IsGORM("Update", "UpdateColumn") && n >= 2 {
			query, values = call.Args[n-2], call.Args[n-1:]
		} else if call.IsGORM("Updates", "UpdateColumns", "Create") && n == 1 {
			query = call.Args[0]
		} else if !queryFunction.MatchString(call.Func.Name()) {
			continue
		}
		found = append(found, p.argumentsOf(call, query, values)...)
	}
	return found
}

// argumentsOf reads a query that is SQL with placeholders, a column's name, or a map of such names.
func (p pass) argumentsOf(call source.Call, query ast.Expr, values []ast.Expr) (found []argument) {
	if literal, ok := query.(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				found = append(found, p.argumentsOf(call, pair.Key, []ast.Expr{pair.Value})...)
			}
		}
	}
	sql, _ := p.Constant(p.Value(query))
	if call.Package() == source.GORMPackage && !strings.ContainsAny(sql, "?@ ") {
		sql += " = ?"
	}
	for _, parameter := range sqltext.Parameters(sql) {
		if 0 <= parameter.Index && parameter.Index < len(values) {
			found = append(found, argument{values[parameter.Index], p.columnIn(call, parameter.Column), parameter.IsRange})
		}
	}
	return found
}

var placeholder = newCheck("placeholder", `report text, or another entity's ID, as the value for an ID column in a statement with no model

A column holds an ID's stored form, so the text 123 finds the row of the Suid 3v, and
digits from a request bypass a mask. A column is known to hold IDs from a model's field,
or from another query in the package that passes it an ID.`, checkPlaceholders)

func checkPlaceholders(p pass) {
	arguments := p.arguments()
	for _, a := range arguments {
		if a.column.model != nil {
			continue // the plugin checks it
		}
		t, want := source.NotNull(p.typeOf(a.value)), cmp.Or(p.declaredID(a.column), p.idPassedFor(a.column, arguments))
		if element := source.Element(t); element != nil {
			t = source.NotNull(element)
		}
		switch given := source.IDOf(t); {
		case want == nil:
		case given != nil && p.Prefix(given) != "" && p.Prefix(want) != "" && p.Prefix(given) != p.Prefix(want):
			p.report(a.value, nil, "the column %s holds IDs with the prefix %s, and %s has the prefix %s: pass a %s",
				a.column.Name, p.Prefix(want), p.text(a.value), p.Prefix(given), p.name(want.Type))
		case source.IsText(t) && source.Method(t, "Value") == nil && !p.mayBeStoredForm(a.value, want):
			p.report(a.value, nil, "%s is text, but the column %s holds the stored form of a %s, so it can mean another ID or none: pass the ID itself",
				p.text(a.value), a.column.Name, p.name(want.Type))
		}
	}
}

// idPassedFor returns the type of an ID that one of the arguments gives a column of a known table, or nil.
func (p pass) idPassedFor(c column, arguments []argument) *source.ID {
	for _, a := range arguments {
		id := source.IDOf(source.NotNull(p.typeOf(a.value)))
		if id != nil && a.column.Name == c.Name && len(c.Tables) == 1 && c.Tables[0] != "" && slices.Equal(a.column.Tables, c.Tables) {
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
