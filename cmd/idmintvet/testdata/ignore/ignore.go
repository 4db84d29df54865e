package ignore

import "github.com/idmint/idmint/tests/testids"

var _ = []testids.Status{
	//idmintvet:ignore on the line above
	1,
	2, //idmintvet:ignore on the line itself
	3, // want `no member`
}
