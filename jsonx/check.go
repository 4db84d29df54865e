package jsonx

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// requireSet refuses an unset ID: GORM would drop it from a condition, and so widen the statement.
func requireSet(v reflect.Value) error {
	if id := idtype.Of(v.Type()); id != nil && id.ZeroIsUnset && v.IsZero() {
		return worded{"a value is required", &types.Error{Type: id.Name, Reason: "it is unset", Err: types.ErrRange}}
	}
	return nil
}

func requireFinite(v reflect.Value) error {
	if v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)) {
		return fmt.Errorf("expected a number, found %v", v.Float())
	}
	return nil
}

// checkParts applies a rule to every part of a decoded value, except an optional field
// that is zero. It returns the first error, with its path.
func checkParts(v any, rule func(reflect.Value) error) error {
	w := walk{rule: rule, seen: map[reflect.Value]bool{}}
	if steps, err := w.check(reflect.ValueOf(v)); err != nil {
		slices.Reverse(steps)
		return &PathError{pathOf(slices.Values(steps)), err}
	}
	return nil
}

type walk struct {
	rule func(reflect.Value) error
	seen map[reflect.Value]bool // a target that was filled beforehand may have cycles
}

// check returns, beside an error, the steps from the part that was refused up to v.
func (w walk) check(v reflect.Value) ([]string, error) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() && !w.seen[v] {
			w.seen[v] = true
			return w.check(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if steps, err := w.check(v.Index(i)); err != nil {
				return append(steps, strconv.Itoa(i)), err
			}
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			if _, err := w.check(key); err != nil {
				return nil, err
			}
			if steps, err := w.check(element); err != nil {
				return append(steps, fmt.Sprint(key)), err
			}
		}
	case reflect.Struct:
		for _, m := range membersOf(v.Type()) {
			field, err := v.FieldByIndexErr(m.index) // fails at an embedded pointer that is nil
			if err != nil || m.isOptional && field.IsZero() {
				continue
			}
			if steps, err := w.check(field); err != nil {
				return append(steps, m.steps...), err
			}
		}
	}
	return nil, w.rule(v)
}

// member is a field that JSON fills.
type member struct {
	index      []int
	steps      []string // its name, unless it is all that a wrapper such as Number holds
	isOptional bool
}

var membersOf = perType(func(t reflect.Type) (members []member) {
	readsItself := unmarshalsItself(t)
	if readsItself && t.NumField() == 1 && t.Field(0).Name == "ID" {
		return []member{{index: []int{0}}}
	}
	// The search is breadth first, since an outer field hides an embedded one of its name.
	queue, names, seen := []reflect.StructField{{Type: t}}, map[string]bool{}, map[reflect.Type]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		outer := indirect(queue[0].Type)
		for i := 0; i < outer.NumField() && !seen[outer]; i++ {
			field := outer.Field(i)
			field.Index = slices.Concat(queue[0].Index, field.Index)
			switch name := cmp.Or(taggedName(field), field.Name); {
			case !isVisible(field):
			case isPromoted(field):
				queue = append(queue, field)
			case !names[name] && (!readsItself || taggedName(field) != ""): // a method may use other fields as it likes
				names[name] = true
				members = append(members, member{field.Index, []string{name}, isOptional(field) || idtype.InNull(t) != nil})
			}
		}
		seen[outer] = true
	}
	return members
})

var filledByPlugin = regexp.MustCompile(`gorm:"([^"]*;)? *(?i:primary_?key)|idmint:"auto"`)

func isOptional(field reflect.StructField) bool {
	id := idtype.Of(field.Type)
	return hasOption(field, "omitzero") || hasOption(field, "omitempty") ||
		id != nil && (len(id.Members) > 0 || field.Name == "ID" || filledByPlugin.MatchString(string(field.Tag)))
}
