// Idmintvet reports uses of idmint's IDs that compile and run with no error, and
// read the wrong row or change an ID.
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
	wrappedID,
	gormDefault,
	idmintTag,
	embeddedID,
	unfilledID,
	enumNumber,
	idPrefix,
	misread,
	copiedID,
	validateTag,
}

func main() { multichecker.Main(checks...) }
