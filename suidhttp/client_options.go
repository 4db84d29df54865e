package suidhttp

import (
	"log/slog"
	"net/http"
)

// ClientOption configures [NewClient].
type ClientOption func(*Client)

// WithToken sends a bearer token with every request.
func WithToken(token string) ClientOption {
	return func(c *Client) { c.token = token }
}

// WithHTTPClient makes requests through a copy of client, for its TLS settings or
// proxy. The copy follows no redirects.
func WithHTTPClient(client *http.Client) ClientOption {
	return func(c *Client) {
		if client != nil {
			c.http = *client
		}
	}
}

// WithLogger sets where the client warns that a server has begun to fail, which
// callers do not notice while another is up. The default is [slog.Default].
func WithLogger(logger *slog.Logger) ClientOption {
	return func(c *Client) {
		if logger != nil {
			c.logger = logger
		}
	}
}
