package maskleak

import "testing"

func _(t *testing.T, s session) { t.Errorf("%v", s) }
