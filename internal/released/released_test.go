package released_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/idmint/idmint/internal/released"
)

func TestProgramOfTheReleasePrintsTheSame(t *testing.T) {
	want, got := runProgram(t, released.Release), runProgram(t, released.WorkingTree)
	if len(got) != len(want) || want[len(want)-1] != "done" {
		t.Fatalf("the release printed\n%s\n\nand the working tree\n%s", strings.Join(want, "\n"), strings.Join(got, "\n"))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("the working tree printed\n\t%s\nwhere the release printed\n\t%s", got[i], want[i])
		}
	}
}

func runProgram(t *testing.T, version released.Version) (lines []string) {
	t.Helper()
	program, err := released.Build(version, "program", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("with the %s: %v, after\n%s", version, err, output)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}
