package suidhttp

import (
	"log/slog"
	"net/http"
)

// ClientOption configures [NewClient].
type ClientOption func(*clientConfig)

type clientConfig struct {
	http   http.Client
	token  string
	logger *slog.Logger
}

// WithToken sends a bearer token with every request.
func WithToken(token string) ClientOption {
	return func(c *clientConfig) { c.token = token }
}

// WithHTTPClient makes requests through a copy of client, for its TLS settings or
// proxy. The copy follows no redirects.
func WithHTTPClient(client *http.Client) ClientOption {
	return func(c *clientConfig) {
		if client != nil {
			c.http = *client
		}
	}
}

// WithLogger sets where the client warns that a server has begun to fail, which
// callers do not notice while another is up. The default is [slog.Default].
func WithLogger(logger *slog.Logger) ClientOption {
	return func(c *clientConfig) {
		if logger != nil {
			c.logger = logger
		}
	}
}
