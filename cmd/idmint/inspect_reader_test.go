package main

import (
	"strings"
	"testing"
)

func wantText(t *testing.T, got result, text string) {
	t.Helper()
	if row := decodeRow(t, got); row["text"] != text {
		t.Errorf("text = %q, want %q", row["text"], text)
	}
}

func TestInspectExplainsSpreadsheetNumbers(t *testing.T) {
	for _, c := range []struct{ command, number string }{
		{"inspect snowflake44", "2.10092E+18"},
		{"inspect snowflake44", "2.1e18"},
		{"inspect suid --stored", "2,10092E+15"},
		{"inspect token --stored", "7.17078E+14"},
	} {
		pipeInto(c.number, strings.Fields(c.command)...).wantError(t, `line 1: "`+c.number+
			`" is a number that a spreadsheet has rounded, and the ID's last digits are lost: export the IDs again, into a column formatted as text`)
	}
}

func TestInspectReadsAnIDThatLooksLikeASpreadsheetNumberOnlyAsAnArgument(t *testing.T) {
	for kind, id := range map[string]string{"ron": "2E+18", "extended-token": "1.5E+18"} {
		pipeInto(id, "inspect", kind).wantErrorWith(t, "if it really is the ID, give it as an argument")
		wantText(t, idmint("inspect", kind, "--json", id), id)
	}
}

func TestInspectRefusesToGuessWhetherSingleQuotesArePartOfAName(t *testing.T) {
	pipeInto("'Abc'", "inspect", "extended-token").wantError(t,
		`line 1: 'Abc' is ambiguous, as a name may hold single quotes: write "'Abc'" to keep them, or "Abc" to drop them`)

	wantText(t, pipeInto(`"'Abc'"`, "inspect", "extended-token", "--json"), "'Abc'")
	wantText(t, pipeInto(`"Abc"`, "inspect", "extended-token", "--json"), "Abc")
	wantText(t, idmint("inspect", "extended-token", "--json", "'Abc'"), "'Abc'")
}

func TestInspectTrimsAPastedArgument(t *testing.T) {
	wantText(t, idmint("inspect", "token", "--json", ` "Admin" `), "Admin")
}

func TestInspectHintsAtTheCauseOfABadLine(t *testing.T) {
	for _, c := range []struct{ command, line, hint string }{
		{"inspect token", "14988417", "(if it is a database value, add --stored)"},
		{"inspect suid --stored", "1z4", "(if it is text, drop --stored)"},
		{"inspect ron --stored", "12345", "(if it is text, drop --stored)"},
		{"inspect snowflake44", "12,Alice", "(a line holds one ID, with no other columns or separators)"},
	} {
		pipeInto(c.line, strings.Fields(c.command)...).wantErrorWith(t, c.hint)
	}
}

func TestInspectNotesValidIDsThatMayNotBeWhatWasMeant(t *testing.T) {
	const (
		readAsText = "idmint: note: the digits were read as text; if they are database values, add --stored\n"
		rounded    = "idmint: note: 1 of 2 IDs have only zeros after their 15th digit, as if a spreadsheet had rounded them\n"
	)
	for _, c := range []struct{ name, command, list, note string }{
		{"suids of digits alone", "inspect suid", "1091\n2020\n", readAsText},
		{"extended tokens of digits alone", "inspect extended-token", "1091\n", readAsText},
		{"digits among other suids", "inspect suid", "1091\n1z4\n", ""},
		{"stored suids", "inspect suid --stored", "1091\n", ""},
		{"zeros in a short list", "inspect snowflake44", "2100917226765520000\n2100917226765523696\n", rounded},
		{"zeros by chance", "inspect snowflake44", "2100917226765520000\n" + strings.Repeat("2100917226765523696\n", 99), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := pipeInto(c.list, strings.Fields(c.command)...)
			got.want(t, result{stdout: got.stdout, stderr: c.note})
		})
	}
}
