package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/idmint/idmint/types"
)

const (
	scaleStep = 10              // how much more work the larger run has
	maxGrowth = 1.1 * scaleStep // allows for noise
)

const scaleLegend = `Each figure is the median of whole processes, start-up included. Memory is the peak resident set, which only Linux reports.
The target is met if ten times the work takes at most eleven times the time and the memory.`

func reportScale(ctx context.Context, s *settings, out io.Writer) error {
	rows := []row{
		scaleRow("insert/sqlite/Snowflake44", insertUsage("insert-snowflake44", onSQLite)),
		scaleRow("insert/sqlite/Suid", insertUsage("insert-suid", onSQLite)),
		scaleRow("insert/postgres/Snowflake44", insertUsage("insert-snowflake44", onPostgres)),
		scaleRow("insert/postgres/Suid", insertUsage("insert-suid", onPostgres)),
		scaleRow("stream/encode", encodeUsage),
		scaleRow("stream/decode", decodeUsage),
		scaleRow("inspect/table", inspectUsage()),
		scaleRow("inspect/json", inspectUsage("--json")),
	}
	small, large := s.count/scaleStep, s.count
	columns := []string{
		"Work", fmt.Sprint("Time at ", small), fmt.Sprint("Time at ", large), "Growth",
		fmt.Sprint("Memory at ", small), fmt.Sprint("Memory at ", large), "Growth", "Met",
	}
	return printTable(ctx, s, out, rows, columns, scaleLegend)
}

// usage is what one process took.
type usage struct{ nanos, peakBytes float64 }

type workload func(ctx context.Context, s *settings, count int) (usage, error)

func scaleRow(name string, work workload) row {
	return row{name, func(ctx context.Context, s *settings) ([][]string, error) {
		var nanos, peaks [2][]float64
		for range s.fewRounds() {
			for i, count := range []int{s.count / scaleStep, s.count} {
				used, err := work(ctx, s, count)
				if err != nil {
					return nil, err
				}
				nanos[i], peaks[i] = append(nanos[i], used.nanos), append(peaks[i], used.peakBytes)
			}
		}
		timeCells, timeMet := growth(nanos, formatNanos)
		memoryCells, memoryMet := growth(peaks, formatBytes)
		return [][]string{append(append(timeCells, memoryCells...), yesOrNo(timeMet && memoryMet))}, nil
	}}
}

func growth(runs [2][]float64, format func(float64) string) (cells []string, met bool) {
	small, large := median(runs[0]), median(runs[1])
	if small == 0 || large == 0 {
		return []string{"unknown", "unknown", ""}, true
	}
	return []string{format(small), format(large), fmt.Sprintf("%.1fx", large/small)}, large/small <= maxGrowth
}

// measureProcess polls for the peak memory. The figure that wait gives will not
// do: on Linux it starts from the parent's.
func measureProcess(cmd *exec.Cmd) (used usage, err error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return usage{}, err
	}
	status := fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for poll := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-poll:
			var kibibytes float64
			if _, err := fmt.Sscan(procField(status, "VmHWM"), &kibibytes); err == nil {
				used.peakBytes = 1024 * kibibytes
			}
		case err := <-ended:
			if err != nil {
				return usage{}, fmt.Errorf("%w: %s", err, &stderr)
			}
			used.nanos = float64(time.Since(start))
			return used, nil
		}
	}
}

func insertUsage(name string, e engine) workload {
	return func(ctx context.Context, s *settings, count int) (used usage, err error) {
		err = withDatabase(s, e, func(d database) error {
			used, err = job{name, count, e, d.withoutSync().dsn}.measure(ctx)
			return err
		})
		return used, err
	}
}

func streamFile(s *settings) string { return filepath.Join(s.dir, "stream.json") }

func encodeUsage(ctx context.Context, s *settings, count int) (usage, error) {
	return job{Name: "encode", Count: count, Place: streamFile(s)}.measure(ctx)
}

func decodeUsage(ctx context.Context, s *settings, count int) (usage, error) {
	if err := encodeStream(job{Count: count, Place: streamFile(s)}); err != nil {
		return usage{}, err
	}
	return job{Name: "decode", Count: count, Place: streamFile(s)}.measure(ctx)
}

func inspectUsage(flags ...string) workload {
	return func(ctx context.Context, s *settings, count int) (usage, error) {
		idmint, err := s.idmint(ctx)
		if err != nil {
			return usage{}, err
		}
		var list []byte
		for range count {
			list = append(must(types.NewSnowflake44().AppendText(list)), '\n')
		}
		var lines lineCounter
		inspect := exec.CommandContext(ctx, idmint, append([]string{"inspect", "snowflake44"}, flags...)...)
		inspect.Stdin, inspect.Stdout = bytes.NewReader(list), &lines
		used, err := measureProcess(inspect)
		if err == nil && int(lines) < count {
			err = fmt.Errorf("idmint inspect wrote %d lines for %d IDs", lines, count)
		}
		return used, err
	}
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
