package main

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const beCommand = "IDMINT_TEST_BE_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beCommand) != "" {
		main()
	}
	os.Unsetenv(dbVariable)
	os.Unsetenv(tokenVariable)
	os.Exit(m.Run())
}

// expect runs the command, and looks for each text in its output and errors.
func expect(t *testing.T, stdin string, args []string, status int, texts ...string) {
	t.Helper()
	var out strings.Builder
	got := run(args, strings.NewReader(stdin), &out, &out)
	for _, text := range texts {
		if got != status || !strings.Contains(out.String(), text) || strings.Contains(out.String(), "hunter2") || strings.Contains(out.String(), "\x1b") {
			t.Errorf("%q: want status %d and %q, got %d and:\n%s", args, status, text, got, &out)
		}
	}
}

func TestCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		args, stdin string
		status      int
		want        string
	}{
		{"inspect suid --json 123", "", 0, `{"text":"123","stored":"1091","base32":"123","block":1,"id":16,"shard":3,"is_block":false}`},
		{"inspect suid 1091 --stored --json", "", 0, `"text":"123"`},
		{"inspect ron 1CQAneD+replica", "", 0, "2016-05-27T10:50:41.832Z"},
		{"inspect ron --stored 12345", "", 1, "drop --stored"},
		{"inspect snowflake44 -5", "", 1, "negative"},
		{"inspect token --json", `""`, 0, `"text":"","stored":"0"`},
		{"inspect token", "Gr\xf6\xdfe\xa0\r", 0, "Größe"},
		{"inspect token", "A\r\n\r\x1b[2J\n", 1, "line 3"},
		{"inspect token", strings.Repeat("A", 1<<20) + "\nAdmin", 1, "ADMIN"},
		{"inspect extended-token", "'Abc'", 1, "ambiguous"},
		{"inspect extended-token --json", `"'Abc'"`, 0, `"text":"'Abc'"`},
		{"inspect snowflake44", "2.10092E+18", 1, "spreadsheet"},
		{"inspect suid --stored", "2,10092E+18", 1, "spreadsheet"},
		{"inspect ron", "2E+18", 1, "spreadsheet"},
		{"inspect snowflake44", "2100917226765520000", 0, "spreadsheet"},
		{"range 1900-01-01 1900-01-01T01:00:01+01:00 --json", "", 0, `"bound":"high","text":"524288000"`},
		{"range 01/02/2026 now", "", 1, "not a time"},
		{"new token", "", 1, "chosen"},
		{"new ron", "", 0, "+"},
		{"new suid --db typo.db", "", 1, "--init"},
		{"new suid --db :memory: --init", "", 1, "memory"},
		{"new suid --db postgres://u:hunter2/x@127.0.0.1:1/d", "", 1, "not a valid URL"},
		{"new suid --db postgres://127.0.0.1:1/d?password=hunter2&sslmode=x", "", 1, "sslmode"},
		{"new suid --init --db u:hunter2@tcp(127.0.0.1:1)/d", "", 1, "known form"},
		{"serve -db=mysql://u:hunter2@127.0.0.1:1/d", "", 1, "unknown shorthand"},
		{"serve --db ids.db --init", "", 1, "--shard is required"},
		{"advance --db ids.db --shard 0 123", "", 1, "ambiguous"},
		{"sql postgres", "", 0, "FUNCTION"},
		{"sql mysql", "", 0, "DELIMITER"},
		{"sql sqlite --column status", "", 0, "`status`"},
		{"completion bash", "", 0, "__start_idmint"},
		{"version", "", 0, "idmint version"},
	} {
		expect(t, c.stdin, strings.Fields(c.args), c.status, c.want)
	}
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("made the files %v", files)
	}
}

func TestInspectReadsUTF16(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			list, _ := unicode.UTF16(order, mark).NewEncoder().String("“Größe”\r\n\r\n Admin")
			expect(t, list, []string{"inspect", "token", "--json"}, 0, `"text":"Größe"`, `"text":"Admin"`)
		}
	}
}
