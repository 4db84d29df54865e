package table_test

import (
	"strings"
	"testing"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/table"
)

var columns = []table.Column{{Name: "name", Width: 6}, {Name: "size", Width: 4}, {Name: "is_new"}}

func render(t *testing.T, asJSON bool, rows ...table.Row) string {
	t.Helper()
	var out strings.Builder
	w := table.NewWriter(&out, columns, asJSON)
	for _, row := range rows {
		if err := w.Write(row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var rows = []table.Row{
	{table.Text("Größe"), table.Number(12), table.Bool(true)},
	{table.Text(""), {}, table.Bool(false)},
	{table.Text(`<too "wide">`), table.Number(int64(-1)), {}},
}

func TestTextIsAlignedByCharacters(t *testing.T) {
	const want = `NAME    SIZE  IS_NEW
Größe   12    true
""      -     false
<too "wide">  -1    -
`
	if got := render(t, false, rows...); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestFirstRowWidensItsColumns(t *testing.T) {
	const want = `NAME          SIZE  IS_NEW
<too "wide">  -1    -
Größe         12    true
`
	if got := render(t, false, rows[2], rows[0]); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestJSONKeepsTypesAndLeavesOutAbsentCells(t *testing.T) {
	const want = `{"name":"Größe","size":12,"is_new":true}
{"name":"","is_new":false}
{"name":"<too \"wide\">","size":-1}
`
	if got := render(t, true, rows...); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestNoRowsMeansNoHeadings(t *testing.T) {
	if got := render(t, false); got != "" {
		t.Errorf("got %q, want nothing", got)
	}
}

func TestTimeIsInUTCAndLosesNoDigits(t *testing.T) {
	berlin := time.FixedZone("CET", 3600)
	for nanoseconds, want := range map[int]string{
		0:           "2026-01-31T08:30:00.000Z",
		250_000_000: "2026-01-31T08:30:00.250Z",
		250_000_100: "2026-01-31T08:30:00.2500001Z",
	} {
		if got := table.Time(time.Date(2026, time.January, 31, 9, 30, 0, nanoseconds, berlin)); got != table.Text(want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
