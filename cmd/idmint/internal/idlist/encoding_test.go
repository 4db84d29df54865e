package idlist_test

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEveryEncodingGivesTheSameLines(t *testing.T) {
	for name, savedAs := range map[string]encoding.Encoding{
		"UTF-8":                   unicode.UTF8,
		"UTF-8 with a mark":       unicode.UTF8BOM,
		"UTF-16LE with a mark":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with a mark":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE without a mark": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE without a mark": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE with a mark":    utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"UTF-32BE with a mark":    utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		"Windows-1252":            charmap.Windows1252,
	} {
		t.Run(name, func(t *testing.T) {
			list, err := savedAs.NewEncoder().String("Größe\r\n\r\n“Übung”\r\n")
			if err != nil {
				t.Fatal(err)
			}
			wantLines(t, list, numbered("Größe", "", "“Übung”"))
		})
	}
}

func TestOneWindows1252LineDoesNotSpoilUTF8Ones(t *testing.T) {
	wantLines(t, "Größe\nGr\xf6\xdfe\nGröße\n", numbered("Größe", "Größe", "Größe"))
}

func TestHalfAUTF16CharacterIsNotDroppedSilently(t *testing.T) {
	wantLines(t, "\xff\xfe1\x002\x003", numbered("12\ufffd"))
}

func TestByteOrderMarkAloneIsAnEmptyList(t *testing.T) {
	wantLines(t, "\ufeff", nil)
	wantLines(t, "\xff\xfe", nil)
}
