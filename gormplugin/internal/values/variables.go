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
	parsed := sqltext.Parse(query)
	if err := cmp.Or(refusalIn(variables), s.checkPairs(parsed)); err != nil {
		return query, err
	}
	if !parsed.Numbered {
		variables = variables[s.outerVariables:]
	}
	if parsed.Marks != len(variables) {
		return query, nil // the database or its driver reads this SQL in another way, or refuses it
	}
	var lists []int // GORM writes = and not IN before a slice of IDs, which no database takes
	for _, binding := range parsed.Bindings {
		c := s.findOrNamesake(parsed.Query, binding.Columns)
		if !gormfield.IsChecked(c.field) {
			if err := checkTextColumn(c, binding, variables); err != nil {
				return query, err
			}
			continue
		}
		if err := s.checkQuoted(c, binding); err != nil {
			return query, err
		}
		if binding.ListAt > 0 && c.origin != otherModel {
			lists = append(lists, binding.ListAt)
		}
		for _, i := range binding.Variables {
			if binding.Role == sqltext.Equality && isOfField(variables[i], c.field) {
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

// checkPairs refuses to compare a OneOf's column with another ID's. Their stored
// forms are never equal, so NOT IN would match every row.
func (s *statement) checkPairs(parsed *sqltext.Statement) error {
	for _, pair := range parsed.Pairs {
		a, b := s.find(parsed.Query, pair[0]).field, s.find(parsed.Query, pair[1]).field
		if gormfield.IsChecked(a) && gormfield.IsChecked(b) && (gormfield.Held(a).OneOf == nil) != (gormfield.Held(b).OneOf == nil) {
			return gormfield.Error(a, fmt.Errorf("it never equals %s.%s, as a OneOf is stored with its prefix: read the IDs, and pass them", b.Schema.Name, b.Name))
		}
	}
	return nil
}

// checkTextColumn refuses to write a masked ID or a OneOf to a column of text, which would then show a stored integer.
func checkTextColumn(c column, binding sqltext.Binding, variables []any) error {
	if c.field == nil || binding.Role != sqltext.Assignment || c.field.GORMDataType != schema.String {
		return nil
	}
	for _, i := range binding.Variables {
		if _, id := gormfield.IDIn(variables[i]); id != nil && (id.Masked || id.OneOf != nil) && c.field.Tag.Get(gormfield.TagKey) != gormfield.TagSkip {
			return gormfield.Error(c.field, fmt.Errorf("it is a string, and would hold the stored form of a %v: pass the ID's String()", id.Type))
		}
	}
	return nil
}

// idArray is what sqlx.Array returns.
type idArray interface{ IDs() reflect.Value }

// checkArray leaves any other array to the database.
func checkArray(field *schema.Field, value any) error {
	if array, ok := value.(idArray); ok {
		if given := idtype.Of(array.IDs().Type().Elem()); given != nil && !gormfield.Fits(gormfield.Held(field), given) {
			return gormfield.Error(field, fmt.Errorf("it is a %v, and was given an array of %v", gormfield.Held(field).Type, given.Type))
		}
	}
	return nil
}

func isOfField(value any, field *schema.Field) bool {
	return reflect.TypeOf(value) == field.IndirectFieldType
}

// checkVariable is [convert] for a column that the field may not describe.
func (s *statement) checkVariable(c column, role sqltext.Role, value any) (_ any, changed bool, err error) {
	if role == sqltext.InArray {
		return value, false, checkArray(c.field, value)
	}
	id := gormfield.Held(c.field)
	converted, changed, err := convert(c.field, role, value)
	if c.origin == otherModel && (!changed && err == nil || !needsModel(id, role, value)) {
		return value, false, nil
	}
	if c.origin != ownTable && (changed || err != nil) && id.Storage == dialect.Integer && isText(value) {
		if isInteger, err := s.holdsIntegers(c.Column); !isInteger {
			return value, false, err
		}
	}
	if c.origin == otherModel { // a result must not depend on which models a program has used, so this only refuses
		return nil, false, cmp.Or(err, gormfield.Error(c.field, fmt.Errorf("the statement does not name this model: pass a %v", id.Type)))
	}
	if changed && role == sqltext.Assignment {
		s.setNullable(c.field, converted)
	}
	return converted, changed, err
}

// needsModel reports whether a value that the model would change or refuse is wrong as it is:
// another ID, text for an integer, or a prefixed ID in a form that would not load.
func needsModel(id *idtype.Description, role sqltext.Role, value any) bool {
	if !isText(value) {
		_, given := gormfield.IDIn(value)
		return given != nil
	}
	// A copy of a table has the stored forms. Digits may also be another ID's text, or a guess at a masked one.
	if stored, err := id.Scan(sent(value)); err == nil && fmt.Sprint(sent(stored)) == sent(value) {
		return id.Masked || gormfield.HasDigitTexts(id.Plain) || id.Members != nil
	}
	return id.Storage == dialect.Integer || role == sqltext.Assignment && (id.OneOf != nil || id.Prefix != "")
}

func isText(value any) bool {
	_, id := gormfield.IDIn(value)
	_, isString := sent(value).(string)
	return isString && id == nil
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
	if sql == "" || sql[0] < '0' || sql[0] > '9' || !gormfield.IsChecked(key) || !arithmetic.MatchString(sql) {
		return nil
	}
	if _, err := gormfield.Held(key).Parse(sql); err == nil {
		return fmt.Errorf("gormplugin: the condition %q is an ID's text, which SQL reads as a number: pass the ID itself", excerpt.Of(sql))
	}
	return nil
}
