package suidhttp

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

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
