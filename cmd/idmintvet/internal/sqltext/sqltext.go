// Package sqltext finds the column that each placeholder of a statement or a
// condition is compared with or stored in. It is no parser: it knows the usual
// forms, and says nothing of the others.
package sqltext

import (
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
	Index  int    // among the arguments, or -1 if it has a name
	Name   string // after the @
	Column Column
}

const (
	name        = "[\\w.\"`]+"
	placeholder = `(?:\?|\$\d+|@\w+)`
	list        = placeholder + `(?:\s*,\s*` + placeholder + `)*`
)

var (
	literalOrComment = regexp.MustCompile(`(?s)'[^']*'|--[^\n]*|/\*.*?\*/`)
	placeholders     = regexp.MustCompile(placeholder)
	tableKeyword     = regexp.MustCompile(`(?i)(?:\b(?:FROM|JOIN|INTO)|(?:^|[();])\s*UPDATE)\s+`)
	tableAndAlias    = regexp.MustCompile(`(?i)^(` + name + `)(?:\s+(?:AS\s+)?(` + name + `))?`)
	insert           = regexp.MustCompile(`(?i)\bINTO\s+` + name + `\s*\(([^()]*)\)\s*VALUES\s*`)

	// The column comes after no operator, since "id::text" and "a || b" are no columns.
	comparison = regexp.MustCompile(`(?i)(?:^\s*|[(,]\s*|\b(?:WHERE|AND|OR|NOT|ON|SET|HAVING|WHEN|UPDATE)\s+)(` + name + `)(` +
		`\s*(?:=|<>|!=|<=?|>=?)\s*(?:ANY\s*\(\s*)?` + placeholder + `|` +
		`\s+(?:NOT\s+)?IN\s*(?:\(\s*` + list + `|` + placeholder + `)|` +
		`\s+(?:NOT\s+)?BETWEEN\s+` + placeholder + `\s+AND\s+` + placeholder + `)`)
)

// Parameters returns the placeholders whose column it can tell.
func Parameters(sql string) (found []Parameter) {
	sql = literalOrComment.ReplaceAllStringFunc(sql, func(text string) string {
		if text[0] == '\'' {
			return "''"
		}
		return " "
	})
	tables := tablesIn(sql)
	add := func(column string, start, end int) {
		for _, at := range placeholders.FindAllStringIndex(sql[start:end], -1) {
			p := Parameter{Index: -1, Column: tables.column(column)}
			switch text := sql[start+at[0] : start+at[1]]; text[0] {
			case '?':
				p.Index = strings.Count(sql[:start+at[0]], "?")
			case '$':
				number, _ := strconv.Atoi(text[1:])
				p.Index = number - 1
			default:
				p.Name = text[1:]
			}
			found = append(found, p)
		}
	}

	if at := insert.FindStringSubmatchIndex(sql); at != nil {
		columns := strings.Split(sql[at[2]:at[3]], ",")
		for _, v := range values(sql, at[1]) {
			if text := strings.TrimSpace(sql[v.start:v.end]); v.position < len(columns) && placeholders.FindString(text) == text {
				add(columns[v.position], v.start, v.end)
			}
		}
	}
	for _, at := range comparison.FindAllStringSubmatchIndex(sql, -1) {
		add(sql[at[2]:at[3]], at[4], at[5])
	}
	return found
}

// ColumnNamed returns the column that "name" or "table.name" stands for.
func ColumnNamed(text string) Column { return tables(nil).column(text) }

// value is where one value of a row stands in the text.
type value struct{ position, start, end int }

// values splits the rows "(a, b), (c, d)" that start at sql[from].
func values(sql string, from int) (found []value) {
	var depth, position, start int
	for i := from; i < len(sql); i++ {
		switch c := sql[i]; {
		case c == '(':
			if depth++; depth == 1 {
				position, start = 0, i+1
			}
		case depth == 0 && !strings.ContainsRune(", \t\r\n", rune(c)):
			return found
		case depth == 1 && (c == ',' || c == ')'):
			found = append(found, value{position, start, i})
			position, start = position+1, i+1
		}
		if sql[i] == ')' {
			depth--
		}
	}
	return found
}

type table struct{ name, alias string }

type tables []table

func tablesIn(sql string) (found tables) {
	for _, at := range tableKeyword.FindAllStringIndex(sql, -1) {
		if match := tableAndAlias.FindStringSubmatch(sql[at[1]:]); match != nil {
			_, unqualified := splitName(match[1])
			_, alias := splitName(match[2])
			found = append(found, table{unqualified, alias})
		}
	}
	return found
}

func (ts tables) column(text string) Column {
	qualifier, name := splitName(text)
	if qualifier != "" {
		if i := slices.IndexFunc(ts, func(t table) bool { return t.alias == qualifier }); i >= 0 {
			qualifier = ts[i].name
		}
		return Column{name, []string{qualifier}, true}
	}
	column := Column{Name: name}
	for _, t := range ts {
		if !slices.Contains(column.Tables, t.name) {
			column.Tables = append(column.Tables, t.name)
		}
	}
	return column
}

var unquote = strings.NewReplacer(`"`, "", "`", "")

// splitName returns the last two parts of "a.b.c".
func splitName(text string) (qualifier, name string) {
	parts := strings.Split("."+strings.ToLower(unquote.Replace(strings.TrimSpace(text))), ".")
	return parts[len(parts)-2], parts[len(parts)-1]
}
