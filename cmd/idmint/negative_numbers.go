package main

import (
	"regexp"
	"slices"
	"strings"
)

var negativeNumber = regexp.MustCompile(`^-\d`)

var inspectValueFlags = []string{"--prefix", "--secret-file"}

// shieldNegativeNumbers moves the IDs of inspect behind a "--", so that -5 is not
// taken for a flag. A flag's separate value stays with the flag.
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
		isValue := slices.Contains(inspectValueFlags, args[n])
		if isValue || len(arg) > 1 && strings.HasPrefix(arg, "-") && !negativeNumber.MatchString(arg) {
			flags = append(flags, arg)
		} else {
			ids = append(ids, arg)
		}
	}
	if len(flags) > 0 && slices.Contains(inspectValueFlags, flags[len(flags)-1]) {
		return slices.Concat(args[:1], flags) // the flag would take "--" as its missing value
	}
	return slices.Concat(args[:1], flags, []string{"--"}, ids)
}
