package sqltext

import (
	"slices"
	"strings"
)

// Query is one SELECT, INSERT, UPDATE or DELETE, without its subqueries.
type Query struct {
	Tables []*Table

	outputs     []output
	outer       *Query
	union       *Query // the next query whose rows are added to its own
	seesAliases bool   // as HAVING and ORDER BY do
}

// Table is a table that a query names.
type Table struct {
	Name string // without quotes, and with its schema if the SQL gives that
	SQL  string // the name as it is written

	alias    string
	subquery *Query // in place of a name
}

// Column is a column that a table may have. Only the database knows which of a
// query's tables has a name that is not qualified.
type Column struct {
	Table *Table
	Name  string
}

// output is one entry of a SELECT or RETURNING list.
type output struct {
	name    string   // in the result, or "*"
	table   string   // what is written before a *, with its dot
	columns []Column // those that it may copy; none if it is computed
}

// readTables finds the names after FROM, JOIN, UPDATE and INTO, with their aliases.
func (p *parser) readTables(q *Query, tokens []token) {
	var opener string // the keyword before the next table; "" if none is due
	var inList bool   // a comma leads to another table
	for i, t := range tokens {
		if t.kind == keyword {
			switch t.text {
			case "FROM", "JOIN", "UPDATE", "INTO":
				opener, inList = t.text, true
			case "SET", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "VALUES", "RETURNING":
				opener, inList = "", false
			case ",":
				if inList {
					opener = t.text
				}
			}
			continue
		}
		if opener == "" {
			continue
		}
		table := new(Table)
		if t.kind == parentheses {
			table.subquery = p.readSubquery(t, q.outer)
		} else {
			table.Name, table.SQL, table.subquery = t.text, p.sql[t.start:t.end], p.withs[strings.ToLower(t.text)]
		}
		alias := at(tokens, i+1)
		if alias.is("AS") {
			alias = at(tokens, i+2)
		}
		if alias.kind == name {
			table.alias = alias.text
		} else if opener == "INTO" {
			table.alias = "excluded" // the inserted row, in a conflict clause
		}
		q.Tables, opener = append(q.Tables, table), ""
	}
}

// listAfter returns the entries of the list that follows SELECT or RETURNING, without
// the words that change no entry's type.
func listAfter(word string, tokens []token) [][]token {
	start := indexOf(tokens, word)
	if start < 0 {
		return nil
	}
	list := slices.DeleteFunc(slices.Clone(tokens[start+1:]), func(t token) bool {
		return t.is("DISTINCT") || t.is("AS") || t.calls("OVER", "FILTER")
	})
	if at(list, 0).is("ON") && len(list) > 1 { // PostgreSQL's DISTINCT ON (…)
		list = list[2:]
	}
	if end := indexOf(list, "FROM", "WHERE", "UNION", "ON", "SET", "RETURNING"); end >= 0 {
		list = list[:end]
	}
	return split(list)
}

func (p *parser) readOutputs(q *Query, entries [][]token) {
	for _, entry := range entries {
		var out output
		if len(entry) <= 2 { // a value and its alias
			out.columns = p.copiedBy(q, at(entry, 0))
		}
		if last := at(entry, len(entry)-1); last.kind == name || last.text == "*" {
			out.name, out.table = Unqualified(last.text), strings.TrimSuffix(last.text, "*")
		} else if len(entry) == 1 && last.kind == parentheses { // as in DISTINCT(status)
			out.name = Unqualified(at(choices(entry), 0).text)
		}
		q.outputs = append(q.outputs, out)
	}
}

// copiedBy returns the columns that a value may be a copy of, or none if it is computed.
// Beside the copy, it may choose only NULL or 0, which are an unset ID.
func (p *parser) copiedBy(q *Query, value token) []Column {
	set := slices.DeleteFunc(choices([]token{value}), func(t token) bool { return t.is("NULL") || t.kind == literal && t.text == "0" })
	switch t := at(set, 0); {
	case len(set) == 1 && t.kind == name:
		return q.Columns(t.text)
	case len(set) == 1 && t.kind == parentheses && at(t.inside, 0).is("SELECT"):
		return p.readSubquery(t, q).onlyOutput()
	}
	return nil
}

