package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv(beCommand) != "" {
		main()
	}
	// A developer's own settings must not steer the tests to a real store.
	os.Unsetenv(dbVariable)
	os.Unsetenv(tokenVariable)
	os.Exit(m.Run())
}

func TestHelpHasExamples(t *testing.T) {
	for _, command := range []string{"new", "inspect", "range", "sql", "serve", "advance"} {
		t.Run(command, func(t *testing.T) {
			help := idmint(command, "--help").output(t)
			wantContains(t, help, "Examples:\n  idmint "+command)
			idmint("help", command).wantOutput(t, help)
		})
	}
}

func TestNoArgumentsListsTheCommands(t *testing.T) {
	wantContains(t, idmint().output(t), "Available Commands:")
}

func TestVersion(t *testing.T) {
	line := idmint("version").output(t)
	if !regexp.MustCompile(`^idmint version \S+ go.+ \w+/\w+\n$`).MatchString(line) {
		t.Errorf("version = %q, want the module's version, Go's and the platform", line)
	}
	idmint("--version").wantOutput(t, line)
}

func TestFailureToWriteIsReported(t *testing.T) {
	for _, command := range []string{"new ron", "inspect token Admin", "range 2026-01-01 2026-02-01", "sql mysql", "version"} {
		t.Run(command, func(t *testing.T) {
			var stderr strings.Builder
			status := run(strings.Fields(command), nil, fullDisk{}, &stderr)
			result{status: status, stderr: stderr.String()}.wantError(t, "the disk is full")
		})
	}
}
