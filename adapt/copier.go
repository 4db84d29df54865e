package adapt

import (
	"encoding"
	"reflect"
)

// CopierConverters returns the converters with which jinzhu/copier copies each ID type
// in S to and from a string as its text, through pointers and in slices too. S is the
// struct that has the IDs, or an ID type. An unset ID is the empty string.
//
//	copier.Option{Converters: adapt.CopierConverters[Order, copier.TypeConverter]()}
func CopierConverters[S any, Converter ~struct {
	SrcType, DstType any
	Fn               func(any) (any, error)
}]() []Converter {
	text, pointer, slice := reflect.TypeFor[string](), reflect.PointerTo, reflect.SliceOf
	var converters []Converter
	for _, id := range idTypesIn[S]() {
		for a, b := range map[reflect.Type]reflect.Type{id: text, text: id} {
			// copier looks up only the exact pair of types.
			for _, pair := range [][2]reflect.Type{{a, b}, {pointer(a), b}, {a, pointer(b)}, {pointer(a), pointer(b)}, {slice(a), slice(b)}} {
				converters = append(converters, Converter{zeroOf(pair[0]), zeroOf(pair[1]), func(from any) (any, error) {
					into := reflect.New(pair[1]).Elem()
					err := convert(reflect.ValueOf(from), into)
					return into.Interface(), err
				}})
			}
		}
	}
	return converters
}

// convert sets a string from an ID or an ID from a string, through pointers and slices.
func convert(from, into reflect.Value) (err error) {
	switch from = reflect.Indirect(from); {
	case !from.IsValid() || from.Kind() == reflect.Slice && from.IsNil():
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return convert(from, into.Elem())
	case into.Kind() == reflect.Slice:
		into.Set(reflect.MakeSlice(into.Type(), from.Len(), from.Len()))
		for i := 0; i < from.Len() && err == nil; i++ {
			err = convert(from.Index(i), into.Index(i))
		}
	case into.Type() == reflect.TypeFor[string]():
		text, err := textOf(from.Interface())
		into.SetString(string(text))
		return err
	case from.String() != "":
		return into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(from.String()))
	}
	return err
}