// onlyOutput returns the columns that a query of one value may copy.
func (q *Query) onlyOutput() []Column {
	if len(q.outputs) != 1 {
		return nil
	}
	return q.outputs[0].columns
}

// addUnion gives the columns of another query the names that they have in the result.
func (q *Query) addUnion(other *Query) {
	for i := range min(len(q.outputs), len(other.outputs)) {
		if q.outputs[i].name != "*" && other.outputs[i].name != "*" {
			other.outputs[i].name = q.outputs[i].name
		}
	}
	q.union, other.union = other, q.union
}

// Source returns the columns that a column of the result may be a copy of. There
// are none if it is computed. It is not found if the SELECT list rules it out.
func (q *Query) Source(result string) (columns []Column, found bool) {
	var inUnion []Column
	if q.union != nil {
		inUnion, _ = q.union.Source(result)
	}
	for _, out := range slices.Backward(q.outputs) { // of two with one name, GORM keeps the last
		switch {
		case strings.EqualFold(out.name, result) && out.columns == nil:
			return nil, true
		case strings.EqualFold(out.name, result):
			return slices.Concat(out.columns, inUnion), true
		case out.name == "*":
			columns, found = append(q.Columns(out.table+result), columns...), true
		}
	}
	return append(columns, inUnion...), found
}

// Repeats is [Query.Source] for each time that the result may have a name, in order.
// It counts every table under a *, so it is right only if the result has the name that often.
func (q *Query) Repeats(result string) (sources [][]Column) {
	if q.union != nil {
		return nil
	}
	for _, out := range q.outputs {
		switch {
		case strings.EqualFold(out.name, result):
			sources = append(sources, out.columns)
		case out.name == "*":
			for _, table := range q.tablesCalled(Unqualified(strings.TrimSuffix(out.table, "."))) {
				if table.subquery == nil {
					sources = append(sources, []Column{{table, result}})
				} else if columns, found := table.subquery.Source(result); found {
					sources = append(sources, columns)
				}
			}
		}
	}
	return sources
}

// Columns returns the columns that a name may mean.
func (q *Query) Columns(dotted string) (columns []Column) {
	column := Unqualified(dotted)
	qualifier := strings.TrimSuffix(strings.TrimSuffix(dotted, column), ".")
	for _, table := range q.tablesCalled(Unqualified(qualifier)) {
		if table.subquery == nil {
			columns = append(columns, Column{table, column})
			continue
		}
		sources, _ := table.subquery.Source(column)
		columns = append(columns, sources...)
	}
	return columns
}

// tablesCalled returns the table of this query, or of one round it, that has an
// alias or name. For "", it returns all of this query's.
func (q *Query) tablesCalled(qualifier string) []*Table {
	if qualifier == "" {
		return q.Tables
	}
	for ; q != nil; q = q.outer {
		i := slices.IndexFunc(q.Tables, func(t *Table) bool { return strings.EqualFold(t.alias, qualifier) })
		if i < 0 {
			i = slices.IndexFunc(q.Tables, func(t *Table) bool { return strings.EqualFold(Unqualified(t.Name), qualifier) })
		}
		if i >= 0 {
			return q.Tables[i : i+1]
		}
	}
	return nil
}

// Unqualified returns the last part of a name.
func Unqualified(dotted string) string { return dotted[strings.LastIndexByte(dotted, '.')+1:] }

// split parts tokens at their commas.
func split(tokens []token) (parts [][]token) {
	for {
		comma := indexOf(tokens, ",")
		if comma < 0 {
			return append(parts, tokens)
		}
		parts, tokens = append(parts, tokens[:comma]), tokens[comma+1:]
	}
}
