package gormplugin

import (
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// uniqueIndex is a way to name at most one row.
type uniqueIndex struct {
	columns     []string
	expressions []string            // its other parts, such as lower(email), as the program wrote them
	where       []clause.Expression // of a partial index
	exact       bool                // its values are equal in SQL only if they are in Go
}

// operatorClass may follow an expression in PostgreSQL's target, but not in a query.
var operatorClass = regexp.MustCompile(`\s+\w+_ops\s*$`)

// namedIndex returns the index that the clause targets.
func (c conflict) namedIndex() uniqueIndex {
	index := uniqueIndex{where: c.TargetWhere.Exprs}
	if len(c.Columns) == 0 {
		index.columns = c.target
	}
	for _, column := range c.Columns {
		if column.Raw {
			index.expressions = append(index.expressions, operatorClass.ReplaceAllString(column.Name, ""))
		} else {
			index.columns = append(index.columns, column.Name)
		}
	}
	return index
}

// declaredIndexes reads the model's unique and uniqueIndex tags.
func declaredIndexes(model *schema.Schema) []uniqueIndex {
	var indexes []uniqueIndex
	for _, field := range model.Fields {
		if field.Unique && field.DBName != "" {
			indexes = append(indexes, uniqueIndex{columns: []string{field.DBName}})
		}
	}
	for _, declared := range model.ParseIndexes() {
		if declared.Class != "UNIQUE" {
			continue
		}
		var index uniqueIndex
		for _, field := range declared.Fields {
			if field.Expression != "" {
				index.expressions = append(index.expressions, field.Expression)
			} else {
				index.columns = append(index.columns, field.DBName)
			}
		}
		if declared.Where != "" {
			index.where = []clause.Expression{gorm.Expr(declared.Where)}
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// inputs returns every column that the index reads, or nil if that is not known.
func (index uniqueIndex) inputs(model *schema.Schema) []string {
	inputs := slices.Clone(index.columns)
	for _, expression := range index.expressions {
		columns := columnsIn(expression, model)
		if len(columns) == 0 {
			return nil
		}
		inputs = append(inputs, columns...)
	}
	return inputs
}

var sqlWord = regexp.MustCompile(`[\pL_][\pL\d_$]*`)

// columnsIn returns the model's columns that an expression mentions.
func columnsIn(expression string, model *schema.Schema) (columns []string) {
	words := sqlWord.FindAllString(expression, -1)
	for _, name := range model.DBNames {
		if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, name) }) {
			columns = append(columns, name)
		}
	}
	return columns
}
