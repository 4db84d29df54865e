package repo

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/idmint/idmint/"

// allowedImports is everything outside the standard library that each library
// package may import, besides its own internal packages and the module's. No
// database driver is among them.
var allowedImports = map[string][]string{
	"types":       {"github.com/google/uuid"},
	"sqlx":        {module + "types"},
	"jsonx":       {module + "types", "github.com/google/uuid", "github.com/goccy/go-json"},
	"adapt":       {module + "types"},
	"suidhttp":    {module + "types"},
	"conformance": {module + "types", "github.com/google/uuid"},
	"gormplugin":  {module + "types", module + "sqlx", "github.com/google/uuid", "gorm.io/gorm"},
}

// fileImports is what single files may import as well. Masked IDs use unsafe only to
// see bytes as a string, which saves an allocation.
var fileImports = map[string][]string{
	"types/methods.go":     {"gorm.io/gorm"},
	"types/methods_gen.go": {"gorm.io/gorm"},
	"types/masked.go":      {"unsafe"},
}

func TestImportsPointOneWay(t *testing.T) {
	for name, source := range readAll(t, ".go") {
		directory, _, _ := strings.Cut(name, "/")
		allowed, isLibrary := allowedImports[directory]
		if !isLibrary || strings.HasSuffix(name, "_test.go") {
			continue
		}
		allowed = slices.Concat([]string{module + "internal", module + directory + "/internal"}, allowed, fileImports[name])
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			host, _, _ := strings.Cut(imported, "/")
			within := func(prefix string) bool { return strings.HasPrefix(imported+"/", prefix+"/") }
			if (imported == "unsafe" || strings.Contains(host, ".")) && !slices.ContainsFunc(allowed, within) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}
