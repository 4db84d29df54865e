package maskleak

import (
	"database/sql"
	"fmt"
	"log"
	"log/slog"

	"github.com/idmint/idmint/tests/testids"
)

type session struct{ order testids.OrderID }

type Nested struct {
	inner struct {
		Orders map[string][]sql.Null[testids.OrderID]
	}
}

type described struct{ order testids.OrderID }

func (d described) String() string { return d.order.String() }

type byPointer struct{ order testids.OrderID }

func (b *byPointer) String() string { return b.order.String() }

func logf(format string, args ...any) { log.Printf(format, args...) }

func _(id testids.OrderID, s session, n Nested, d described, b byPointer, logger *slog.Logger) {
	fmt.Println(s)                           // want `printing s shows the integer of the masked ID s.order, because fmt calls no method in an unexported field`
	log.Printf("%d%% %*s %+v", 1, 2, "", &s) // want `masked ID &s.order`
	logf("%[2]T %[1]v", []session{s}, s)     // want `masked ID \[\]session{…}\[…\].order`
	_ = fmt.Errorf("%v", n)                  // want `n.inner.Orders\[…\]\[…\].V`
	fmt.Printf("%#v", d)                     // want `d.order`
	fmt.Printf("%d", d)                      // want `d.order`
	fmt.Print(b)                             // want `b.order`
	logger.Info("", "session", s)            // want `s.order`
	slog.Any("session", s)                   // want `s.order`
	_ = fmt.Errorf("no order %w", id)        // want `fmt shows the integer of the masked ID id when it refuses %w: use %v`
	fmt.Printf("%p", id)                     // want `when it refuses %p`
	println(id)                              // want `println shows the integer of the masked ID id`
}

type PublicID testids.OrderID // want `PublicID is defined over a masked ID and has none of its methods`

type Deliberate testids.OrderID

func (d Deliberate) String() string { return testids.OrderID(d).String() }

type base struct{ ID testids.OrderID }

type Safe struct {
	base
	Order   *testids.OrderID
	Session *session
	address *testids.OrderID
	user    testids.UserID
	Next    []Safe
}

type logged struct{ order testids.OrderID }

func (l logged) LogValue() slog.Value { return slog.AnyValue(l.order) }

func _(id testids.OrderID, s session, safe Safe, d described, b byPointer, l logged, format string) {
	fmt.Printf("%v %s %d %x %#v", id, id, id, id, &id)
	fmt.Printf("%+v %T %p", safe, s, &s)
	fmt.Printf(format, s, nil)
	fmt.Println(d, &b, []described{d}, s.order, nil)
	slog.Info("", "l", l, "id", id, "none", nil)
	println(id.String())
}
