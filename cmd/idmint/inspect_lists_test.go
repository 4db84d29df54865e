package main

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestInspectReadsListsAsPeopleSaveThem(t *testing.T) {
	for name, list := range map[string]string{
		"LF":             "Admin\nHalloWelt\n",
		"CRLF":           "Admin\r\nHalloWelt\r\n",
		"CR":             "Admin\rHalloWelt\r",
		"no last ending": "Admin\nHalloWelt",
		"blank lines":    "\nAdmin\n \t\n\nHalloWelt\n\n",
		"spaces":         "  Admin\t\n\u00a0HalloWelt \n",
		"quotes":         "\"Admin\"\n \" HalloWelt\" \n",
		"joined files":   "\ufeffAdmin\r\n\ufeffHalloWelt\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			pipeInto(list, "inspect", "token").wantOutput(t, joinLines(tokenHeadings, adminRow, halloWeltRow))
		})
	}
}

func TestInspectNumbersBadLinesInEveryEncoding(t *testing.T) {
	for name, savedAs := range map[string]encoding.Encoding{
		"UTF-8":                unicode.UTF8,
		"UTF-8 with a mark":    unicode.UTF8BOM,
		"UTF-16LE with a mark": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with a mark": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			list, err := savedAs.NewEncoder().String("Größe\r\n\r\nadmin\r\nAdmin\r\n")
			if err != nil {
				t.Fatal(err)
			}
			pipeInto(list, "inspect", "token").want(t, result{
				status: 1,
				stdout: joinLines(tokenHeadings, "Größe         6255175              GRÖßE         5       0", adminRow),
				stderr: joinLines(`idmint: line 3: invalid Token "admin": a name starts with a capital and has no underscores: write "Admin"`),
			})
		})
	}
}

func TestInspectPrintsNothingForAnEmptyList(t *testing.T) {
	pipeInto("", "inspect", "suid").wantOutput(t, "")
}

func TestInspectRefusesOtherEncodings(t *testing.T) {
	for _, savedAs := range []encoding.Encoding{charmap.Windows1252, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)} {
		list, err := savedAs.NewEncoder().String("Größe")
		if err != nil {
			t.Fatal(err)
		}
		pipeInto(list, "inspect", "token").wantErrorWith(t, "line 1: it is not UTF-8: save the list as UTF-8")
	}
}

func TestInspectStopsAtAHugeLine(t *testing.T) {
	pipeInto("Admin\n"+strings.Repeat("A", 1<<16)+"\nAdmin\n", "inspect", "token").want(t, result{
		status: 1,
		stdout: joinLines(tokenHeadings, adminRow),
		stderr: joinLines("idmint: line 2 is over 4096 bytes long"),
	})
}

// The output keeps pace with the input, so nothing piles up in memory.
func TestInspectHoldsFewRowsOfALongList(t *testing.T) {
	const rows = 20_000
	var stdout sharedBuffer
	var printed int
	atEnd := readerFunc(func([]byte) (int, error) {
		printed = strings.Count(stdout.String(), "\n")
		return 0, io.EOF
	})
	run([]string{"inspect", "suid"}, io.MultiReader(strings.NewReader(strings.Repeat("123\n1z4\n", rows/2)), atEnd), &stdout, io.Discard)
	if printed != rows+1 {
		t.Errorf("%d lines were printed before the input ended, want %d", printed, rows+1)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestInspectDropsALineThatAReadErrorCutShort(t *testing.T) {
	stdin := io.MultiReader(strings.NewReader("Admin\nHallo"), iotest.ErrReader(errors.New("the cable came out")))
	runWith(stdin, "inspect", "token").want(t, result{
		status: 1,
		stdout: joinLines(tokenHeadings, adminRow),
		stderr: joinLines("idmint: the cable came out"),
	})
}

func TestInspectAnswersBeforeItsInputEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, keyboard := io.Pipe()
		defer keyboard.Close()
		var stdout sharedBuffer
		go run([]string{"inspect", "token"}, stdin, &stdout, io.Discard)

		if _, err := io.WriteString(keyboard, "Admin\n"); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		result{stdout: stdout.String()}.wantOutput(t, joinLines(tokenHeadings, adminRow))
	})
}
