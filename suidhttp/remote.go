package suidhttp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/internal/suidblock"
	"github.com/idmint/idmint/types"
)

const (
	maxReplyBytes  = 64 << 10 // four times the longest reply of a handler
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 2 * time.Second
	// Retry-After is capped, so that one wrong header cannot disable a server for good.
	longestRetryAfter = 5 * time.Minute
)

// server is what a client knows of one block server.
type server struct {
	url  url.URL
	name string // the URL without password or query, for messages

	// Only the request under way uses these.
	timedOut   bool
	retryAfter time.Duration

	// The client's lock guards the rest.
	busy     bool
	askedAt  time.Time
	readyAt  time.Time
	backoff  time.Duration
	failure  error  // of the last request
	finished uint64 // the client's count when that request ended
}

// refusal is a failure that a retry would meet again.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

func newServer(address string) (*server, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		// The address may hold a password, and url.Parse would quote it.
		return nil, errors.New("its address is not a URL like http://HOST:PORT or https://HOST")
	}
	if u.User == nil && strings.Contains(address, "@") {
		// The user would pass for the host, and the password for a port and a path.
		return nil, errors.New("its address has an @ after the host: percent-encode it, or any / ? or # in a password")
	}
	if u.Path == "" || u.Path == "/" {
		u.Path = "/suid/"
	}
	if !strings.HasSuffix(u.Path, ".json") {
		u = u.JoinPath(blocksFile)
	}
	return &server{url: *u, name: u.Scheme + "://" + u.Host + u.EscapedPath()}, nil
}

func (s *server) request(ctx context.Context, client *http.Client, token string, n int) ([]types.Suid, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	address, query := s.url, s.url.Query()
	query.Set("blocks", strconv.Itoa(n))
	query.Set("nonce", strconv.FormatUint(rand.Uint64(), 36)) // for caches that ignore Cache-Control
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, refusal{errors.Unwrap(err)}
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Cache-Control", "no-cache, no-store")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}

	// HTTP/2 keeps a connection on which a request timed out. Close retires it even
	// if it is not idle, or is behind a wrapped transport, but only after this request.
	if s.timedOut {
		client.CloseIdleConnections()
		request.Close = true
	}
	defer func() { s.timedOut = ctx.Err() != nil }()

	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the url.Error around it has the query
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		s.retryAfter = retryAfter(response.Header)
		return nil, statusError(response)
	}
	if age, _ := strconv.Atoi(response.Header.Get("Age")); age > 0 {
		return nil, refuse("the reply came from a cache, so others may hold its blocks")
	}
	return readReply(response.Body)
}

func readReply(body io.Reader) (blocks []types.Suid, err error) {
	data, err := io.ReadAll(io.LimitReader(body, maxReplyBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if len(data) > maxReplyBytes {
		err = fmt.Errorf("it is longer than %d bytes", maxReplyBytes)
	} else if err = json.Unmarshal(data, &blocks); err == nil {
		err = suidblock.Check(blocks)
	}
	if err != nil {
		return nil, refuse("the reply is not a list of blocks: %w", err)
	}
	return blocks, nil
}

func statusError(response *http.Response) error {
	err := fmt.Errorf("status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable,
		http.StatusGatewayTimeout, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return err
	case http.StatusUnauthorized:
		return refuse("%w: the bearer token is missing or wrong", err)
	}
	if response.Header.Get("Location") != "" {
		return refuse("%w: redirects are not followed, so give the final URL", err)
	}
	return refusal{err}
}

// retryAfter reads seconds or a date. A date is on the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		now, _ := http.ParseTime(header.Get("Date"))
		return min(date.Sub(cmp.Or(now, time.Now())), longestRetryAfter)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 if unreadable, the most on overflow
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}

// finish records how a request ended, and reports whether it failed in a new way.
func (s *server) finish(count uint64, err error) (isNewFailure bool) {
	isNewFailure = err != nil && (s.failure == nil || isRefusal(err) != isRefusal(s.failure))
	s.busy, s.failure, s.finished = false, err, count
	if err == nil {
		s.backoff = 0
		return false
	}
	s.backoff = min(max(2*s.backoff, firstBackoff), longestBackoff)
	jittered := s.backoff - rand.N(s.backoff/2)
	s.readyAt, s.retryAfter = time.Now().Add(max(jittered, s.retryAfter)), 0
	return isNewFailure
}
