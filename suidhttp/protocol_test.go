package suidhttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/idmint/idmint/types"
)

var badReplies = []string{
	``, `null`, `[]`, `{}`, `"1b"`, `[null]`, `["0"]`, `["1"]`, `[1024]`, `["1z4"]`, `["1b","100"]`,
	`["1b"]["2b"]`, `["1b"`, `[["1b"]]`, `["zzzzzzzzzzzb"]`, `<html>`,
}

func FuzzReadReply(f *testing.F) {
	for _, seed := range append([]string{`["1b","2b"]`, ` [ "Suid:1L", "\u0032q" ] `}, badReplies...) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		blocks, err := readReply(bytes.NewReader(data))
		if err != nil {
			if !errors.Is(err, errBadReply) || blocks != nil {
				t.Fatalf("got %v, %v", blocks, err)
			}
			return
		}
		seen := map[types.Suid]bool{}
		for _, block := range blocks {
			if seen[block] || block < 1024 || block > types.MaxSuid || block.ID() != 0 {
				t.Fatalf("accepted %q", data)
			}
			seen[block] = true
		}
		text, _ := json.Marshal(blocks)
		if again, err := readReply(bytes.NewReader(text)); err != nil || !slices.Equal(again, blocks) {
			t.Fatalf("%q came back as %v, %v", data, again, err)
		}
	})
}
