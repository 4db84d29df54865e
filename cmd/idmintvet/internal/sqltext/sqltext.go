// Package sqltext finds the columns that a statement or a part of one selects, sorts
// by, or compares with a placeholder. It is no parser: it knows the usual forms,
// and says nothing of the others.
package sqltext

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Column is a column as SQL names it, in lower case and without quotes.
type Column struct {
	Name      string
	Tables    []string // those that it may belong to; none if the text names no table
	Qualified bool     // it belongs to no other table
}

// Parameter is a placeholder that stands for a column's value.
type Parameter struct {
	Index   int // among the arguments
	Column  Column
	IsRange bool // the comparison is <, >, or the like
}

const (
	name        = "[\\w.\"`]+"
	placeholder = `(?:\?|\$\d+)`
	list        = placeholder + `(?:\s*,\s*` + placeholder + `)*`
)

var (
	literalOrComment = regexp.MustCompile(`(?s)'[^']*'|--[^\n]*|/\*.*?\*/`)
	placeholders     = regexp.MustCompile(placeholder)
	tableKeyword     = regexp.MustCompile(`(?i)(?:\b(?:FROM|JOIN|INTO)|(?:^|[();])\s*UPDATE)\s+`)
	tableAndAlias    = regexp.MustCompile(`(?i)^(` + name + `)(?:\s+(?:AS\s+)?(` + name + `))?`)
	row              = regexp.MustCompile(`^[\s,]*\(`)
	selectList       = regexp.MustCompile(`(?i)^\s*(?:SELECT\s+)?(?:DISTINCT\s+)?`)
	selected         = regexp.MustCompile(`(?i)^(` + name + `\*?|\*)(?:\s+(?:AS\s+)?(` + name + `))??(?:\s+FROM\s|$)`)
	orderBy          = regexp.MustCompile(`(?i)\bORDER\s+BY\s`)
	sorted           = regexp.MustCompile(`(?i)^(` + name + `)(?:\s+(?:ASC|DESC|NULLS|LIMIT)\b|;|$)`)
	rangeOperator    = regexp.MustCompile(`(?i)^\s*(?:<[^>]|>|(?:NOT\s+)?BETWEEN)`)
	insert           = regexp.MustCompile(`(?i)\bINTO\s+` + name + `\s*\(([^()]*)\)\s*VALUES\s*`)

	// The column comes after no operator, since "id::text" and "a || b" are no columns.
	comparison = regexp.MustCompile(`(?i)(?:^\s*|[(,]\s*|\b(?:WHERE|AND|OR|NOT|ON|SET|HAVING|WHEN|UPDATE)\s+)(` + name + `)(` +
		`\s*(?:=|<>|!=|<=?|>=?)\s*(?:ANY\s*\(\s*)?` + placeholder + `|` +
		`\s+(?:NOT\s+)?IN\s*(?:\(\s*` + list + `|` + placeholder + `)|` +
		`\s+(?:NOT\s+)?BETWEEN\s+` + placeholder + `\s+AND\s+` + placeholder + `)`)
)

// Parameters returns the placeholders whose column it can tell.
func Parameters(sql string) (found []Parameter) {
	sql = withoutLiterals(sql)
	tables := tablesIn(sql)
	add := func(column string, start, end int) {
		for _, at := range placeholders.FindAllStringIndex(sql[start:end], -1) {
			index := strings.Count(sql[:start+at[0]], "?")
			if number, err := strconv.Atoi(sql[start+at[0]+1 : start+at[1]]); err == nil {
				index = number - 1
			}
			found = append(found, Parameter{index, tables.column(column), rangeOperator.MatchString(sql[start:end])})
		}
	}

	if at := insert.FindStringSubmatchIndex(sql); at != nil {
		columns := strings.Split(sql[at[2]:at[3]], ",")
		for end := at[1]; end < len(sql) && row.MatchString(sql[end:]); end++ {
			for i, value := range items(sql, end+len(row.FindString(sql[end:]))) {
				if end = value.end; i < len(columns) && placeholders.FindString(value.text) == value.text {
					add(columns[i], value.start, value.end)
				}
			}
		}
	}
	for _, at := range comparison.FindAllStringSubmatchIndex(sql, -1) {
		add(sql[at[2]:at[3]], at[4], at[5])
	}
	return found
}

// Result is one item of a select list.
type Result struct {
	Column Column // named "" for an expression, and "*" for every column
	Alias  string // its name in the rows
}

// Results returns what a SELECT statement, or a select list alone, gives.
func Results(sql string) (found []Result) {
	sql = withoutLiterals(sql)
	for _, item := range items(sql, len(selectList.FindString(sql))) {
		var result Result
		if match := selected.FindStringSubmatch(item.text); match != nil {
			_, alias := splitName(cmp.Or(match[2], match[1]))
			result = Result{tablesIn(sql).column(match[1]), alias}
		}
		if found = append(found, result); tableKeyword.MatchString(item.text) {
			break
		}
	}
	return found
}

// SortColumns returns the bare columns of each ORDER BY.
func SortColumns(sql string) (found []Column) {
	sql = withoutLiterals(sql)
	for _, at := range orderBy.FindAllStringIndex(sql, -1) {
		for _, item := range items(sql, at[1]) {
			if match := sorted.FindStringSubmatch(item.text); match != nil {
				found = append(found, tablesIn(sql).column(match[1]))
			}
		}
	}
	return found
}

func withoutLiterals(sql string) string { return literalOrComment.ReplaceAllString(sql, " ") }

type item struct {
	text       string // without the spaces round it
	start, end int
}

// items splits a list at its commas, from sql[start] to the bracket that closes it or the end.
func items(sql string, start int) (found []item) {
	for i, depth := start, 0; ; i++ {
		switch {
		case i == len(sql) || sql[i] == ')' && depth == 0:
			return append(found, item{strings.TrimSpace(sql[start:i]), start, i})
		case sql[i] == ',' && depth == 0:
			found, start = append(found, item{strings.TrimSpace(sql[start:i]), start, i}), i+1
		case sql[i] == '(':
			depth++
		case sql[i] == ')':
			depth--
		}
	}
}

// tables maps the names and aliases in a statement to their tables.
type tables map[string]string

func tablesIn(sql string) tables {
	found := tables{}
	for _, at := range tableKeyword.FindAllStringIndex(sql, -1) {
		if match := tableAndAlias.FindStringSubmatch(sql[at[1]:]); match != nil {
			_, table := splitName(match[1])
			_, alias := splitName(match[2])
			found[table], found[alias] = table, table
		}
	}
	return found
}

func (ts tables) column(text string) Column {
	qualifier, name := splitName(text)
	if qualifier != "" {
		return Column{name, []string{cmp.Or(ts[qualifier], qualifier)}, true}
	}
	return Column{Name: name, Tables: slices.Compact(slices.Sorted(maps.Values(ts)))}
}

var unquote = strings.NewReplacer(`"`, "", "`", "")

// splitName returns the last two parts of "a.b.c".
func splitName(text string) (qualifier, name string) {
	parts := strings.Split("."+strings.ToLower(unquote.Replace(strings.TrimSpace(text))), ".")
	return parts[len(parts)-2], parts[len(parts)-1]
}
