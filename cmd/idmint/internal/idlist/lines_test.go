package idlist_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/idmint/idmint/cmd/idmint/internal/idlist"
)

func readLines(in io.Reader) (lines []idlist.Line, _ error) {
	for line, err := range idlist.Lines(in) {
		if err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func numbered(texts ...string) (lines []idlist.Line) {
	for i, text := range texts {
		lines = append(lines, idlist.Line{Number: i + 1, Text: text})
	}
	return lines
}

// wantLines reads the list both as a file gives it and as a slow pipe does.
func wantLines(t *testing.T, list string, want []idlist.Line) {
	t.Helper()
	for pace, in := range map[string]io.Reader{
		"at once":      strings.NewReader(list),
		"byte by byte": iotest.OneByteReader(strings.NewReader(list)),
	} {
		got, err := readLines(in)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got, want) {
			t.Errorf("read %s: got %+v, want %+v", pace, got, want)
		}
	}
}

func TestEveryLineEndCountsOnce(t *testing.T) {
	for name, list := range map[string]string{
		"LF":             "a\n\nb\n",
		"CRLF":           "a\r\n\r\nb\r\n",
		"CR":             "a\r\rb\r",
		"mixed":          "a\n\rb\r\n",
		"no last ending": "a\n\nb",
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, list, numbered("a", "", "b")) })
	}
}

func TestListsShorterThanAByteOrderMark(t *testing.T) {
	wantLines(t, "", nil)
	wantLines(t, "a", numbered("a"))
	wantLines(t, "\n", numbered(""))
}

func TestOnlyTheStartOfALongLineIsKept(t *testing.T) {
	longest := strings.Repeat("a", idlist.MaxLineBytes)
	want := numbered(longest, longest, "b")
	want[1].TooLong = true
	wantLines(t, longest+"\n"+longest+"a\nb\n", want)
}

func TestReadErrorDropsTheUnfinishedLine(t *testing.T) {
	broken := errors.New("broken pipe")
	for arrived, want := range map[string][]idlist.Line{"1": nil, "123\n45": numbered("123")} {
		got, err := readLines(io.MultiReader(strings.NewReader(arrived), iotest.ErrReader(broken)))
		if !errors.Is(err, broken) {
			t.Errorf("after %q: error = %v, want %v", arrived, err, broken)
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %q: got %+v, want %+v", arrived, got, want)
		}
	}
}

func TestLineIsYieldedWithoutReadingPastIt(t *testing.T) {
	for _, typed := range []string{"a\n", "a\r", "abc\n"} {
		in := io.MultiReader(strings.NewReader(typed), iotest.ErrReader(errors.New("read past the line")))
		if got, err := readLines(in); !slices.Equal(got, numbered(strings.TrimSpace(typed))) {
			t.Errorf("%q: got %+v before the error %q", typed, got, err)
		}
	}
}
