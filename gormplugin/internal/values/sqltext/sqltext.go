// Package sqltext finds which column each variable of a SQL statement is compared
// with or assigned to, and which columns its result copies. It does not validate
// the SQL, and passes over whatever it does not know.
package sqltext

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Statement is what [Parse] finds. It is shared, and must not be changed.
type Statement struct {
	*Query
	Bindings []Binding

	// SQL has IN where the text compares one column with a list by = or <>. GORM
	// writes that for a slice of a named type, and no database takes it.
	SQL string

	Numbered bool // its placeholders are like $1
	Marks    int  // otherwise, how many it has
}

// Binding ties variables to the column that they meet.
type Binding struct {
	Columns   []Column // those that the name may mean
	Role      Role
	Variables []int // indexes, from 0
}

// Role is what a statement does with a column and a variable.
type Role int

// The roles.
const (
	Equality Role = iota + 1
	Range
	Pattern
	Assignment
)

var comparisons = map[string]Role{
	"=": Equality, "==": Equality, "<>": Equality, "!=": Equality, "<=>": Equality, "IS": Equality, "IN": Equality,
	"<": Range, "<=": Range, ">": Range, ">=": Range, "BETWEEN": Range,
	"LIKE": Pattern, "ILIKE": Pattern,
}

var listOperators = map[string]string{"=": "IN", "<>": "NOT IN"}

// choosers are the functions whose result is one of their arguments.
var choosers = []string{"COALESCE", "IFNULL", "NULLIF", "MIN", "MAX", "LEAST", "GREATEST"}

// A program may put values into its SQL, so the cache needs bounds.
const maxCached, maxCachedLen = 2000, 2000

var (
	cache  sync.Map // from SQL to *Statement
	cached atomic.Int32
)

// Parse reads the SQL of PostgreSQL, MySQL or SQLite.
func Parse(sql string) *Statement {
	if known, ok := cache.Load(sql); ok {
		return known.(*Statement)
	}
	parsed := parse(sql)
	if len(sql) <= maxCachedLen {
		if cached.Add(1)%maxCached == 0 {
			cache.Clear()
		}
		cache.Store(sql, parsed)
	}
	return parsed
}

type parser struct {
	lexer
	bindings []Binding
	withs    map[string]*Query // the subqueries that WITH names
	lists    []token           // the operators that are among listOperators, and precede a list
}

func parse(sql string) *Statement {
	p := parser{lexer: lexer{sql: sql}, withs: make(map[string]*Query)}
	tokens := p.tokens()
	if p.misread {
		p.lexer = lexer{sql: sql, escapes: true}
		tokens = p.tokens()
	}
	query := p.readQueries(tokens, nil)
	slices.SortFunc(p.lists, func(a, b token) int { return b.start - a.start })
	for _, t := range p.lists {
		sql = sql[:t.start] + " " + listOperators[t.text] + sql[t.end:]
	}
	return &Statement{query, p.bindings, sql, p.numbered, p.marks}
}

// readQueries reads one query, or several that UNION or INSERT joins. It returns the
// first that has a table.
func (p *parser) readQueries(tokens []token, outer *Query) *Query {
	first := &Query{outer: outer}
	for len(tokens) > 0 {
		end := 1
		for end < len(tokens) && !startsQuery(tokens[end]) {
			end++
		}
		q := &Query{outer: outer}
		p.readTables(q, tokens[:end])
		q.readOutputs(tokens[:end])
		p.readBindings(q, tokens[:end])
		if len(first.Tables) == 0 {
			first = q
		}
		tokens = tokens[end:]
	}
	return first
}

func startsQuery(t token) bool { return t.is("SELECT") || t.is("UPDATE") || t.is("DELETE") }

