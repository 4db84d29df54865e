package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

func fix(message string, edits ...analysis.TextEdit) []analysis.SuggestedFix {
	return []analysis.SuggestedFix{{Message: message, TextEdits: edits}}
}

func edit(from, to token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: from, End: to, NewText: []byte(text)}
}

// fixIfItCompiles is for an edit of a declaration, which any use of it might not survive.
func (p pass) fixIfItCompiles(message string, change analysis.TextEdit) []analysis.SuggestedFix {
	fileSet := token.NewFileSet()
	var files []*ast.File
	for _, file := range p.Files {
		original := p.Fset.File(file.FileStart)
		content, err := p.ReadFile(original.Name())
		if err != nil {
			return nil
		}
		if original == p.Fset.File(change.Pos) {
			content = slices.Concat(content[:original.Offset(change.Pos)], change.NewText, content[original.Offset(change.End):])
		}
		edited, err := parser.ParseFile(fileSet, original.Name(), content, parser.SkipObjectResolution)
		if err != nil {
			return nil
		}
		files = append(files, edited)
	}
	config := types.Config{Importer: imported(p.Pkg.Imports()), Sizes: p.TypesSizes}
	if _, err := config.Check(p.Pkg.Path(), fileSet, files, nil); err != nil {
		return nil
	}
	return fix(message, change)
}

// imported is a [types.Importer] of packages that are loaded already.
type imported []*types.Package

func (packages imported) Import(path string) (*types.Package, error) {
	for _, pkg := range packages {
		if pkg.Path() == path {
			return pkg, nil
		}
	}
	return nil, fmt.Errorf("%s is not imported", path)
}
