package values

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/excerpt"
	"github.com/idmint/idmint/internal/gormfield"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/internal/sqltext"
	"github.com/idmint/idmint/types"
)

// check turns the variables of ID columns into IDs, in place, and returns the SQL to run.
func (s *statement) check(query string, variables []any) (string, error) {
	if query != s.stmt.SQL.String() {
		return query, nil // a gorm.Valuer's own query, which has had its own check
	}
	if where, ok := s.stmt.Clauses["WHERE"].Expression.(clause.Where); ok && s.stmt.Schema != nil {
		if err := checkInline(s.stmt.Schema.PrioritizedPrimaryField, where.Exprs); err != nil {
			return query, err
		}
	}
	if len(variables) == s.outerVariables {
		return query, nil
	}
	if err := refusalIn(variables); err != nil {
		return query, err
	}
	parsed := sqltext.Parse(query)
	if !parsed.Numbered {
		variables = variables[s.outerVariables:]
		if parsed.Marks != len(variables) {
			return query, nil // the database reads this SQL in another way, or refuses it
		}
	}
	return s.checkBindings(query, parsed, variables)
}

func (s *statement) checkBindings(query string, parsed *sqltext.Statement, variables []any) (string, error) {
	var lists []int // GORM writes = and not IN before a slice of IDs, which no database takes
	for _, binding := range parsed.Bindings {
		c := s.find(parsed.Query, binding.Columns)
		if c.field == nil {
			continue
		}
		if binding.ListAt > 0 && c.origin != otherModel {
			lists = append(lists, binding.ListAt)
		}
		for _, i := range binding.Variables {
			if i < 0 || i >= len(variables) || binding.Role == sqltext.Equality && isOfField(variables[i], c.field) {
				continue
			}
			value, _, err := s.checkVariable(c, binding.Role, variables[i])
			if err != nil {
				return query, err
			}
			variables[i] = value
		}
	}
	if lists != nil {
		query = sqltext.WithIN(query, lists)
		s.stmt.SQL.Reset()
		s.stmt.SQL.WriteString(query)
	}
	return query, nil
}

func isOfField(value any, field *schema.Field) bool {
	return reflect.TypeOf(value) == field.IndirectFieldType
}

// checkVariable is [convert] for a column that the field may not describe.
func (s *statement) checkVariable(c column, role sqltext.Role, value any) (_ any, changed bool, err error) {
	if c.origin == otherModel {
		return value, false, s.checkWithoutModel(c, role, value)
	}
	converted, changed, err := convert(c.field, role, value)
	if (changed || err != nil) && c.origin == namedTable && isText(value) && gormfield.Held(c.field).Storage == dialect.Integer {
		if isInteger, err := s.holdsIntegers(c.Column); !isInteger {
			return value, false, err
		}
	}
	if changed && role == sqltext.Assignment {
		s.setNullable(c.field, converted)
	}
	return converted, changed, err
}

// checkWithoutModel only refuses, as the result of a statement must not depend on
// which models a program has used. Any model of the table can allow the value.
func (s *statement) checkWithoutModel(c column, role sqltext.Role, value any) (err error) {
	if _, id := gormfield.IDIn(value); id == nil && !isText(value) {
		return nil
	}
	for _, field := range gormfield.Declared(c.Table.Name, c.Name) {
		id := gormfield.Held(field)
		_, changed, refusal := convert(field, role, value)
		if !changed && refusal == nil || isStoredForm(id, value) {
			return nil
		}
		// The model may be for another database. Text is wrong only if the column
		// holds integers, or would store a prefixed ID in a form that does not load.
		isWrong := !isText(value) || role == sqltext.Assignment && (id.OneOf != nil || changed && id.Prefix != "")
		if isText(value) && id.Storage == dialect.Integer {
			var failure error
			if isWrong, failure = s.holdsIntegers(c.Column); failure != nil {
				return failure
			}
		}
		if isWrong {
			err = cmp.Or(refusal, gormfield.Error(field, fmt.Errorf("the statement does not name this model: pass a %v, or call Model", id.Type)))
		}
	}
	return err
}

// isStoredForm reports whether a value is text that a column holds as it is, as in a
// copy of a table. Digits are not if they may be another ID's text, or a guess at a masked one.
func isStoredForm(id *idtype.Description, value any) bool {
	if !isText(value) || id.Masked || gormfield.HasDigitTexts(id.Plain) || id.Members != nil {
		return false
	}
	scanned, err := id.Scan(sent(value))
	return err == nil && fmt.Sprint(sent(scanned)) == sent(value)
}

func isText(value any) bool {
	if _, id := gormfield.IDIn(value); id != nil {
		return false
	}
	_, ok := sent(value).(string)
	return ok
}

// sent returns what a driver is given for a value, or nil if only the driver knows.
func sent(value any) driver.Value {
	plain, _ := driver.DefaultParameterConverter.ConvertValue(value)
	return plain
}

