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
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/ctxlock"
	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

const (
	blocksFile = "suid.json"
	healthFile = "healthz"

	protocolMaxBlocks = 8
	sourceTimeout     = 5 * time.Second
	allowedMethods    = "GET, HEAD, OPTIONS"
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
	groupCommit
	token     string
	origins   origins
	maxBlocks int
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
	allowed, err := parseOrigins(config.CORSOrigins)
	if err := cmp.Or(checkToken(config.Token), err); err != nil {
		return nil, err
	}
	return &handler{
		groupCommit: groupCommit{source: source, logger: cmp.Or(config.Logger, slog.Default()), turn: ctxlock.New()},
		token:       config.Token,
		origins:     allowed,
		maxBlocks:   cmp.Or(config.MaxBlocks, protocolMaxBlocks),
	}, nil
}

func checkToken(token string) error {
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return errors.New("suidhttp: a bearer token must be printable ASCII, without spaces or line ends")
	}
	return nil
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store") // a cached reply is a duplicated block
	w.Header().Set("X-Content-Type-Options", "nosniff")
	h.origins.setHeaders(w.Header(), r)
	ctx, cancel := context.WithTimeout(r.Context(), sourceTimeout)
	defer cancel()
	r = r.WithContext(ctx)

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
	blocks := h.reserve(r.Context(), min(max(n, 1), h.maxBlocks))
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
		if err := source.Ping(r.Context()); err != nil {
			h.logger.ErrorContext(r.Context(), "the Suid block store is not healthy", "error", err)
			unavailable(w)
			return
		}
	}
	_, _ = io.WriteString(w, "ok\n")
}

func unavailable(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, "the block store is unavailable", http.StatusServiceUnavailable)
}

const anyOrigin = "*"

// origins is the set of sites that CORS lets read replies.
type origins map[string]bool

// parseOrigins writes each origin as a browser sends it, and refuses one that
// could never match.
func parseOrigins(list []string) (origins, error) {
	allowed := make(origins)
	for _, given := range list {
		origin := strings.TrimSuffix(strings.ToLower(given), "/")
		if origin != anyOrigin {
			u, err := url.Parse(origin)
			if err != nil || u.Host == "" || origin != u.Scheme+"://"+u.Host || strings.Contains(origin, "*") {
				return nil, fmt.Errorf(`suidhttp: %q is not an origin: write it like "https://app.example.com", or "*" for all`, given)
			}
			origin = strings.TrimSuffix(origin, defaultPorts[u.Scheme])
		}
		allowed[origin] = true
	}
	return allowed, nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

func (allowed origins) setHeaders(header http.Header, r *http.Request) {
	if len(allowed) == 0 {
		return
	}
	header.Add("Vary", "Origin")
	origin := r.Header.Get("Origin")
	if allowed[anyOrigin] {
		origin = anyOrigin
	}
	if !allowed[origin] {
		return
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Retry-After")
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", allowedMethods)
		header.Set("Access-Control-Allow-Headers", "Authorization, Cache-Control, Content-Type, Pragma, X-Requested-With")
		header.Set("Access-Control-Max-Age", "3600")
	}
}