func (p *parser) readBindings(q *Query, tokens []token) {
	inSet := false
	for i, t := range tokens {
		switch {
		case t.kind == keyword && (t.text == "SET" || t.text == "WHERE" || t.text == "FROM"):
			inSet = t.text == "SET"
		case t.is("HAVING"), t.is("ORDER"):
			q = &Query{Tables: q.Tables, outputs: q.outputs, outer: q.outer, seesAliases: true}
		case t.kind == keyword, t.kind == operator:
			p.readComparison(q, tokens, i, inSet)
		case slices.ContainsFunc(t.inside, startsQuery):
			subquery := p.readQueries(t.inside, q)
			if named := at(tokens, i-2); at(tokens, i-1).is("AS") && named.kind == name {
				p.withs[strings.ToLower(named.text)] = subquery
			} else if at(tokens, i-1).is("AS") && named.kind == call { // it renames the columns
				p.withs[strings.ToLower(named.text)] = new(Query)
			}
		default:
			p.readBindings(q, t.inside)
		}
	}
}

// readComparison binds the operands of tokens[i], if it compares or assigns.
func (p *parser) readComparison(q *Query, tokens []token, i int, inSet bool) {
	sign, before := tokens[i], at(tokens, i-2)
	role := comparisons[sign.text]
	if role == 0 || before.kind == operator { // the left operand is only a part of an expression
		return
	}
	if inSet && (before.is("SET") || before.is(",")) {
		role = Assignment
	}
	left, right := []token{at(tokens, i-1)}, operandAt(tokens, i+1)
	if sign.text == "BETWEEN" {
		right = append(right, operandAt(tokens, i+3)...)
	}
	if list := at(right, 0); list.kind == parentheses {
		elements := elementsOf(list)
		isList := left[0].kind == name && len(elements) > 1 && elements[0].kind == placeholder
		if isList && role == Equality && listOperators[sign.text] != "" {
			p.lists = append(p.lists, sign)
		} else if sign.text != "IN" {
			elements = right
		}
		right = elements
	}
	p.bind(q, left, right, role)
}

// bind pairs each column on one side with the variables on the other.
func (p *parser) bind(q *Query, left, right []token, role Role) {
	left, right = choices(left), choices(right)
	if row := at(left, 0); row.kind == parentheses {
		parts := elementsOf(row)
		for _, other := range right {
			if values := elementsOf(other); other.kind == parentheses && len(values) == len(parts) {
				for i := range parts {
					p.bind(q, parts[i:i+1], values[i:i+1], role)
				}
			}
		}
		return
	}
	p.bindNames(q, left, right, role)
	if role != Assignment {
		p.bindNames(q, right, left, role)
	}
}

// bindNames leaves alone a choice among several columns, as a value need fit only one.
func (p *parser) bindNames(q *Query, names, values []token, role Role) {
	var variables []int
	for _, value := range values {
		if value.kind == placeholder && p.numbered == (value.text != "?") {
			variables = append(variables, value.variable)
		}
	}
	if len(variables) == 0 {
		return
	}
	if names = slices.DeleteFunc(slices.Clone(names), func(t token) bool { return t.kind != name }); len(names) == 1 {
		columns, isOutput := q.Source(names[0].text)
		if !q.seesAliases || !isOutput || strings.Contains(names[0].text, ".") {
			columns = q.columns(names[0].text)
		}
		p.bindings = append(p.bindings, Binding{columns, role, variables})
	}
}

// choices replaces each operand that only chooses among others by those.
func choices(operands []token) (all []token) {
	for _, t := range operands {
		if t.kind == parentheses && len(t.inside) == 1 || t.kind == call && slices.Contains(choosers, strings.ToUpper(t.text)) {
			all = append(all, choices(elementsOf(t))...)
		} else {
			all = append(all, t)
		}
	}
	return all
}

// elementsOf has a literal in place of each element that is an expression, and
// nothing for a subquery.
func elementsOf(list token) (elements []token) {
	if slices.ContainsFunc(list.inside, startsQuery) {
		return nil
	}
	for _, part := range split(list.inside) {
		if len(part) != 1 {
			part = nil
		}
		elements = append(elements, at(part, 0))
	}
	return elements
}

// operandAt returns tokens[i], unless that only starts an expression.
func operandAt(tokens []token, i int) []token {
	if at(tokens, i+1).kind == operator {
		return nil
	}
	return []token{at(tokens, i)}
}
