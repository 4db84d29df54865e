// Package sqltext finds which column each variable of a SQL statement is compared
// with or assigned to, and which columns its result copies. It does not validate
// the SQL, and passes over whatever it does not know.
package sqltext

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Statement is what [Parse] finds. It is shared, and must not be changed.
type Statement struct {
	*Query
	Bindings []Binding
	Pairs    [][2][]Column // the two sides of each comparison of columns

	Returning bool // it writes, and returns rows
	Numbered  bool // its placeholders are like $1
	Marks     int  // how many variables it takes
}

// Binding ties variables and literals to the column that they meet.
type Binding struct {
	Columns   []Column // those that the name may mean
	Role      Role
	Variables []int    // indexes, from 0
	Quoted    []string // the literals in single quotes, without those
	ListAt    int      // if = or <> compares the column with a list, that operator's place in the SQL
}

// Role is what a statement does with a column and a variable.
type Role int

// The roles.
const (
	Equality Role = iota + 1
	Range
	Pattern
	Assignment
	InArray // as in PostgreSQL's = ANY(?)
)

var comparisons = map[string]Role{
	"=": Equality, "==": Equality, "<>": Equality, "!=": Equality, "<=>": Equality, "IS": Equality, "IN": Equality,
	"<": Range, "<=": Range, ">": Range, ">=": Range, "BETWEEN": Range,
	"LIKE": Pattern, "ILIKE": Pattern,
}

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
	found *Statement
	withs map[string]*Query // the subqueries that WITH names
	read  map[int]*Query    // each subquery, by its place in the SQL
}

func parse(sql string) *Statement {
	p := parser{lexer: lexer{sql: sql}, withs: make(map[string]*Query), read: make(map[int]*Query)}
	tokens := p.tokens("")
	if p.misread {
		p.lexer = lexer{sql: sql, isMySQL: true}
		tokens = p.tokens("")
	}
	p.found = &Statement{Numbered: p.numbered > 0, Marks: cmp.Or(p.numbered, p.marks)}
	p.found.Query = p.readQueries(tokens, nil)
	return p.found
}

// WithIN replaces the = or <> at each place by IN or NOT IN.
func WithIN(sql string, places []int) string {
	for _, place := range slices.Backward(slices.Sorted(slices.Values(places))) {
		if rest, ok := strings.CutPrefix(sql[place:], "<>"); ok {
			sql = sql[:place] + " NOT IN" + rest
		} else {
			sql = sql[:place] + " IN" + sql[place+1:]
		}
	}
	return sql
}

// readQueries reads one query, or several that UNION or INSERT joins. It returns the
// first that has a table.
func (p *parser) readQueries(tokens []token, outer *Query) *Query {
	first, isExcepted := &Query{outer: outer}, false
	written := first   // the latest query that is no SELECT
	var filled []token // its columns, if it is an INSERT that has yet to get its rows
	for len(tokens) > 0 {
		end := 1
		for end < len(tokens) && !startsQuery(tokens[end]) {
			end++
		}
		q, part := &Query{outer: outer}, tokens[:end]
		p.readTables(q, part)
		selected, returned := listAfter("SELECT", part), listAfter("RETURNING", part)
		p.readOutputs(q, selected)
		if selected == nil {
			written, filled = q, nil
		}
		if part[0].is("INTO") && indexOf(part, "VALUES") < 0 {
			filled = elementsOf(at(part, 1))
		}
		for i := 0; len(selected) == len(filled) && i < len(filled); i++ {
			p.bind(written, filled[i:i+1], []token{operandAt(selected[i], 0)}, Assignment)
		}
		conflict := indexOf(part, "SET")
		if conflict < 0 || selected == nil {
			conflict = end
		}
		p.readBindings(q, part[:conflict])
		p.readBindings(written, part[conflict:]) // after INSERT … SELECT, it updates the INSERT's table
		if len(first.Tables) == 0 {
			first = q
		} else if first.outputs != nil && !isExcepted {
			first.addUnion(q)
		}
		p.readOutputs(written, returned)
		p.found.Returning = p.found.Returning || returned != nil
		isExcepted = indexOf(part, "EXCEPT") >= 0
		tokens = tokens[end:]
	}
	return first
}

// readSubquery reads what is in parentheses, once.
func (p *parser) readSubquery(t token, outer *Query) *Query {
	if p.read[t.start] == nil {
		p.read[t.start] = p.readQueries(t.inside, outer)
	}
	return p.read[t.start]
}

func startsQuery(t token) bool {
	return t.is("SELECT") || t.is("INTO") || t.is("UPDATE") || t.is("DELETE")
}

