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
	printed   string // what constraints returned
}

func (c checkChange) constraint() string {
	return "CONSTRAINT " + c.name + " CHECK (" + c.condition + ")"
}

// altersTables changes a check in one statement, so that the column is never without it.
type altersTables struct{}

func (altersTables) alterCheck(_ context.Context, _ dialect.Querier, c Column, change checkChange) ([]string, error) {
	var actions []string
	if change.exists {
		actions = append(actions, "DROP CONSTRAINT "+change.name)
	}
	if change.condition != "" {
		actions = append(actions, "ADD "+change.constraint())
	}
	return []string{"ALTER TABLE " + c.quotedTable + " " + strings.Join(actions, ", ")}, nil
}

// ChangeCheck plans a check that admits the values and all that it admits already. With no values, it plans to drop the check.
func ChangeCheck(ctx context.Context, q dialect.Querier, b Backend, c Column, values []string) ([]string, error) {
	constraints, err := b.constraints(ctx, q, c)
	name, admitted := findCheck(constraints, c)
	change := checkChange{name: name, exists: admitted != nil, printed: constraints}
	missing := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(admitted, value) })
	if len(missing) > 0 {
		change.condition = c.quotedName + " IN (" + strings.Join(append(admitted, missing...), ", ") + ")"
	}
	if isDropped := values == nil && change.exists; err != nil || len(missing) == 0 && !isDropped {
		return nil, err
	}
	return b.alterCheck(ctx, q, c, change)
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
