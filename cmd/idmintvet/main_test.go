package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
)

// allChecks holds every file under testdata to every check, and loads GORM only once.
func allChecks() *analysis.Analyzer {
	all := &analysis.Analyzer{Name: "all", Doc: "run every check", Run: func(p *analysis.Pass) (any, error) {
		for _, check := range checks {
			if _, err := check.Run(p); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}}
	for _, check := range checks {
		all.Requires = append(all.Requires, check.Requires...)
	}
	return all
}

func TestChecks(t *testing.T) {
	want := map[string]bool{}
	for _, result := range analysistest.RunWithSuggestedFixes(t, moduleRoot(t), allChecks(), cases(t)...) {
		for _, d := range result.Action.Diagnostics {
			position := result.Action.Package.Fset.Position(d.Pos)
			want[fromTestdata(fmt.Sprintf("%s: %s", position, d.Message))] = true
		}
	}
	command := filepath.Join(t.TempDir(), "idmintvet.exe")
	if output, err := run(t, "go", "build", "-o", command, "./cmd/idmintvet"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	// Here imports come from export data and facts from files, one package at a time.
	t.Run("go vet reports the same", func(t *testing.T) {
		output, err := run(t, "go", append([]string{"vet", "-vettool", command}, cases(t)...)...)
		if err == nil {
			t.Error("go vet succeeded")
		}
		missing := maps.Clone(want)
		for line := range strings.Lines(output) {
			if strings.HasPrefix(line, "#") {
				continue // Go 1.25 names each package
			}
			line = fromTestdata(strings.TrimSpace(line))
			if delete(missing, line); !want[line] {
				t.Errorf("unexpected: %s", line)
			}
		}
		for _, line := range slices.Sorted(maps.Keys(missing)) {
			t.Errorf("missing: %s", line)
		}
	})
	t.Run("correct code passes", func(t *testing.T) {
		if output, err := run(t, "go", "vet", "-vettool", command, "./examples/...", "gorm.io/gorm/clause"); err != nil || output != "" {
			t.Errorf("%v\n%s", err, output)
		}
	})
	t.Run("it runs by itself", func(t *testing.T) {
		output, _ := run(t, command, "-idstring", "-fix", "-diff", "./cmd/idmintvet/testdata/idstring")
		if !strings.Contains(output, "+\tdb.Delete(&Link{}, id)") {
			t.Errorf("no fix in:\n%s", output)
		}
	})
}

func TestFixesCompile(t *testing.T) {
	fixed, _ := filepath.Glob(filepath.Join(analysistest.TestData(), "*", "*.golden"))
	if len(fixed) == 0 {
		t.Fatal("no golden files")
	}
	replace := map[string]string{}
	for _, name := range fixed {
		replace[strings.TrimSuffix(name, ".golden")] = name
	}
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	data, _ := json.Marshal(map[string]any{"Replace": replace})
	if err := os.WriteFile(overlay, data, 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := run(t, "go", append([]string{"build", "-overlay", overlay}, cases(t)...)...); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// cases lists the packages under testdata, which no "..." pattern matches.
func cases(t *testing.T) []string {
	directories, err := filepath.Glob(filepath.Join(analysistest.TestData(), "*"))
	if err != nil {
		t.Fatal(err)
	}
	return directories
}

// fromTestdata drops the directories before testdata from a diagnostic. Under -trimpath,
// go vet replays cached diagnostics with the paths of the checkout that first made them.
func fromTestdata(diagnostic string) string {
	if _, rest, found := strings.Cut(diagnostic, "testdata"+string(filepath.Separator)); found {
		return rest
	}
	return diagnostic
}

func moduleRoot(t *testing.T) string {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func run(t *testing.T, name string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir = moduleRoot(t)
	output, err := command.CombinedOutput()
	return string(output), err
}
