package suidhttp

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/idmint/idmint/types"
)

var goodReplies = map[string][]types.Suid{
	`["1b","2b"]`:              {1024, 2048},
	`["2b","1b"]`:              {2048, 1024},
	`["1b1"]`:                  {32769}, // as the Java server writes it
	`[ "Suid:1L", "\u0032q" ]`: {1025, 2051},
}

var badReplies = map[string]string{
	"nothing":                    ``,
	"a page":                     `<html>`,
	"null":                       `null`,
	"an object":                  `{}`,
	"a bare block":               `"1b"`,
	"an empty list":              `[]`,
	"an unfinished list":         `["1b"`,
	"two lists":                  `["1b"]["2b"]`,
	"a nested list":              `[["1b"]]`,
	"a null block":               `[null]`,
	"a number":                   `[1024]`,
	"block 0":                    `["0"]`,
	"block 0 of shard 1":         `["1"]`,
	"an ID inside a block":       `["1z4"]`,
	"one block written two ways": `["1b","100"]`,
	"a block out of range":       `["zzzzzzzzzzzb"]`,
}

func TestReadReplyReadsAListOfBlocks(t *testing.T) {
	for reply, want := range goodReplies {
		got, err := readReply(strings.NewReader(reply))
		if err != nil {
			t.Errorf("%s: %v", reply, err)
		} else if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", reply, got, want)
		}
	}
}

func TestReadReplyRefusesAnythingElse(t *testing.T) {
	for name, reply := range badReplies {
		if _, err := readReply(strings.NewReader(reply)); !isRefusal(err) {
			t.Errorf("%s: error = %v, want a refusal", name, err)
		}
	}
}

func TestReadReplyStopsAt64KiB(t *testing.T) {
	const list = `["1b"]`
	longest := list + strings.Repeat(" ", 64<<10-len(list))
	if _, err := readReply(strings.NewReader(longest)); err != nil {
		t.Errorf("at the limit: %v", err)
	}

	tooLong := strings.NewReader(longest + "  ")
	if _, err := readReply(tooLong); !isRefusal(err) {
		t.Errorf("over the limit: error = %v, want a refusal", err)
	}
	if tooLong.Len() == 0 {
		t.Error("the whole reply was read")
	}
}

func FuzzReadReply(f *testing.F) {
	for reply := range goodReplies {
		f.Add([]byte(reply))
	}
	for _, reply := range badReplies {
		f.Add([]byte(reply))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		blocks, err := readReply(bytes.NewReader(data))
		if err != nil {
			if !isRefusal(err) {
				t.Errorf("error = %v, want a refusal", err)
			}
			if blocks != nil {
				t.Errorf("returned %v with an error", blocks)
			}
			return
		}

		seen := map[types.Suid]bool{}
		for _, block := range blocks {
			switch {
			case seen[block]:
				t.Errorf("accepted %s twice", block)
			case block < 1<<10 || block > types.MaxSuid:
				t.Errorf("accepted %d, which is out of range", block)
			case block.ID() != 0:
				t.Errorf("accepted %s, which is not a block", block)
			}
			seen[block] = true
		}

		written, err := json.Marshal(blocks)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := readReply(bytes.NewReader(written)); !slices.Equal(again, blocks) {
			t.Errorf("%s came back as %v, %v", written, again, err)
		}
	})
}
