package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestMain(m *testing.M) {
	runJobIfChild()
	os.Exit(m.Run())
}

// runTiny returns the table's lines, by the name of their row.
func runTiny(t *testing.T, args ...string) map[string]string {
	t.Helper()
	var out strings.Builder
	tiny := []string{"-rounds", "1", "-sample", "1ns", "-load", "20ms", "-count", "1500"}
	if err := run(t.Context(), append(tiny, args...), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	lines := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^\| (\S+/\S+) \| (.*)$`).FindAllStringSubmatch(out.String(), -1) {
		lines[match[1]] += match[2]
	}
	return lines
}

func TestEveryRowRuns(t *testing.T) {
	for _, mode := range []struct {
		name    string
		rows    int
		figures string
	}{
		{"speed", 62, `^[\d.]+ \S?s \| [^|]+ \| [\d.]+ \S?s \| [\d.]+ \| [\d.]+ to [\d.]+ \| (none|≥ [\d.]+ \| \W*(yes|no))`},
		{"scale", 8, `^[\d.]+ \S?s \| [\d.]+ \S?s \| [\d.]+x \|`},
		{"size", 19, `^\S+( \| [\d.]+ MB){3} \| [1-9]\d+ \|$`},
	} {
		t.Run(mode.name, func(t *testing.T) {
			lines := runTiny(t, "-mode", mode.name)
			if len(lines) != mode.rows {
				t.Errorf("got %d rows, want %d", len(lines), mode.rows)
			}
			skipped := ""
			for name, line := range lines {
				if strings.HasPrefix(line, "skipped") {
					skipped = name + ": " + line
				} else if !regexp.MustCompile(mode.figures).MatchString(line) {
					t.Errorf("%s has no figures: %s", name, line)
				}
			}
			if skipped != "" {
				testdb.Skip(t, skipped)
			}
		})
	}
}

func TestHeadlineHasOnlySingleSQLiteInserts(t *testing.T) {
	lines := runTiny(t, "-mode", "headline", "-rows", "^(gorm|server)/.*/Snowflake44$|^typed/make")
	if len(lines) != 2 || lines["gorm/sqlite/single/Snowflake44"] == "" {
		t.Errorf("got %q", lines)
	}
}

func TestRowWithoutItsServerSaysSo(t *testing.T) {
	t.Setenv("IDMINT_POSTGRES_DSN", "")
	lines := runTiny(t, "-rows", "^server/postgres$")
	if len(lines) != 1 || !strings.HasPrefix(lines["server/postgres"], "skipped: set IDMINT_POSTGRES_DSN") {
		t.Errorf("got %q", lines)
	}
}

func TestCPUProfile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "cpu.prof")
	runTiny(t, "-rows", "^parse/Suid$", "-cpuprofile", file)
	if info, err := os.Stat(file); err != nil || info.Size() == 0 {
		t.Errorf("no profile: %v", err)
	}
}

func TestBadArguments(t *testing.T) {
	for args, want := range map[string]string{
		"-mode fast":    `unknown mode "fast"`,
		"-rows nothing": `no row matches "nothing"`,
		"-rounds 0":     "must be positive",
		"parse":         "select rows with -rows",
	} {
		if err := run(t.Context(), strings.Fields(args), new(strings.Builder)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", args, err, want)
		}
	}
}

func TestSamplesAreDistinctAndAtFullLength(t *testing.T) {
	for name, c := range map[string]struct {
		texts []string
		least int
	}{
		"Snowflake44": {textsOf(samples(drawSnowflake44)), 19},
		"Suid":        {mapped(samples(drawSuid), types.Suid.Base32), 11},
		"Token":       {mapped(samples(drawToken), types.Token.Raw), 12},
		"RONUUID":     {textsOf(samples(drawRONUUID)), 21},
	} {
		slices.Sort(c.texts)
		if len(slices.Compact(c.texts)) != sampleCount || slices.ContainsFunc(c.texts, func(text string) bool { return len(text) < c.least }) {
			t.Errorf("%s has a repeated or a short sample", name)
		}
	}
}
