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
		"no last ending": "Admin\nHalloWelt",
		"blank lines":    "\nAdmin\n \t\n\nHalloWelt\n\n",
		"spaces":         "  Admin\t\n\u00a0HalloWelt \n",
		"quotes":         "\"Admin\"\n 'HalloWelt' \n",
		"joined files":   "\ufeffAdmin\r\n\ufeffHalloWelt\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			pipeInto(list, "inspect", "token").wantOutput(t, lines(tokenHeadings, adminRow, halloWeltRow))
		})
	}
}

func TestInspectNumbersBadLinesInEveryEncoding(t *testing.T) {
	for name, savedAs := range map[string]encoding.Encoding{
		"UTF-8":                   unicode.UTF8,
		"UTF-8 with a mark":       unicode.UTF8BOM,
		"UTF-16LE with a mark":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE without a mark": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"Windows-1252":            charmap.Windows1252,
	} {
		t.Run(name, func(t *testing.T) {
			list, err := savedAs.NewEncoder().String("Größe\r\n\r\nadmin\r\n“Admin”\r\n")
			if err != nil {
				t.Fatal(err)
			}
			pipeInto(list, "inspect", "token").want(t, result{
				status: 1,
				stdout: lines(tokenHeadings, "Größe         6255175              GRÖßE         5       0", adminRow),
				stderr: lines(`idmint: line 3: invalid Token "admin": a name starts with a capital and has no underscores: write "Admin"`),
			})
		})
	}
}

func TestInspectPrintsNothingForAnEmptyList(t *testing.T) {
	pipeInto("", "inspect", "suid").wantOutput(t, "")
}

func TestInspectGoesOnAfterAHugeLine(t *testing.T) {
	pipeInto(strings.Repeat("A", 1<<16)+"\nAdmin\n", "inspect", "token").want(t, result{
		status: 1,
		stdout: lines(tokenHeadings, adminRow),
		stderr: lines(`idmint: line 1: "` + strings.Repeat("A", 32) + `..." is over 4096 bytes long: put one ID on each line`),
	})
}

func TestInspectDropsALineThatAReadErrorCutShort(t *testing.T) {
	stdin := io.MultiReader(strings.NewReader("Admin\nHallo"), iotest.ErrReader(errors.New("the cable came out")))
	runWith(stdin, "inspect", "token").want(t, result{
		status: 1,
		stdout: lines(tokenHeadings, adminRow),
		stderr: lines("idmint: the cable came out"),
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
		result{stdout: stdout.String()}.wantOutput(t, lines(tokenHeadings, adminRow))
	})
}
