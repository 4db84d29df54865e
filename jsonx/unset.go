package jsonx

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/types"
)

// checkSet refuses a request that leaves an ID unset: GORM would drop it from a
// condition, and so widen the statement.
func checkSet(v any) error {
	search := unsetSearch{seen: map[reflect.Value]bool{}}
	id := search.find(reflect.ValueOf(v))
	if id == nil {
		return nil
	}
	slices.Reverse(search.steps)
	cause := &types.Error{Type: id.Name, Reason: "it is unset", Err: types.ErrRange}
	return &PathError{pathOf(slices.Values(search.steps)), worded{"a value is required", cause}}
}

type unsetSearch struct {
	steps []string               // from the unset ID up to the root
	seen  map[reflect.Value]bool // a target that was filled beforehand may have cycles
}

// find returns the type of the first unset ID that v is or leads to, or nil.
func (s *unsetSearch) find(v reflect.Value) (unset *idtype.Description) {
	if id := idtype.Of(v.Type()); id != nil {
		if id.ZeroIsUnset && v.IsZero() {
			return id
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() && !s.seen[v] {
			s.seen[v] = true
			return s.find(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if unset = s.find(v.Index(i)); unset != nil {
				s.steps = append(s.steps, strconv.Itoa(i))
				return unset
			}
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			if unset = s.find(key); unset != nil {
				return unset
			}
			if unset = s.find(element); unset != nil {
				s.steps = append(s.steps, fmt.Sprint(key))
				return unset
			}
		}
	case reflect.Struct:
		return s.findInStruct(v)
	}
	return nil
}

func (s *unsetSearch) findInStruct(v reflect.Value) *idtype.Description {
	for _, m := range membersOf(v.Type()) {
		field, err := v.FieldByIndexErr(m.index) // fails at an embedded pointer that is nil
		if err != nil || m.isOptional && field.IsZero() {
			continue
		}
		if unset := s.find(field); unset != nil {
			s.steps = append(s.steps, m.steps...)
			return unset
		}
	}
	return nil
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
