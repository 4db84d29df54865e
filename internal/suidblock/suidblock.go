// Package suidblock holds the rules for a list of Suid blocks, which stores,
// servers, clients and generators share.
package suidblock

import (
	"errors"
	"fmt"
	"slices"
)

// MaxPerRequest is the most blocks that one reservation or one reply holds.
const MaxPerRequest = 1024

// suid is types.Suid, whose package imports this one.
type suid interface {
	~int64
	IsValid() bool
	IsBlock() bool
	Block() int64
}

// Check refuses a list whose holder could make an ID twice.
func Check[S suid](blocks []S) error {
	if len(blocks) == 0 {
		return errors.New("it is empty")
	}
	var previous S
	for _, block := range slices.Sorted(slices.Values(blocks)) {
		switch {
		case !block.IsValid() || !block.IsBlock():
			return fmt.Errorf("%v is not a block suid", block)
		case block.Block() == 0:
			return errors.New("it has a null or block 0, which is never handed out")
		case block == previous:
			return fmt.Errorf("it has %v twice", block)
		}
		previous = block
	}
	return nil
}
