package main

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/analysis/passes/printf"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

var maskLeak = newCheck("maskleak", `report code that shows a masked ID's integer

Package fmt, and so log and slog's text, calls no method of a value in an unexported
field, or of one given to %p or %w. Nor do the built-in print and println.
A type that is defined over a masked ID has no methods to call. Test files are not checked.`, checkMaskLeaks, printf.Analyzer)

func checkMaskLeaks(p pass) {
	for spec := range source.Nodes[*ast.TypeSpec](p.Root) {
		defined, isDefined := p.TypesInfo.Defs[spec.Name].Type().(*types.Named)
		if id := source.IDOf(p.typeOf(spec.Type)); isDefined && id != nil && id.Masked && defined.NumMethods() == 0 && !p.inTest(spec) {
			p.report(spec.Name, p.makeAlias(defined), "%s is defined over a masked ID and has none of its methods, so JSON and fmt show its integer: declare it with =", spec.Name)
		}
	}

	logsOnlyJSON := p.mentions("NewJSONHandler") && !p.mentions("NewTextHandler") // which leaves out unexported fields
	printers := p.ResultOf[printf.Analyzer].(*printf.Result)
	for expr := range source.Nodes[*ast.CallExpr](p.Root) {
		if p.inTest(expr) {
			continue
		}
		if builtin, ok := typeutil.Callee(p.TypesInfo, expr).(*types.Builtin); ok && strings.HasPrefix(builtin.Name(), "print") {
			for _, value := range expr.Args {
				if id := source.IDOf(p.typeOf(value)); id != nil && id.Masked {
					p.report(value, nil, "%s shows the integer of the masked ID %s: pass its String()", builtin.Name(), types.ExprString(value))
				}
			}
		}
		call, ok := p.CallOf(expr)
		if !ok {
			continue
		}
		format, values := call.Variadic()
		switch kind := printers.Kind(call.Func); {
		case kind == printf.KindPrint:
			for _, value := range values {
				p.checkPrinted(value, "v")
			}
		case kind != printf.KindNone:
			if text, ok := p.Constant(format); ok {
				for i, verb := range verbs(text, len(values)) {
					p.checkPrinted(values[i], verb)
				}
			}
		case call.Package() == "log/slog" && !logsOnlyJSON:
			if call.Func.Name() == "Any" || call.Func.Name() == "AnyValue" {
				values = call.Args
			}
			for _, value := range values {
				if t := p.typeOf(value); !hasMethod(t, "LogValue") && !hasMethod(t, "MarshalText") {
					p.checkPrinted(value, "v")
				}
			}
		}
	}
}

var (
	directive = regexp.MustCompile(`%([^a-zA-Z%]*)([a-zA-Z%])`)
	operand   = regexp.MustCompile(`\[(\d+)\]|\*`)
)

// verbs returns the last verb that a format gives each of n values, such as "d" or "#v".
func verbs(format string, n int) []string {
	found, next := slices.Repeat([]string{"v"}, n), 0
	for _, match := range directive.FindAllStringSubmatch(format, -1) {
		flags, verb := match[1], match[2]
		for _, part := range operand.FindAllStringSubmatch(flags, -1) {
			if number, err := strconv.Atoi(part[1]); err == nil {
				next = number - 1
			} else {
				next++
			}
		}
		if verb == "v" && strings.Contains(flags, "#") {
			verb = "#v"
		}
		if verb != "%" {
			if 0 <= next && next < n {
				found[next] = verb
			}
			next++
		}
	}
	return found
}

func (p pass) checkPrinted(value ast.Expr, verb string) {
	t, shown := p.typeOf(value), types.ExprString(value)
	switch {
	case verb == "T", verb == "p" && isReference(t):
	case verb == "p", verb == "w" && !hasMethod(t, "Error"):
		if path, ok := leakIn(t, "v", false); ok {
			p.report(value, nil, "fmt shows the integer of the masked ID %s%s when it refuses %%%s: use %%v", shown, path, verb)
		}
	default:
		if path, ok := leakIn(t, verb, true); ok {
			p.report(value, nil, "printing %s shows the integer of the masked ID %[1]s%s, because fmt calls no method in an unexported field: "+
				"export the field, or print the ID by itself", shown, path)
		}
	}
}

// printer follows package fmt through a value.
type printer struct {
	verb string
	seen map[printed]bool
}

type printed struct {
	types.Type
	callsMethods bool
}

// leakIn returns the path to a masked ID that fmt prints without calling its methods.
func leakIn(t types.Type, verb string, callsMethods bool) (path string, found bool) {
	return printer{verb, map[printed]bool{}}.leak(t, callsMethods)
}

func (pr printer) leak(t types.Type, callsMethods bool) (path string, found bool) {
	if id := source.IDOf(t); id != nil {
		return "", id.Masked && !callsMethods
	}
	if callsMethods && pr.formatsItself(t) || pr.seen[printed{t, callsMethods}] {
		return "", false
	}
	pr.seen[printed{t, callsMethods}] = true
	switch t := t.Underlying().(type) {
	case *types.Pointer:
		if len(pr.seen) == 1 { // a pointer inside the value is printed as an address
			return pr.leak(t.Elem(), callsMethods)
		}
	case *types.Struct:
		for f := range t.Fields() {
			// The exported fields of an embedded struct keep their methods, whatever its own name.
			if path, found := pr.leak(f.Type(), callsMethods && (f.Exported() || f.Embedded() && source.StructOf(f.Type()) != nil)); found {
				return "." + f.Name() + path, true
			}
		}
	case *types.Map:
		if path, found := pr.leak(t.Key(), callsMethods); found {
			return "[key]" + path, true
		}
		path, found = pr.leak(t.Elem(), callsMethods)
		return "[…]" + path, found
	case *types.Slice, *types.Array:
		path, found = pr.leak(source.Element(t), callsMethods)
		return "[…]" + path, found
	}
	return "", false
}

func (pr printer) formatsItself(t types.Type) bool {
	switch {
	case hasMethod(t, "Format"):
		return true
	case pr.verb == "#v":
		return hasMethod(t, "GoString")
	}
	return strings.ContainsAny(pr.verb, "vsqxXw") && (hasMethod(t, "Error") || hasMethod(t, "String"))
}

// hasMethod reports whether a value of type t has the method without its address being taken.
func hasMethod(t types.Type, name string) bool {
	member, _, _ := types.LookupFieldOrMethod(t, false, nil, name)
	_, ok := member.(*types.Func)
	return ok
}

func isReference(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}
