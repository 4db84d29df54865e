package ignore

import "github.com/idmint/idmint/tests/testids"

var _ = []testids.OrderID{
	//idmintvet:ignore on the line above
	testids.OrderID(1),
	testids.OrderID(2), //idmintvet:ignore on the line itself
	testids.OrderID(3), // want `one character`
}
