package suidhttp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/idmint/idmint/types"
)

const (
	defaultDirectory = "/suid/"
	blocksFile       = "suid.json"
	healthFile       = "healthz"

	protocolMaxBlocks = 8
	highestMaxBlocks  = 1024
	maxReplyBytes     = 64 << 10 // four times the longest reply of a handler
)

var errBadReply = errors.New("the reply is not a list of blocks")

// readReply returns the blocks of a reply. Its error wraps errBadReply unless
// the connection failed.
func readReply(body io.Reader) ([]types.Suid, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxReplyBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if len(data) > maxReplyBytes {
		return nil, fmt.Errorf("%w: it is longer than %d bytes", errBadReply, maxReplyBytes)
	}
	var blocks []types.Suid
	if err = json.Unmarshal(data, &blocks); err == nil {
		err = checkBlocks(blocks)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadReply, err)
	}
	return blocks, nil
}

// checkBlocks refuses a list whose holder could make an ID twice.
func checkBlocks(blocks []types.Suid) error {
	if len(blocks) == 0 {
		return errors.New("it is empty")
	}
	var previous types.Suid
	for _, block := range slices.Sorted(slices.Values(blocks)) {
		switch {
		case !block.IsValid() || !block.IsBlock():
			return fmt.Errorf("%s is not a block suid", block)
		case block.Block() == 0:
			return errors.New("it has a null or block 0, which is never handed out")
		case block == previous:
			return fmt.Errorf("it has %s twice", block)
		}
		previous = block
	}
	return nil
}

func checkToken(token string) error {
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return errors.New("suidhttp: a bearer token must be printable ASCII, without spaces or line ends")
	}
	return nil
}
