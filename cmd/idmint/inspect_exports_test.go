package main

import (
	"slices"
	"strings"
	"testing"
)

// texts returns the first column of a table.
func texts(table string) (all []string) {
	for line := range strings.Lines(table) {
		all = append(all, strings.Fields(line)[0])
	}
	return all[min(1, len(all)):]
}

func TestNothingInAnExportPassesForAnID(t *testing.T) {
	for _, c := range []struct {
		command, list string
		status        int
		texts, stderr string
	}{
		{"suid", "id\n1024\n1028\n", 1, "", "line 2: 1024 is ambiguous: add --stored"},
		{"suid", "\"1024\"\nusers\n1028\n", 1, "", `line 1: "1024" is ambiguous`},
		{"suid", "Q3\n1024\n", 1, "33", "line 2: 1024 is ambiguous"},
		{"suid", strings.Repeat("1024\n", maxHeldLines) + "1z4\n", 1, "", "line 1: 1024 is ambiguous"},
		{"extended-token", "1091\n", 1, "", "line 1: 1091 is ambiguous"},
		{"suid --stored", "id\n1024\n1028\n", 0, "1b 104", "note: line 1 is a heading, and is skipped"},
		{"suid --text", "id\n104\n108\n", 0, "104 108", "note: line 1 is a heading"},
		{"suid", "104\n108\n10d\nshd\n110\n", 0, "104 108 10d shd 110", ""},
		{"suid", "lnk_1091\n", 1, "", "line 1: lnk_1091 is ambiguous"},
		{"suid", "lnk_123\nlnk_1z4\n", 0, "lnk_123 lnk_1z4", ""},
		{"suid --stored", "lnk_1091\n\"\"\n", 0, "lnk_123", "note: line 2 is an unset ID, and is skipped"},
		{"suid", "order_id\n1z4\n", 0, "1z4", "note: line 1 is a heading"},
		{"suid", "\"Order ID\"\n1z4\n", 0, "1z4", "note: line 1 is a heading"},
		{"ron", "orderId\n1+a\n", 0, "1+a", "note: line 1 is a heading"},
		{"suid", "key\n1z4\nkey\n", 0, "1z4 key", "note: line 1 is a heading"},
		{"snowflake44", "ID\n7\n", 0, "7", "note: line 1 is a heading"},
		{"suid", "1z4\nNULL\n\\N\n1z8\n", 0, "1z4 1z8", "note: line 2 is NULL, and is skipped"},
		{"token", "Open\nNULL\n", 0, "Open", "note: line 2 is NULL"},
		{"ron", "null\nlww\n", 0, "lww", "note: line 1 is NULL"},
		{"suid", "Orders\n\nid\n1z4\n", 1, "1z4", "line 1: Orders looks like a title"},
		{"ron", "Orders\n1+a\n", 1, "1+a", "line 1: Orders looks like a title"},
		{"suid", "1z4\nTotal\n", 1, "1z4", "line 2: Total looks like a title"},
		{"suid", "users\nuser_id\n1z4\n", 1, "users 1z4", "line 2: user_id looks like a title or a heading"},
		{"extended-token", "id,name\nOpen,5\n", 1, "", `line 2: Open,5 may be several columns, or quoted: if all of it is the name, write "Open,5"`},
		{"extended-token", "'Abc'\n", 1, "", "line 1: 'Abc' may be several columns, or quoted"},
		{"extended-token", "\"Open,5\"\n\"'Abc'\"\n\"\"\n", 0, `Open,5 'Abc' ""`, ""},
		{"snowflake44", "12,Alice\n", 1, "", "(a line holds one ID, with no other columns or separators)"},
		{"snowflake44", "2.10092E+18\n", 1, "", "2.10092E+18 is a number that a spreadsheet has rounded"},
		{"suid --stored", "2,10092E+15\n", 1, "", "a spreadsheet has rounded"},
		{"ron", "2E+18\n", 1, "", "a spreadsheet has rounded"},
		{"snowflake44", "2100917226765520000\n7\n", 0, "2100917226765520000 7", "note: line 1 has only zeros after its 15th digit"},
		{"token", "14988417\n", 1, "", "(if it is a database value, add --stored)"},
		{"suid --stored", "1z4\n", 1, "", "(if it is text, drop --stored)"},
		{"ron --stored", "12345\n", 1, "", "(if it is text, drop --stored)"},
	} {
		got := pipeInto(c.list, strings.Fields("inspect "+c.command)...)
		if got.status != c.status || !slices.Equal(texts(got.stdout), strings.Fields(c.texts)) ||
			!strings.Contains(got.stderr, c.stderr) || c.stderr == "" && got.stderr != "" {
			t.Errorf("%s of %.40q: got %+v, want status %d, the IDs %q and %q", c.command, c.list, got, c.status, c.texts, c.stderr)
		}
	}
}

func TestZerosByChanceGetNoNote(t *testing.T) {
	pipeInto("2100917226765523696\n2100917226765520000\n", "inspect", "snowflake44").output(t)
}

func TestAnArgumentIsNeverTakenForAHeadingOrANumber(t *testing.T) {
	for _, c := range [][2]string{{"ron", "2E+18"}, {"extended-token", "1.5E+18"}, {"extended-token", "'A,b'"}, {"suid", "id"}, {"token", "NULL"}} {
		if got := decodeRow(t, idmint("inspect", c[0], "--json", " "+c[1]))["text"]; got != c[1] {
			t.Errorf("the %s %s is read as %s", c[0], c[1], got)
		}
	}
}
