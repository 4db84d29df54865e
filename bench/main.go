// Bench measures idmint beside other ID libraries, and prints Markdown tables.
//
//	go run .                  speed, against the targets
//	go run . -mode headline   the same, for the default path and work in memory
//	go run . -mode scale      time and peak memory at 100,000 and 1,000,000
//	go run . -mode size       table and index size for a million rows
//	go run . -rows '^parse/' -rounds 51 -cpuprofile cpu.prof
//
// Rows on a database server need IDMINT_POSTGRES_DSN or IDMINT_MARIADB_DSN. They
// work in a schema of their own, and drop it afterwards.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime/pprof"
	"syscall"
	"time"
)

// settings says what to measure, and for how long.
type settings struct {
	rows   *regexp.Regexp
	rounds int
	sample time.Duration // the least time of one contender in one round
	load   time.Duration // how long one round loads the block server
	count  int           // the larger size of the scale mode, and the rows of the size mode

	dir     string // for temporary files
	command string // the idmint command, once it is built
}

var modes = map[string]func(context.Context, *settings, io.Writer) error{
	"speed":    reportSpeed,
	"headline": reportHeadline,
	"scale":    reportScale,
	"size":     reportSize,
}

func main() {
	runJobIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	s := &settings{rows: regexp.MustCompile("")}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	mode := flags.String("mode", "speed", "what to measure: speed, headline, scale or size")
	profile := flags.String("cpuprofile", "", "write a CPU profile to this `file`, with the label \"contender\"")
	flags.TextVar(s.rows, "rows", s.rows, "measure only the rows that match this `regexp`")
	flags.IntVar(&s.rounds, "rounds", 21, "rounds for each row; GORM rows take 8 times as many, and long rows a seventh")
	flags.DurationVar(&s.sample, "sample", 8*time.Millisecond, "the least time of one contender in one round")
	flags.DurationVar(&s.load, "load", time.Second, "how long one round loads the block server")
	flags.IntVar(&s.count, "count", 1_000_000, "rows or IDs in the scale and size modes")
	_ = flags.Parse(args) // it exits on an error

	report, known := modes[*mode]
	switch {
	case !known:
		return fmt.Errorf("unknown mode %q: use speed, headline, scale or size", *mode)
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: select rows with -rows", flags.Arg(0))
	case s.rounds < 1 || s.sample <= 0 || s.load <= 0 || s.count < scaleStep:
		return fmt.Errorf("-rounds, -sample and -load must be positive, and -count at least %d", scaleStep)
	}

	if s.dir, err = os.MkdirTemp("", "idmint-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	if *profile != "" {
		file, createErr := os.Create(*profile)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return report(ctx, s, out)
}

// fewRounds is the rounds of a row whose one round is long.
func (s *settings) fewRounds() int { return max(1, s.rounds/7) }

// manyRounds is the rounds of a row that must resolve a few percent.
func (s *settings) manyRounds() int { return 8 * s.rounds }
