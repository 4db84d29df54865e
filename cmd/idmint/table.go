package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/idmint/idmint/cmd/idmint/internal/kind"
)

// table writes rows as aligned text, or as one JSON object a line. Text is
// aligned among the rows since the last flush.
type table struct {
	out    *bufio.Writer
	text   *tabwriter.Writer
	json   slog.Handler // nil for text; unlike a map, it keeps the order of the fields
	headed bool
}

func newTable(to io.Writer, asJSON bool) *table {
	out := bufio.NewWriter(to)
	t := &table{out: out, text: tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)}
	if asJSON {
		t.json = slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: onlyPresentFields})
	}
	return t
}

func onlyPresentFields(_ []string, field slog.Attr) slog.Attr {
	if field.Key == slog.LevelKey || field.Key == slog.MessageKey || field.Value.Any() == nil {
		return slog.Attr{}
	}
	return field
}

// add buffers a row. An error in writing is kept by t.out, and flush returns it.
func (t *table) add(row kind.Row) {
	if t.json != nil {
		record := slog.NewRecord(time.Time{}, slog.LevelInfo, "", 0)
		record.AddAttrs(row...)
		_ = t.json.Handle(context.Background(), record)
		return
	}
	headings, cells := make([]string, len(row)), make([]string, len(row))
	for i, field := range row {
		headings[i], cells[i] = field.Key, "-"
		if field.Value.Any() != nil {
			cells[i] = cmp.Or(field.Value.String(), `""`)
		}
	}
	if !t.headed {
		fmt.Fprintln(t.text, strings.ToUpper(strings.Join(headings, "\t")))
	}
	fmt.Fprintln(t.text, strings.Join(cells, "\t"))
	t.headed = true
}

func (t *table) flush() error { return cmp.Or(t.text.Flush(), t.out.Flush()) }