// convert returns the value to send for a field's column.
func convert(field *schema.Field, role sqltext.Role, value any) (_ any, changed bool, err error) {
	id := gormfield.Held(field)
	switch {
	case role == sqltext.Range && !hasRange(field, value):
		return nil, false, gormfield.Error(field, errors.New("an enum is not stored in its declared order, so a range would find the wrong rows: list the members with IN"))
	case role == sqltext.Pattern && isPattern(id, value):
		return value, false, nil
	case role == sqltext.Assignment && value == field.DefaultValueInterface: // GORM inserts a default in its stored form
		return value, false, nil
	}
	converted, changed, err := gormfield.Convert(id, value)
	switch {
	case err != nil:
	case role == sqltext.Assignment:
		err = checkStored(id, converted)
		if held, _ := gormfield.IDIn(converted); held.IsValid() && held.IsZero() && gormfield.IsNullWhenUnset(field) {
			return nil, true, nil
		}
	case changed && gormfield.HasDigitTexts(id):
		err = errors.New("pass the ID itself: as text, one that has only digits could mean two rows")
	}
	if err != nil {
		return nil, false, gormfield.Error(field, asInputError(id, value, err))
	}
	return converted, changed, nil
}

// hasRange is false for an enum, unless it is a key, which pages need, or the bound
// is unset, which is first in both orders.
func hasRange(field *schema.Field, bound any) bool {
	return gormfield.Held(field).Members == nil || field == field.Schema.PrioritizedPrimaryField || sent(bound) == int64(0)
}

// isPattern reports whether a value has a wildcard, for a column that can be searched
// as text. Of the integers, only a Snowflake44 that is not masked has its digits in its text.
func isPattern(id *idtype.Description, value any) bool {
	text, _ := value.(string)
	return strings.Contains(text, "%") && (id.Storage != dialect.Integer || id.Plain == idtype.For[types.Snowflake44]() && !id.Masked)
}

// isStoredAsText reports whether an ID's parser reads its stored form as that ID.
func isStoredAsText(id *idtype.Description) bool {
	return id.Prefix == "" && (id.Storage == dialect.UUID || id.Plain == idtype.For[types.Snowflake44]())
}

// checkStored refuses to write a bare stored value that the column's type cannot load,
// or that a client must not choose. A value of an enum's own type may be a newer
// program's member, and is not checked.
func checkStored(id *idtype.Description, value any) error {
	if _, given := gormfield.IDIn(value); given != nil {
		return nil
	}
	stored, isInteger := sent(value).(int64)
	if digits, ok := sent(value).([]byte); ok && id.Storage == dialect.Integer {
		stored, _ = strconv.ParseInt(string(digits), 10, 64) // Convert has read them
		isInteger = true
	}
	switch {
	case !isInteger || stored == 0:
		return nil
	case id.Masked && reflect.Indirect(reflect.ValueOf(value)).Kind() != reflect.Struct: // a struct may embed the ID
		return errors.New("a number is no masked ID: pass the ID or its text, or use types.FromInt64")
	case id.Members != nil && !slices.ContainsFunc(id.Members, func(member idtype.Member) bool { return member.Stored == stored }):
		return errors.New("that integer is no member: pass a constant or its text")
	}
	_, err := id.Scan(stored)
	return err
}

// asInputError makes the refusal of a value a *types.Error, which programs answer with a 400.
func asInputError(id *idtype.Description, value any, err error) error {
	if errors.As(err, new(*types.Error)) {
		return err
	}
	input := excerpt.Of(fmt.Sprint(reflect.Indirect(reflect.ValueOf(value))))
	if id.Masked || id.OneOf != nil {
		input = "(hidden)"
	}
	return &types.Error{Type: id.Name, Input: input, Reason: err.Error(), Err: types.ErrSyntax}
}

// Group is a condition of another package that has conditions inside it.
type Group interface{ Conditions() []clause.Expression }

// arithmetic matches the texts of IDs that are also constant SQL, such as 1e5 and 1+2.
var arithmetic = regexp.MustCompile(`^\d[\deE]*([-+/%]\d[\deE]*)*$`)

// checkInline checks the conditions that name no column, as in First(&m, id).
func checkInline(key *schema.Field, conditions []clause.Expression) (err error) {
	for i := 0; key != nil && err == nil && i < len(conditions); i++ {
		switch c := conditions[i].(type) {
		case clause.IN:
			if column, _ := c.Column.(clause.Column); column.Name == clause.PrimaryKey {
				err = checkKeys(key, c.Values)
			}
		case clause.Expr:
			err = checkKeyText(key, c.SQL)
		case clause.AndConditions:
			err = checkInline(key, c.Exprs)
		case clause.OrConditions:
			err = checkInline(key, c.Exprs)
		case clause.NotConditions:
			err = checkInline(key, c.Exprs)
		case Group:
			err = checkInline(key, c.Conditions())
		}
	}
	return err
}

// checkKeys refuses a typed, masked or enum ID for a key of another type. It is
// usually the row's public ID, which is in another column.
func checkKeys(key *schema.Field, values []any) error {
	for _, value := range values {
		if _, id := gormfield.IDIn(value); id != nil && id != id.Plain && id != gormfield.Held(key) && key.Tag.Get(gormfield.TagKey) != gormfield.TagSkip {
			return gormfield.Error(key, fmt.Errorf("it is a %v, and was given a %v", key.IndirectFieldType, id.Type))
		}
	}
	return nil
}

// checkKeyText refuses a whole condition that is the text of a key, and would match
// every row. A word such as true is left alone: a program may mean it.
func checkKeyText(key *schema.Field, sql string) error {
	if sql == "" || sql[0] < '0' || sql[0] > '9' || ifID(key) == nil || !arithmetic.MatchString(sql) {
		return nil
	}
	if _, err := gormfield.Held(key).Parse(sql); err == nil {
		return fmt.Errorf("gormplugin: the condition %q is an ID's text, which SQL reads as a number: pass the ID itself", excerpt.Of(sql))
	}
	return nil
}
