package main

import (
	"strings"
	"testing"
)

func TestShieldNegativeNumbers(t *testing.T) {
	for given, want := range map[string]string{
		"inspect suid -5":                 "inspect -- suid -5",
		"inspect suid -5 --json 1z":       "inspect --json -- suid -5 1z",
		"inspect -h":                      "inspect -h --",
		"inspect extended-token -":        "inspect -- extended-token -",
		"inspect extended-token -- -a -5": "inspect -- extended-token -a -5",
		"new ron -n -5":                   "new ron -n -5",
	} {
		if got := strings.Join(shieldNegativeNumbers(strings.Fields(given)), " "); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
}
