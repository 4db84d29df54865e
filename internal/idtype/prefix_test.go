package idtype_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/dialect"
	"github.com/idmint/idmint/internal/idtype"
)

func FuzzIsPrefix(f *testing.F) {
	for _, seed := range []string{"", "a", "sub_sched", "a_b_c", "_a", "a_", "a__b", "A", "v2", "a\n", "ä", "abcdefghijklmnop", "abcdefgh_jklmnopq"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		isNoWord := func(word string) bool { return word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" }
		want := len(s) <= 16 && !slices.ContainsFunc(strings.Split(s, "_"), isNoWord)
		if got := idtype.IsPrefix(s); got != want {
			t.Errorf("IsPrefix(%q) = %t", s, got)
		}
	})
}

func TestPrefixClash(t *testing.T) {
	integer := func(prefix string) *idtype.Description {
		return &idtype.Description{Prefix: prefix, Storage: dialect.Integer}
	}
	ron := func(prefix string) *idtype.Description {
		return &idtype.Description{Prefix: prefix, Storage: dialect.UUID}
	}
	for _, test := range []struct {
		a, b  *idtype.Description
		clash bool
	}{
		{integer("plan"), ron("plan"), true},
		{ron("plan"), integer("plan_sched"), true},
		{integer("plan"), ron("plan_sched"), false},
		{ron("plan"), integer("plans"), false},
		{ron(""), ron(""), false},
	} {
		if (idtype.PrefixClash(test.a, test.b) != nil) != test.clash || (idtype.PrefixClash(test.b, test.a) != nil) != test.clash {
			t.Errorf("%q and %q: want a clash: %t", test.a.Prefix, test.b.Prefix, test.clash)
		}
	}
}
