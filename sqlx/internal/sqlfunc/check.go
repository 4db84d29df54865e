package sqlfunc

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/idmint/idmint/internal/dialect"
)

// checkChange drops the constraint called name if it exists, and adds it again if
// there is a condition.
type checkChange struct {
	name      string
	exists    bool
	condition string
}

func (c checkChange) constraint() string {
	return "CONSTRAINT " + c.name + " CHECK (" + c.condition + ")"
}

// alterTable returns one statement, so that the column is never without its check.
func (c checkChange) alterTable(column Column) string {
	var actions []string
	if c.exists {
		actions = append(actions, "DROP CONSTRAINT "+c.name)
	}
	if c.condition != "" {
		actions = append(actions, "ADD "+c.constraint())
	}
	return "ALTER TABLE " + column.quotedTable + " " + strings.Join(actions, ", ")
}

// WidenCheck makes the column's check admit the values, and all that it admits already.
func WidenCheck(b Backend, c Column, values []string) Plan {
	return func(ctx context.Context, q dialect.Querier) ([]string, error) {
		constraints, err := b.constraints(ctx, q, c)
		name, admitted := findCheck(constraints, c)
		missing := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(admitted, value) })
		if err != nil || len(missing) == 0 {
			return nil, err
		}
		condition := c.quotedName + " IN (" + strings.Join(append(admitted, missing...), ", ") + ")"
		return b.alterCheck(c, checkChange{name, admitted != nil, condition})(ctx, q)
	}
}

// RemoveCheck drops the column's check, if it has one.
func RemoveCheck(b Backend, c Column) Plan {
	return func(ctx context.Context, q dialect.Querier) ([]string, error) {
		constraints, err := b.constraints(ctx, q, c)
		name, admitted := findCheck(constraints, c)
		if err != nil || admitted == nil {
			return nil, err
		}
		return b.alterCheck(c, checkChange{name: name, exists: true})(ctx, q)
	}
}

const (
	checkPrefix = "idmint_enum_"
	identifier  = "`(?:[^`]|``)+`" + `|"(?:[^"]|"")+"|[\pL\pN_$]+`
)

// Each database prints the list in its own way: "IN (1, 2)", "in (1,2)", "= 1" or
// "= ANY (ARRAY[(1)::bigint, '2'::bigint])".
var (
	printedCheck = regexp.MustCompile("CONSTRAINT [`\"]?(" + checkPrefix + "\\w+)[`\"]? CHECK \\(+(" + identifier + `) ` +
		`((?:[0-9 ,=:'()\[\]]|IN|in|ANY|ARRAY|bigint)+)`)
	integer  = regexp.MustCompile(`[0-9]+`)
	notPlain = regexp.MustCompile(`\W`)
)

// findCheck goes by the column in the condition, since a constraint keeps its name
// when its table or column is renamed. If there is none, it returns a name for one.
func findCheck(constraints string, c Column) (name string, admitted []string) {
	for _, match := range printedCheck.FindAllStringSubmatch(constraints, -1) {
		column := match[2]
		if mark := column[:1]; mark == "`" || mark == `"` {
			column = strings.ReplaceAll(column[1:len(column)-1], mark+mark, mark)
		}
		if strings.EqualFold(column, c.name) {
			return match[1], integer.FindAllString(match[3], -1)
		}
	}
	// A violation's message may give only this name.
	readable := notPlain.ReplaceAllString(strings.ToLower(c.name), "")
	return objectName(fmt.Sprintf("%s%.32s_", checkPrefix, readable), c.table, c.name), nil
}
