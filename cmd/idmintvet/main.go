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
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/multichecker"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var checks = []*analysis.Analyzer{
	modelField,
	droppedCondition,
	idString,
	placeholder,
	wrappedID,
	gormDefault,
	embeddedID,
	unfilledID,
	maskedNumber,
	ordering,
	scanText,
	newID,
	misread,
	copiedID,
	validateTag,
}

func main() { multichecker.Main(checks...) }

const ignoreComment = "//idmintvet:ignore"

// pass is one check's run over one package.
type pass struct {
	*analysis.Pass
	*source.Source
	check string
}

func newCheck(name, doc string, run func(pass)) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:     name,
		Doc:      doc,
		Requires: []*analysis.Analyzer{source.Analyzer},
		Run: func(p *analysis.Pass) (any, error) {
			run(pass{p, p.ResultOf[source.Analyzer].(*source.Source), name})
			return nil, nil
		},
	}
}

func eachCall(check func(pass, source.Call)) func(pass) {
	return func(p pass) {
		for _, call := range p.Calls {
			check(p, call)
		}
	}
}

// positioned is a node of the source, or what one declares.
type positioned interface{ Pos() token.Pos }

// report ends the message with the check's name, because go vet does not print it.
func (p pass) report(at positioned, fix []analysis.SuggestedFix, message string, args ...any) {
	if !p.isIgnored(at.Pos()) {
		p.Report(analysis.Diagnostic{Pos: at.Pos(), Message: fmt.Sprintf(message, args...) + " (" + p.check + ")", SuggestedFixes: fix})
	}
}

// isIgnored reports whether the ignore comment is on pos's line, or alone on the line above.
func (p pass) isIgnored(pos token.Pos) bool {
	file := p.Fset.File(pos)
	content, err := p.ReadFile(file.Name())
	if err != nil {
		return false
	}
	lines, n := bytes.Split(content, []byte("\n")), file.PositionFor(pos, false).Line-1
	return bytes.Contains(lines[n], []byte(ignoreComment)) ||
		n > 0 && bytes.HasPrefix(bytes.TrimSpace(lines[n-1]), []byte(ignoreComment))
}

// mentions reports whether the package has an identifier with one of these names.
func (p pass) mentions(names ...string) bool {
	for name := range source.Nodes[*ast.Ident](p.Root) {
		if slices.Contains(names, name.Name) {
			return true
		}
	}
	return false
}

func (p pass) typeOf(e ast.Expr) types.Type { return p.TypesInfo.TypeOf(e) }

// name spells a type as the package's own source would.
func (p pass) name(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == p.Pkg {
			return ""
		}
		return other.Name()
	})
}

// replace returns a fix that writes text in place of a node.
func replace(message string, node ast.Node, text string) []analysis.SuggestedFix {
	return []analysis.SuggestedFix{{Message: message, TextEdits: []analysis.TextEdit{{Pos: node.Pos(), End: node.End(), NewText: []byte(text)}}}}
}

// text returns e as the source spells it.
func (p pass) text(e ast.Expr) string {
	var text strings.Builder
	_ = format.Node(&text, p.Fset, e)
	return text.String()
}
