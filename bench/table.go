package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// row is one named measurement. It returns lines of cells, without the name.
type row struct {
	name    string
	measure func(context.Context, *settings) ([][]string, error)
}

// printTable measures the selected rows, and prints each as soon as it is done.
func printTable(ctx context.Context, s *settings, out io.Writer, rows []row, columns []string, legend string) error {
	rows = slices.DeleteFunc(rows, func(r row) bool { return !s.rows.MatchString(r.name) })
	if len(rows) == 0 {
		return fmt.Errorf("no row matches %q", s.rows)
	}
	printLine := func(cells ...string) {
		cells = append(cells, make([]string, len(columns)-len(cells))...)
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
	fmt.Fprintf(out, "%s\n\n", hardware())
	printLine(columns...)
	printLine(slices.Repeat([]string{"---"}, len(columns))...)
	for _, r := range rows {
		lines, err := r.measure(ctx, s)
		if missing := new(noServerError); errors.As(err, missing) {
			lines = [][]string{{"skipped: " + missing.Error()}}
		} else if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		for _, cells := range lines {
			printLine(append([]string{r.name}, cells...)...)
		}
	}
	_, err := fmt.Fprintf(out, "\n%s\n", legend)
	return err
}

func hardware() string {
	processor := procField("/proc/cpuinfo", "model name")
	if processor == "" {
		processor = "Unknown processor"
	}
	return fmt.Sprintf("%s, %d CPUs (GOMAXPROCS %d), %s/%s, %s",
		processor, runtime.NumCPU(), runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

var procLine = regexp.MustCompile(`(?m)^(.+?)[ \t]*:[ \t]*(.*)$`)

// procField reads a field of a Linux status file. It returns "" if there is none.
func procField(file, name string) string {
	data, _ := os.ReadFile(file)
	for _, match := range procLine.FindAllSubmatch(data, -1) {
		if string(match[1]) == name {
			return string(match[2])
		}
	}
	return ""
}

func formatNanos(nanos float64) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{time.Second, "s"}, {time.Millisecond, "ms"}, {time.Microsecond, "µs"}} {
		if nanos >= float64(unit.size) {
			return fmt.Sprintf("%.2f %s", nanos/float64(unit.size), unit.name)
		}
	}
	return fmt.Sprintf("%.1f ns", nanos)
}

func formatBytes(bytes float64) string { return fmt.Sprintf("%.1f MB", bytes/1e6) }

func yesOrNo(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}
