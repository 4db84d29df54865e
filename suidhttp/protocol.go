package suidhttp

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

const (
	defaultDirectory = "/suid/"
	blocksFile       = "suid.json"
	healthFile       = "healthz"

	protocolMaxBlocks = 8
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
		err = suidblock.Check(blocks)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadReply, err)
	}
	return blocks, nil
}

func checkToken(token string) error {
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return errors.New("suidhttp: a bearer token must be printable ASCII, without spaces or line ends")
	}
	return nil
}