func (p *parser) readBindings(q *Query, tokens []token) {
	inSet := false
	for i, t := range tokens {
		switch {
		case t.kind == keyword && (t.text == "SET" || t.text == "WHERE" || t.text == "FROM"):
			inSet = t.text == "SET"
		case t.is("HAVING"), t.is("ORDER"):
			q = &Query{Tables: q.Tables, outputs: q.outputs, outer: q.outer, seesAliases: true}
		case t.is("VALUES") && at(tokens, i-1).kind == call: // a table and its columns
			p.bind(q, []token{{kind: parentheses, inside: tokens[i-1].inside}}, rowsOf(tokens[i+1:]), Assignment)
		case t.kind == branches && at(t.inside, 1).is("WHEN"):
			p.bind(q, t.inside[:1], operandsAfter(t.inside, "WHEN"), Equality)
			p.readBindings(q, t.inside)
		case t.kind == keyword, t.kind == operator:
			p.readComparison(q, tokens, i, inSet)
		case slices.ContainsFunc(t.inside, startsQuery), p.read[t.start] != nil:
			subquery := p.readSubquery(t, q)
			if named := at(tokens, i-2); at(tokens, i-1).is("AS") && named.kind == name {
				p.withs[strings.ToLower(named.text)] = subquery
			} else if at(tokens, i-1).is("AS") && named.kind == call { // it renames the columns
				p.withs[strings.ToLower(named.text)] = new(Query)
			} else if comparisons[at(tokens, i-1).text] == Equality && named.kind == name {
				p.found.Pairs = append(p.found.Pairs, [2][]Column{q.Columns(named.text), subquery.onlyOutput()})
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
	left, right := []token{at(tokens, i-1)}, []token{operandAt(tokens, i+1)}
	if sign.text == "BETWEEN" {
		right = append(right, operandAt(tokens, i+3))
	} else if right[0].calls("ANY", "SOME", "ALL") {
		right, role = elementsOf(right[0]), InArray
	}
	if role == Equality && left[0].kind == name && right[0].kind == name {
		p.found.Pairs = append(p.found.Pairs, [2][]Column{q.Columns(left[0].text), q.Columns(right[0].text)})
	}
	list, known := at(right, 0), len(p.found.Bindings)
	isList := list.kind == parentheses && left[0].kind == name && len(elementsOf(list)) > 1 &&
		role == Equality && (sign.text == "=" || sign.text == "<>")
	if isList || list.kind == parentheses && sign.text == "IN" {
		right = elementsOf(list)
	}
	p.bind(q, left, right, role)
	if isList && len(p.found.Bindings) > known {
		p.found.Bindings[known].ListAt = sign.start
	}
}

// bind pairs each column on one side with the variables on the other.
func (p *parser) bind(q *Query, left, right []token, role Role) {
	left, right = choices(left), choices(right)
	if row := at(left, 0); row.kind == parentheses {
		p.bindRows(q, elementsOf(row), right, role)
		return
	}
	p.bindNames(q, left, right, role)
	if role != Assignment {
		p.bindNames(q, right, left, role)
	}
}

// bindRows pairs each part of one row with that part of the others.
func (p *parser) bindRows(q *Query, parts, rows []token, role Role) {
	others := make([][]token, len(parts))
	for _, row := range rows {
		if values := elementsOf(row); row.kind == parentheses && len(values) == len(parts) {
			for i, value := range values {
				others[i] = append(others[i], value)
			}
		}
	}
	for i := range parts {
		p.bind(q, parts[i:i+1], others[i], role)
	}
}

// bindNames leaves alone a choice among several columns, as a value need fit only one.
func (p *parser) bindNames(q *Query, names, values []token, role Role) {
	binding := Binding{Role: role}
	for _, value := range values {
		if value.kind == placeholder && (p.numbered == 0) == (value.text == "?") {
			binding.Variables = append(binding.Variables, value.variable)
		} else if value.kind == quotation {
			binding.Quoted = append(binding.Quoted, value.text[1:len(value.text)-1])
		}
	}
	if binding.Variables == nil && binding.Quoted == nil {
		return
	}
	if names = slices.DeleteFunc(slices.Clone(names), func(t token) bool { return t.kind != name }); len(names) == 1 {
		columns, isOutput := q.Source(names[0].text)
		if !q.seesAliases || !isOutput || strings.Contains(names[0].text, ".") {
			columns = q.Columns(names[0].text)
		}
		if role == Assignment && len(columns) > 1 {
			columns = columns[:1] // the other tables of UPDATE … FROM may have the name too
		}
		binding.Columns = columns
		p.found.Bindings = append(p.found.Bindings, binding)
	}
}

// choices replaces each operand that only chooses among others by those.
func choices(operands []token) (all []token) {
	for _, t := range operands {
		switch {
		case t.kind == parentheses && len(t.inside) == 1, t.calls("COALESCE", "IFNULL", "NULLIF", "MIN", "MAX", "LEAST", "GREATEST"):
			all = append(all, choices(elementsOf(t))...)
		case t.calls("LAG", "LEAD", "FIRST_VALUE", "LAST_VALUE", "NTH_VALUE", "ANY_VALUE"):
			all = append(all, choices([]token{operandAt(t.inside, 0)})...)
		case t.kind == branches:
			all = append(all, choices(operandsAfter(t.inside, "THEN", "ELSE"))...)
		default:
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

// rowsOf returns the rows of a VALUES list.
func rowsOf(tokens []token) (rows []token) {
	for i := 0; at(tokens, i).kind == parentheses && (i == 0 || tokens[i-1].is(",")); i += 2 {
		rows = append(rows, tokens[i])
	}
	return rows
}

func operandsAfter(tokens []token, words ...string) (operands []token) {
	for i, t := range tokens {
		if slices.ContainsFunc(words, t.is) {
			operands = append(operands, operandAt(tokens, i+1))
		}
	}
	return operands
}

// operandAt returns tokens[i], or a literal if that only starts an expression.
func operandAt(tokens []token, i int) token {
	if next := at(tokens, i+1); next.kind == operator || next.kind == keyword && comparisons[next.text] != 0 {
		return token{}
	}
	return at(tokens, i)
}
