package adapt

import "reflect"

// CopierConverters returns the converters with which jinzhu/copier copies each ID type
// in S to and from a string as its text, through pointers and in slices too. S is the
// struct that has the IDs, or an ID type. The empty string is the zero ID.
//
//	copier.Option{Converters: adapt.CopierConverters[Order, copier.TypeConverter]()}
func CopierConverters[S any, Converter ~struct {
	SrcType, DstType any
	Fn               func(any) (any, error)
}]() []Converter {
	text := reflect.TypeFor[string]()
	var converters []Converter
	for _, id := range idTypesIn[S]() {
		for _, c := range []conversion{
			{id.Type, text, func(from any) (any, error) { return textOf(from) }},
			{text, id.Type, func(from any) (any, error) { return id.parseOrZero(from.(string)) }},
		} {
			for _, shape := range []conversion{c, c.fromPointer(), c.toPointer(), c.toPointer().fromPointer(), c.ofSlices()} {
				converters = append(converters, Converter{reflect.Zero(shape.from).Interface(), reflect.Zero(shape.to).Interface(), shape.convert})
			}
		}
	}
	return converters
}

// conversion is one pair of types. copier looks up only the exact pair, and takes a
// nil result for the zero value.
type conversion struct {
	from, to reflect.Type
	convert  func(any) (any, error)
}

func (c conversion) fromPointer() conversion {
	return conversion{reflect.PointerTo(c.from), c.to, func(from any) (any, error) {
		pointer := reflect.ValueOf(from)
		if pointer.IsNil() {
			return nil, nil
		}
		return c.convert(pointer.Elem().Interface())
	}}
}

func (c conversion) toPointer() conversion {
	return conversion{c.from, reflect.PointerTo(c.to), func(from any) (any, error) {
		converted, err := c.convert(from)
		if err != nil {
			return nil, err
		}
		pointer := reflect.New(c.to)
		pointer.Elem().Set(reflect.ValueOf(converted))
		return pointer.Interface(), nil
	}}
}

func (c conversion) ofSlices() conversion {
	return conversion{reflect.SliceOf(c.from), reflect.SliceOf(c.to), func(from any) (any, error) {
		items := reflect.ValueOf(from)
		if items.IsNil() {
			return nil, nil
		}
		out := reflect.MakeSlice(reflect.SliceOf(c.to), items.Len(), items.Len())
		for i := range items.Len() {
			converted, err := c.convert(items.Index(i).Interface())
			if err != nil {
				return nil, err
			}
			out.Index(i).Set(reflect.ValueOf(converted))
		}
		return out.Interface(), nil
	}}
}
