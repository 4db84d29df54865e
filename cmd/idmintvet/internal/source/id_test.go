package source

import (
	"go/types"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A type that is missing from plainTypes would pass every check.
func TestEveryIDTypeIsKnown(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedTypes | packages.NeedName}, TypesPackage)
	if err != nil {
		t.Fatal(err)
	}
	scope, found := loaded[0].Types.Scope(), 0
	for _, name := range scope.Names() {
		declared, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || Method(declared.Type(), "IDFormat") == nil {
			continue
		}
		id := declared.Type()
		if id.(*types.Named).TypeParams().Len() > 0 {
			if id, err = types.Instantiate(nil, id, []types.Type{types.NewStruct(nil, nil)}, false); err != nil {
				t.Fatal(err)
			}
		}
		if found++; IDOf(id) == nil {
			t.Errorf("%s is not known as an ID type", name)
		}
	}
	if found <= len(plainTypes) {
		t.Errorf("found only %d ID types", found)
	}
}
