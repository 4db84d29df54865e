package main

import (
	"regexp"
	"slices"
	"strings"
)

var negativeNumber = regexp.MustCompile(`^-\d`)

// shieldNegativeNumbers moves the IDs of inspect behind a "--", so that -5 is not
// taken for a flag. None of its flags has a separate value.
func shieldNegativeNumbers(args []string) []string {
	if len(args) == 0 || args[0] != "inspect" {
		return append([]string{}, args...) // given nil, cobra would read os.Args
	}
	var flags, ids []string
	for n, arg := range args[1:] {
		if arg == "--" {
			ids = append(ids, args[n+2:]...)
			break
		}
		if len(arg) > 1 && strings.HasPrefix(arg, "-") && !negativeNumber.MatchString(arg) {
			flags = append(flags, arg)
		} else {
			ids = append(ids, arg)
		}
	}
	return slices.Concat(args[:1], flags, []string{"--"}, ids)
}
