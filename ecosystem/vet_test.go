package ecosystem

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The comment "// want `pattern`" stands on each line that idmintvet must report.
func TestVetKnowsTheLibraries(t *testing.T) {
	tool := filepath.Join(t.TempDir(), "idmintvet.exe")
	if output, err := exec.Command("go", "build", "-C", "..", "-o", tool, "./cmd/idmintvet").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, _ := exec.Command("go", "vet", "-vettool", tool, "./testdata/vet/misread", "./testdata/vet/adapted").CombinedOutput()
	reports := slices.DeleteFunc(slices.Collect(strings.Lines(string(output))), func(line string) bool { return line[0] == '#' })

	source, err := os.ReadFile("testdata/vet/misread/misread.go")
	if err != nil {
		t.Fatal(err)
	}
	for n, line := range strings.Split(string(source), "\n") {
		_, comment, _ := strings.Cut(line, "// want ")
		for _, quoted := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(comment, -1) {
			want := regexp.MustCompile(fmt.Sprintf(`misread\.go:%d:.*%s`, n+1, quoted[1]))
			if i := slices.IndexFunc(reports, want.MatchString); i >= 0 {
				reports = slices.Delete(reports, i, i+1)
			} else {
				t.Errorf("line %d: no report matches %s", n+1, quoted[0])
			}
		}
	}
	for _, report := range reports {
		t.Errorf("unexpected: %s", report)
	}
}
