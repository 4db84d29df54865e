package ecosystem

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/jinzhu/copier"

	"github.com/idmint/idmint/adapt"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

// copied has each shape. Its twin, with V and P swapped, changes the pointers.
type copied[T, V, P any] struct {
	Field        T
	Pointer, Nil *T
	Slice        []T
	Map          map[string]T
	Nested       []struct{ ID T }
	Value        V
	Reference    P
}

func TestCopier(t *testing.T) { eachKind(t, anyKind.testCopier) }

func (k kind[T]) testCopier(t *testing.T) {
	type model = copied[T, T, *T]
	type reply = copied[string, *string, string]
	if k.isString() {
		k.readsExactly(t, "with no adapter", texts, func(text string) ([]T, error) {
			var to field[T]
			var back field[string]
			err := errors.Join(copier.Copy(&to, field[string]{text}), copier.Copy(&back, to))
			if err == nil && to.ID.IsValid() && back.ID != text {
				t.Errorf("%q was copied back as %q", text, back.ID)
			}
			return []T{to.ID}, err
		})
	}
	for _, deep := range []bool{false, true} {
		option := copier.Option{DeepCopy: deep, Converters: adapt.CopierConverters[model, copier.TypeConverter]()}
		for _, id := range k.ids() {
			text := id.String()
			if id.IsZero() {
				text = ""
			}
			ids := model{id, &id, nil, []T{id}, map[string]T{"a": id}, []struct{ ID T }{{id}}, id, &id}
			want := reply{text, &text, nil, []string{text}, map[string]string{"a": text}, []struct{ ID string }{{text}}, &text, text}
			var got reply
			if err := copier.CopyWithOption(&got, &ids, option); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%v was copied as %+v, %v", id, got, err)
			}
			var back model
			if err := copier.CopyWithOption(&back, &want, option); err != nil || !reflect.DeepEqual(back, ids) {
				t.Fatalf("%q was copied as %+v, %v", text, back, err)
			}
		}
		for shape, from := range map[string]func(string) reply{
			"field": func(text string) reply { return reply{Field: text} },
			"slice": func(text string) reply { return reply{Slice: []string{text}} },
		} {
			k.readsExactly(t, shape, texts, func(text string) ([]T, error) {
				var to model
				err := copier.CopyWithOption(&to, from(text), option)
				return params[T]{Field: to.Field, Slice: to.Slice}.ids(), err
			})
		}
		for _, id := range k.invalid {
			wantRefusal(t, "a copy", copier.CopyWithOption(new(reply), &model{Field: id}, option))
		}
	}
}

func TestCopierFillsAnIntegerByValue(t *testing.T) {
	var to field[int64]
	if err := copier.Copy(&to, field[testids.OrderID]{maskedID}); err != nil || to.ID != maskedInteger {
		t.Errorf("got %d, %v; docs/ecosystem.md says that it copies the stored integer", to.ID, err)
	}
}

func Example_copier() {
	type Order struct{ ID types.Suid }
	var reply struct{ ID string }
	order := Order{types.MustParseSuid("123")}

	_ = copier.Copy(&reply, &order)
	fmt.Printf("%+q\n", reply.ID)

	option := copier.Option{Converters: adapt.CopierConverters[Order, copier.TypeConverter]()}
	_ = copier.CopyWithOption(&reply, &order, option)
	fmt.Printf("%+q\n", reply.ID)
	// Output:
	// "\u0443"
	// "123"
}
