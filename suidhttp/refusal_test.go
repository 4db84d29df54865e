package suidhttp_test

import (
	"net/http"
	"testing"

	"github.com/idmint/idmint/suidhttp"
)

func TestClientDoesNotRetryWhatWaitingWillNotMend(t *testing.T) {
	for message, refused := range map[string]answer{
		"status 401 Unauthorized: the bearer token is missing or wrong": fails(http.StatusUnauthorized),
		"status 404 Not Found":       fails(http.StatusNotFound),
		"redirects are not followed": respond(http.StatusTemporaryRedirect, http.Header{"Location": {"http://a/elsewhere"}}, ""),
		"came from a cache":          respond(http.StatusOK, http.Header{"Age": {"3"}}, `["1b"]`),
		"not a list of blocks":       gives("<html>"),
	} {
		t.Run(message, func(t *testing.T) {
			onNetwork(t, hosts{"a": {refused}}, func(t *testing.T, client *suidhttp.Client, n *network) {
				wantFailure(t, client, message)
				n.wantRequests(t, 1)
			})
		})
	}
}

func TestRefusedServerGetsANewChanceInTheNextCall(t *testing.T) {
	onNetwork(t, hosts{"a": {fails(http.StatusNotFound), gives(`["1b"]`)}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
		wantFailure(t, client, "404")
		wantBlocks(t, client, 1, "1b")
	})
}

func TestClientRefusesBlocksThatAreNotAboveEarlierOnes(t *testing.T) {
	for name, second := range map[string]string{
		"replay":     `["5b"]`,
		"old backup": `["2b"]`,
		"overlap":    `["6b","5b"]`,
	} {
		t.Run(name, func(t *testing.T) {
			onNetwork(t, hosts{"a": {gives(`["5b"]`), gives(second)}}, func(t *testing.T, client *suidhttp.Client, _ *network) {
				wantBlocks(t, client, 1, "5b")
				wantFailure(t, client, "is not above 5b, which came earlier")
			})
		})
	}
}

func TestClientRefusesASecondServerOfAShard(t *testing.T) {
	servers := hosts{
		"a": {gives(`["1b"]`), fails(http.StatusNotFound)},
		"b": {gives(`["2b"]`)},
	}
	onNetwork(t, servers, func(t *testing.T, client *suidhttp.Client, _ *network) {
		wantBlocks(t, client, 1, "1b")
		wantFailure(t, client, "http://b/suid/suid.json: it serves shard 0, as http://a/suid/suid.json does")
	})
}
