package idtype_test

import (
	"database/sql"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

var descriptions = []*idtype.Description{
	idtype.For[types.Snowflake44](), idtype.For[types.Suid](), idtype.For[types.RONUUID](), idtype.For[types.Token](), idtype.For[types.ExtendedToken](),
	idtype.For[testids.UserID](), idtype.For[testids.BareID](), idtype.For[testids.LinkID](), idtype.For[testids.EventID](),
	idtype.For[testids.OrderID](), idtype.For[testids.Status](),
}

// A field that a new type leaves out would otherwise become a silent default.
func TestEveryDescriptionIsComplete(t *testing.T) {
	for _, d := range descriptions {
		sources := 0
		for _, has := range []bool{d.Chosen, d.Counted, d.Timeline != nil} {
			if has {
				sources++
			}
		}
		if sources != 1 || d.Name == "" || d.Vectors == "" || d.Plain.Plain != d.Plain || d.Check() != nil || !d.Type.ConvertibleTo(d.Twin) {
			t.Errorf("%v is described as %+v", d.Type, d)
		}
		if !regexp.MustCompile("^(" + d.Schema.Pattern + ")$").MatchString(d.Schema.Example) {
			t.Errorf("%s: the example %q does not match %s", d.Name, d.Schema.Example, d.Schema.Pattern)
		}
		for _, database := range dialect.All {
			if database.Columns[d.Storage] == "" {
				t.Errorf("%s has no column on %s", d.Name, database.Name)
			}
		}
	}
}

func TestIDsOfATimeLieBetweenItsBounds(t *testing.T) {
	noon := time.Date(2026, time.June, 15, 12, 0, 0, 0, time.UTC)
	for _, d := range descriptions {
		if d.Timeline == nil {
			continue
		}
		low, _ := d.Timeline.Bound(noon).Value()
		high, _ := d.Timeline.Bound(noon.Add(time.Millisecond)).Value()
		for _, n := range []uint64{0, 1<<19 - 1, 1 << 19, math.MaxUint64} {
			id, err := d.Timeline.At(noon, n)
			stored, _ := id.Value()
			if got := fmt.Sprint(stored); err != nil || got < fmt.Sprint(low) || got >= fmt.Sprint(high) {
				t.Errorf("%s number %d is %v, outside [%v, %v): %v", d.Name, n, stored, low, high, err)
			}
		}
	}
}

type (
	defined    types.Suid
	embedding  struct{ types.Suid }
	forwarding types.Suid
)

func (forwarding) IDFormat() types.Format { return types.Suid(0).IDFormat() }

func TestLookalikesAreNotIDs(t *testing.T) {
	for _, value := range []any{nil, int64(0), [16]byte{}, new(types.Suid), defined(0), embedding{}, forwarding(0), sql.Null[types.Suid]{}} {
		if d := idtype.Of(reflect.TypeOf(value)); d != nil {
			t.Errorf("%T is described as %s", value, d.Name)
		}
	}
}
