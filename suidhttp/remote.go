package suidhttp

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/idmint/idmint/types"
)

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 2 * time.Second
	// Retry-After is capped, so that one wrong header cannot disable a server for good.
	longestRetryAfter = 5 * time.Minute
)

// server is what a client knows of one block server.
type server struct {
	url  url.URL
	name string // the URL without password or query, for messages

	timedOut bool // the last request did; only the request under way uses it

	// The client's lock guards the rest.
	busy     bool
	askedAt  time.Time
	readyAt  time.Time
	backoff  time.Duration
	failure  *failure // of the last request
	finished uint64   // the client's count when that request ended
}

// failure is why a request brought no blocks.
type failure struct {
	err        error
	refusal    bool // a retry would get the same answer
	retryAfter time.Duration
}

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
		u.Path = defaultDirectory
	}
	if !strings.HasSuffix(u.Path, ".json") {
		u = u.JoinPath(blocksFile)
	}
	return &server{url: *u, name: u.Scheme + "://" + u.Host + u.EscapedPath()}, nil
}

func (s *server) request(ctx context.Context, client *http.Client, token string, n int) ([]types.Suid, *failure) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()

	address, query := s.url, s.url.Query()
	query.Set("blocks", strconv.Itoa(n))
	query.Set("nonce", strconv.FormatUint(rand.Uint64(), 36)) // for caches that ignore Cache-Control
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, &failure{err: withoutURL(err), refusal: true}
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
		return nil, &failure{err: withoutURL(err)}
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, statusFailure(response)
	}
	if age, _ := strconv.Atoi(response.Header.Get("Age")); age > 0 {
		return nil, &failure{err: errors.New("the reply came from a cache, so others may hold its blocks"), refusal: true}
	}
	blocks, err := readReply(response.Body)
	if err != nil {
		return nil, &failure{err: err, refusal: errors.Is(err, errBadReply)}
	}
	return blocks, nil
}

func withoutURL(err error) error {
	var urlError *url.Error
	if errors.As(err, &urlError) {
		return urlError.Err
	}
	return err
}

func statusFailure(response *http.Response) *failure {
	code := response.StatusCode
	failed := &failure{
		err:        fmt.Errorf("status %d %s", code, http.StatusText(code)),
		retryAfter: retryAfter(response.Header),
	}
	switch code {
	case http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable,
		http.StatusGatewayTimeout, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return failed
	case http.StatusUnauthorized:
		failed.err = fmt.Errorf("%w: the bearer token is missing or wrong", failed.err)
	}
	if response.Header.Get("Location") != "" {
		failed.err = fmt.Errorf("%w: redirects are not followed, so give the final URL", failed.err)
	}
	failed.refusal = true
	return failed
}

// retryAfter reads seconds or a date. A date is on the server's clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		return min(date.Sub(now), longestRetryAfter)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // 0 if unreadable, the most on overflow
	return min(time.Duration(seconds)*time.Second, longestRetryAfter)
}

// finish records how a request ended, and reports whether it failed in a new way.
func (s *server) finish(count uint64, failed *failure) (isNewFailure bool) {
	isNewFailure = failed != nil && (s.failure == nil || failed.refusal != s.failure.refusal)
	s.busy, s.failure, s.finished = false, failed, count
	if failed == nil {
		s.backoff = 0
		return false
	}
	s.backoff = min(max(2*s.backoff, firstBackoff), longestBackoff)
	jittered := s.backoff - rand.N(s.backoff/2)
	s.readyAt = time.Now().Add(max(jittered, failed.retryAfter))
	return isNewFailure
}

// refusedSince ignores refusals before count, so that every call asks each server again.
func (s *server) refusedSince(count uint64) bool {
	return s.failure != nil && s.failure.refusal && s.finished > count
}
