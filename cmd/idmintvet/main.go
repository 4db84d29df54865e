// Idmintvet reports uses of idmint's IDs that compile, and then read the wrong
// row, change an ID, show a masked integer or panic.
//
//	go vet -vettool=$(which idmintvet) ./...
//
// It also runs by itself, as "idmintvet ./...". The flag -fix applies its
// suggested fixes, and "idmintvet help" lists its checks. The comment
// "//idmintvet:ignore", on a line or alone above it, silences that line.
package main

import (
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/multichecker"
)

var checks = []*analysis.Analyzer{
	modelField,
	idString,
	placeholder,
	idSlice,
	wrappedID,
	scanOne,
	gormDefault,
	idmintTag,
	jsonString,
	embeddedID,
	unfilledID,
	mustParse,
	enumNumber,
	idPrefix,
	maskLeak,
	misread,
	copiedID,
	validateTag,
}

func main() { multichecker.Main(checks...) }
