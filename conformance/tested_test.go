package conformance

import "github.com/idmint/idmint/tests/testids"

// The tests of this package also run the kit on an enum whose texts are not its Tokens' names.
func init() { testedTypes = append(testedTypes, tested[testids.Status]{}) }
