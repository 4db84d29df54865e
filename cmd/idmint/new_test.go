package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestNewPrintsDistinctIDsInOrder(t *testing.T) {
	for _, command := range []string{"snowflake44", "snowflake44 --stored", "ron", "ron --stored"} {
		t.Run(command, func(t *testing.T) {
			list := idmint(strings.Fields("new -n 1000 " + command)...).output(t)
			ids := strings.Fields(list)
			if !slices.IsSorted(ids) {
				t.Errorf("the IDs are not in order:\n%s", list)
			}
			if distinct := len(slices.Compact(ids)); distinct != 1000 {
				t.Errorf("got %d distinct IDs, want 1000", distinct)
			}
			if got := pipeInto(list, strings.Fields("inspect "+command)...); got.status != 0 {
				t.Errorf("inspect refuses them:\n%s", got.stderr)
			}
		})
	}
}

func TestNewPrintsOneIDByDefault(t *testing.T) {
	if ids := strings.Fields(idmint("new", "ron").output(t)); len(ids) != 1 {
		t.Errorf("got %q, want one ID", ids)
	}
}

func TestNewCanPrintNoIDs(t *testing.T) {
	idmint("new", "ron", "-n", "0").wantOutput(t, "")
	idmint("new", "ron", "-n", "-1").wantErrorWith(t, `invalid argument "-1" for "-n, --count"`)
}

func TestNewSaysThatTokensAreChosen(t *testing.T) {
	for _, kind := range []string{"token", "extended-token"} {
		idmint("new", kind).wantError(t, "tokens are chosen, not generated. To encode a name, run: idmint inspect "+kind+" Admin")
	}
}

func TestNewRefusesFlagsThatMakeNoSense(t *testing.T) {
	forbidNewFiles(t)
	server := serveReply(t, "", `["1b"]`)
	for command, message := range map[string]string{
		"new ron --db ids.db":                     "--db is only for suid",
		"new snowflake44 --shard 1":               "--shard is only for suid",
		"new suid":                                "a suid comes from a reserved block: give --db DSN or --server URL",
		"new suid --db ids.db --init --token t":   "--token needs --server",
		"new suid --db ids.db --server " + server: "--db does not go with --server",
		"new suid --shard 1 --server " + server:   "--shard does not go with --server",
	} {
		t.Run(command, func(t *testing.T) { idmint(strings.Fields(command)...).wantError(t, message) })
	}
}

// serveReply returns the URL of a block server that has only one thing to say.
func serveReply(t *testing.T, token, reply string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestNewSuidDrawsOnAServer(t *testing.T) {
	server := serveReply(t, "", `["1l"]`)
	for flag, want := range map[string]string{"--stored=false": joinLines("1l", "105"), "--stored": joinLines("1025", "1029")} {
		got := idmint("new", "suid", "--server", server, "-n", "2", flag)
		got.want(t, result{stdout: want, stderr: got.stderr}) // the fetch ahead may log the replay
	}
}

func TestNewSuidSendsTheTokenFromTheEnvironment(t *testing.T) {
	t.Setenv(tokenVariable, "secret")
	got := idmint("new", "suid", "--server", serveReply(t, "secret", `["1b"]`))
	got.want(t, result{stdout: joinLines("1b"), stderr: got.stderr})
}

func TestNewSuidExplainsAWrongToken(t *testing.T) {
	idmint("new", "suid", "--server", serveReply(t, "secret", `["1b"]`), "--token", "guess").
		wantErrorWith(t, "the bearer token is missing or wrong")
}

func TestIDsMadeBeforeAFailureArePrintedWhole(t *testing.T) {
	var served atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if served.Swap(true) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `["1b"]`)
	}))
	t.Cleanup(server.Close)

	got := idmint("new", "suid", "--server", server.URL, "-n", "1000")
	if n := strings.Count(got.stdout, "\n"); got.status != 1 || n != 256 || !strings.HasSuffix(got.stdout, "\n") {
		t.Errorf("exit status %d after %d lines, want 1 after the block's 256:\n%s", got.status, n, got.stderr)
	}
}
