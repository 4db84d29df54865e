package values

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/scope"
	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
)

// condition checks the comparisons that name their column. It cannot know which
// column a placeholder in SQL text belongs to.
func condition(stmt *gorm.Statement, e clause.Expression) (clause.Expression, bool) {
	each := func(parts []clause.Expression) ([]clause.Expression, bool) {
		return rewriteEach(parts, func(part clause.Expression) (clause.Expression, bool) { return condition(stmt, part) })
	}
	var changed bool
	switch c := e.(type) {
	case clause.Where:
		if c.Exprs, changed = each(c.Exprs); changed {
			e = c
		}
	case clause.AndConditions:
		if c.Exprs, changed = each(c.Exprs); changed {
			e = c
		}
	case clause.OrConditions:
		if c.Exprs, changed = each(c.Exprs); changed {
			e = c
		}
	case clause.NotConditions:
		if c.Exprs, changed = each(c.Exprs); changed {
			e = c
		}
	case scope.Group:
		if c, changed = each(c); changed {
			e = c
		}
	case clause.Eq:
		if c.Value, changed = comparedWith(stmt, c.Column).oneOrList(c.Value); changed {
			e = c
		}
	case clause.Neq:
		if c.Value, changed = comparedWith(stmt, c.Column).oneOrList(c.Value); changed {
			e = c
		}
	case clause.IN:
		if c.Values, changed = rewriteEach(c.Values, comparedWith(stmt, c.Column).one); changed {
			e = c
		}
	case clause.Expr:
		if changed = isKeyText(stmt, c.SQL); changed {
			_ = stmt.AddError(fmt.Errorf("gormplugin: the condition %q is an ID's text, which SQL reads as a number: pass the ID itself", excerpt.Of(c.SQL)))
			e = refused
		}
	}
	return e, changed
}

// refused calls a function that no database has, because GORM drops the errors of a subquery.
var refused = gorm.Expr("idmint_refused_this_condition()")

// arithmetic matches the texts of IDs that are also constant SQL, such as 1e5 and 1+2.
var arithmetic = regexp.MustCompile(`^\d[\deE]*([-+/%]\d[\deE]*)*$`)

// isKeyText reports whether a whole condition is the text of a key, and would
// match every row. A word such as true is left alone: a program may mean it.
func isKeyText(stmt *gorm.Statement, sql string) bool {
	if sql == "" || sql[0] < '0' || sql[0] > '9' || !arithmetic.MatchString(sql) {
		return false
	}
	_, id := idColumn(stmt, clause.PrimaryColumn)
	if id == nil {
		return false
	}
	_, err := gormfield.Parse(id, sql)
	return err == nil
}

// comparison is the column of a condition. Its id is nil if that holds no ID.
type comparison struct {
	stmt  *gorm.Statement
	field *schema.Field
	id    *idtype.Description
	isKey bool // no column was named, as in First(&m, id)
}

func comparedWith(stmt *gorm.Statement, column any) comparison {
	field, id := idColumn(stmt, column)
	unnamed, _ := column.(clause.Column)
	return comparison{stmt, field, id, field != nil && unnamed.Name == clause.PrimaryKey}
}

// oneOrList turns a slice into a []any. GORM writes IN for that, and not for a slice of IDs.
func (c comparison) oneOrList(value any) (_ any, changed bool) {
	slice := reflect.ValueOf(value)
	if _, isValuer := value.(driver.Valuer); c.id == nil || isValuer || slice.Kind() != reflect.Slice || slice.Type().Elem().Kind() == reflect.Uint8 {
		return c.one(value)
	}
	list := make([]any, slice.Len())
	for i := range list {
		list[i], _ = c.one(slice.Index(i).Interface())
	}
	return list, true
}

func (c comparison) one(value any) (_ any, changed bool) {
	var err error
	switch other := c.otherThanKey(value); {
	case other != nil:
		err = errOtherType(c.field.IndirectFieldType, other)
	case c.id != nil && !staysText(c.stmt, c.field, value):
		if value, changed, err = read(c.id, value); changed && err == nil && hasDigitTexts(c.id) {
			err = fmt.Errorf("pass the %s itself: as text, one that has only digits would find another row", c.id.Name)
		}
	}
	if err != nil {
		_ = c.stmt.AddError(gormfield.Error(c.field, err))
		return refused, true
	}
	return value, changed
}

// otherThanKey describes a typed, masked or enum value that stands for a key of
// another type. It is usually the row's public ID, which is in another column.
func (c comparison) otherThanKey(value any) *idtype.Description {
	if !c.isKey {
		return nil
	}
	if other := describeValue(value); other != nil && other != other.Plain && other != c.id {
		return other
	}
	return nil
}

// hasDigitTexts reports whether digits can be the text of an ID that is stored as another integer.
func hasDigitTexts(id *idtype.Description) bool {
	if id.Storage != dialect.Integer || id != id.Plain {
		return false
	}
	parsed, err := gormfield.Parse(id, "10")
	return err == nil && reflect.ValueOf(parsed).Int() != 10
}
