package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/idmint/idmint/cmd/idmintvet/internal/source"
)

// Each function here is true when in doubt, because a call that may be right must not be reported.

// mayBeRegistered reports whether the receiver may have been told of ID types: if the
// package does not make it, lends it to another, or registers what could be an ID.
func (p pass) mayBeRegistered(use source.Call) bool {
	codec, made := use.Func.Signature().Recv().Type(), false
	isCodec := func(e ast.Expr) bool { return types.Identical(p.typeOf(e), codec) }
	mayBeID := func(e ast.Expr) bool {
		t := source.Indirect(p.typeOf(e))
		return source.IsID(t) || types.IsInterface(t)
	}
	for call := range p.Calls() {
		switch {
		case call.Func.Pkg() == use.Func.Pkg() && isCodec(call.CallExpr):
			made = true
		case call.Func.Pkg() != p.Pkg && slices.ContainsFunc(call.Args, isCodec):
			return true
		case call.Receiver() != nil && isCodec(call.Receiver()) && strings.HasPrefix(call.Func.Name(), "Register"):
			if call.Ellipsis.IsValid() || slices.ContainsFunc(call.Args, mayBeID) {
				return true
			}
		}
	}
	return !made
}

// optionsMayHave is for functions whose names hold "WithOption" if their last argument is a struct of options.
func optionsMayHave(name string) func(pass, source.Call) bool {
	return func(p pass, call source.Call) bool {
		if !strings.Contains(call.Func.Name(), "WithOption") {
			return false
		}
		_, madeHere := p.Value(call.Args[len(call.Args)-1]).(*ast.CompositeLit)
		return !madeHere || p.mentions(name)
	}
}

// firstArgumentIsNot looks at the function that starts the chain of calls.
func firstArgumentIsNot(text string) func(pass, source.Call) bool {
	return func(p pass, call source.Call) bool {
		for call.Receiver() != nil {
			previous, ok := p.CallOf(call.Receiver())
			if !ok {
				return true
			}
			call = previous
		}
		if len(call.Args) == 0 {
			return true
		}
		first, _ := p.Constant(call.Args[0])
		return first != text
	}
}

// viperCallsHooks looks at the mapstructure that viper was built with. The field
// DisableUnmarshaler came in the same release as the hook.
func viperCallsHooks(p pass, call source.Call) bool {
	parameters := call.Func.Signature().Params()
	if len(call.Args) >= parameters.Len() || !call.Func.Signature().Variadic() || p.mentions("WithDecodeHook") {
		return true
	}
	option := source.Element(parameters.At(parameters.Len() - 1).Type()).Underlying().(*types.Signature)
	field, _, _ := types.LookupFieldOrMethod(option.Params().At(0).Type(), true, nil, "DisableUnmarshaler")
	return field != nil
}

// mayUnescapePaths reports whether the router may unescape path values: if the
// package does not make it, or gives it middleware from a third package.
func (p pass) mayUnescapePaths(use source.Call) bool {
	made := false
	isForeign := func(middleware ast.Expr) bool {
		for node := range ast.Preorder(middleware) {
			if name, ok := node.(*ast.Ident); ok {
				if pkg, ok := p.TypesInfo.Uses[name].(*types.PkgName); ok && !strings.HasPrefix(pkg.Imported().Path(), use.Package()) {
					return true
				}
			}
		}
		return false
	}
	for call := range p.Calls() {
		if call.Func.Pkg() != use.Func.Pkg() {
			continue
		}
		switch call.Func.Name() {
		case "New":
			made = true
		case "Use", "Pre":
			if slices.ContainsFunc(call.Args, isForeign) {
				return true
			}
		}
	}
	return !made || p.mentions("PathUnescape", "UnescapePath", "UnescapePathParamValues", "PathID")
}
