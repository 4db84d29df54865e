package main

import (
	"strings"
	"testing"
)

func TestWrongArgumentsShowTheUsage(t *testing.T) {
	idmint("range", "now").want(t, result{status: 1, stderr: joinLines(
		"idmint: accepts 2 arg(s), received 1",
		"Usage: idmint range FROM TO [flags]",
		`See "idmint range --help"`,
	)})
}

func TestUnknownFlagShowsTheUsage(t *testing.T) {
	idmint("new", "ron", "--json").want(t, result{status: 1, stderr: joinLines(
		"idmint: unknown flag: --json",
		"Usage: idmint new KIND [flags]",
		`See "idmint new --help"`,
	)})
}

func TestIDTakenForAFlagGetsAHint(t *testing.T) {
	const hint = "(if it is an ID, put -- before it)"
	idmint("inspect", "extended-token", "-a").wantErrorWith(t, hint)
	idmint("advance", "--shard", "0", "--stored", "-4").wantErrorWith(t, hint)
}

func TestUnknownCommandFails(t *testing.T) {
	const message = `unknown command "frobnicate" for "idmint"`
	idmint("frobnicate").wantErrorWith(t, message)
	idmint("help", "frobnicate").wantErrorWith(t, message)
}

func TestCompletionPrintsAScript(t *testing.T) {
	for _, shell := range []string{"bash", "fish", "powershell", "zsh"} {
		wantContains(t, idmint("completion", shell).output(t), "# "+shell+" completion")
	}
}

func TestCompletionNeedsAKnownShell(t *testing.T) {
	const message = "completion needs a shell: bash, fish, powershell or zsh"
	idmint("completion").wantError(t, message)
	idmint("completion", "bsh").wantError(t, message)
}

func TestCompletionOffersWords(t *testing.T) {
	const noFiles = ":4" // cobra's directive to the shell
	for typed, want := range map[string]string{
		"inspect ":       joinLines("snowflake44", "token", "extended-token", "suid", "ron", "masked", noFiles),
		"inspect token ": joinLines(noFiles),
		"sql ":           joinLines("postgres", "mysql", "sqlite", noFiles),
		"range --kind ":  joinLines("snowflake44", "ron", noFiles),
	} {
		if got := idmint(strings.Split("__complete "+typed, " ")...).stdout; got != want {
			t.Errorf("after %q: offered %q, want %q", typed, got, want)
		}
	}
}
