package suidhttp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

const (
	sourceTimeout  = 5 * time.Second
	allowedMethods = "GET, HEAD, OPTIONS"
)

// HandlerConfig configures [NewHandler]. The zero value serves the plain protocol.
type HandlerConfig struct {
	// Token, unless it is empty, is the bearer token that a request for blocks
	// must carry. The health route needs none.
	Token string

	// CORSOrigins are the other sites whose pages may read replies, such as
	// "https://app.example.com", or "*" for all.
	CORSOrigins []string

	// MaxBlocks caps the blocks of one reply. The default is the protocol's 8,
	// and the most is 1,024.
	MaxBlocks int

	// Logger gets the source's errors, which a reply never shows. The default
	// is [slog.Default].
	Logger *slog.Logger
}

type handler struct {
	source    types.SuidSource
	group     groupCommit
	token     string
	origins   origins
	maxBlocks int
	logger    *slog.Logger
}

// NewHandler returns a handler that serves the blocks of source. It routes by the
// last element of the path, so it can be mounted anywhere; clients look for it at
// "/suid/" unless told otherwise.
//
//	suid.json?blocks=N   200 with N blocks
//	healthz              200, and reserves nothing
//
// If source has a method Ping(context.Context) error, the health route calls it.
// When the source fails or takes over five seconds, either route answers 503 with
// Retry-After. Requests that arrive during one call of the source share the next.
func NewHandler(source types.SuidSource, config HandlerConfig) (http.Handler, error) {
	if source == nil {
		return nil, errors.New("suidhttp: the handler needs a source of blocks")
	}
	if config.MaxBlocks < 0 || config.MaxBlocks > suidblock.MaxPerRequest {
		return nil, fmt.Errorf("suidhttp: the cap on blocks is from 1 to %d, not %d", suidblock.MaxPerRequest, config.MaxBlocks)
	}
	if err := checkToken(config.Token); err != nil {
		return nil, err
	}
	allowed, err := parseOrigins(config.CORSOrigins)
	if err != nil {
		return nil, err
	}
	logger := cmp.Or(config.Logger, slog.Default())
	return &handler{
		source:    source,
		group:     groupCommit{source: source, logger: logger},
		token:     config.Token,
		origins:   allowed,
		maxBlocks: cmp.Or(config.MaxBlocks, protocolMaxBlocks),
		logger:    logger,
	}, nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store") // a cached reply is a duplicated block
	w.Header().Set("X-Content-Type-Options", "nosniff")
	h.origins.setHeaders(w.Header(), r)

	switch route := path.Base(r.URL.Path); {
	case route != blocksFile && route != healthFile:
		http.NotFound(w, r)
	case r.Method == http.MethodOptions:
		w.Header().Set("Allow", allowedMethods)
		w.WriteHeader(http.StatusNoContent)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", allowedMethods)
		http.Error(w, "use GET", http.StatusMethodNotAllowed)
	case route == healthFile:
		h.serveHealth(w, r)
	case !h.authorized(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the bearer token is missing or wrong", http.StatusUnauthorized)
	case r.Method == http.MethodHead:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusOK)
	default:
		h.serveBlocks(w, r)
	}
}

func (h *handler) authorized(r *http.Request) bool {
	if h.token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	// Comparing digests hides the token's length too.
	got, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(h.token))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func (h *handler) serveBlocks(w http.ResponseWriter, r *http.Request) {
	// Atoi gives 0 for what it cannot read, and the nearest int for an overflow.
	n, _ := strconv.Atoi(r.URL.Query().Get("blocks"))
	ctx, cancel := context.WithTimeout(r.Context(), sourceTimeout)
	defer cancel()
	blocks := h.group.reserve(ctx, min(max(n, 1), h.maxBlocks))
	body, err := json.Marshal(blocks)
	if len(blocks) == 0 || err != nil {
		unavailable(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // blocks that never arrive are only a gap
}

func (h *handler) serveHealth(w http.ResponseWriter, r *http.Request) {
	if source, ok := h.source.(interface{ Ping(context.Context) error }); ok {
		ctx, cancel := context.WithTimeout(r.Context(), sourceTimeout)
		defer cancel()
		if err := source.Ping(ctx); err != nil {
			h.logger.ErrorContext(ctx, "the Suid block store is not healthy", "error", err)
			unavailable(w)
			return
		}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "ok\n")
}

func unavailable(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, "the block store is unavailable", http.StatusServiceUnavailable)
}
