package main

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func TestSafeWriter(t *testing.T) {
	for _, c := range []struct{ name, message, want string }{
		{"URL", `bad "postgres://ann:hunter2@db/ids"`, `bad "postgres://ann:xxxxx@db/ids"`},
		{"URL with an unescaped password", "mysql://ann:a/b @c@db/ids", "mysql://ann:xxxxx@db/ids"},
		{"URL cut short", `bad "postgres://ann:hunt...": too long`, `bad "postgres:xxxxx...": too long`},
		{"MySQL driver's DSN", "ann:hunter2@tcp(db)/ids", "ann:xxxxx@tcp(db)/ids"},
		{"MySQL driver's DSN without a host", "ann:hunter2@/ids", "ann:xxxxx@/ids"},
		{"parameter", "host=db Password=hunter2 user=ann", "host=db Password=xxxxx user=ann"},
		{"quoted parameter", "password='hunter 2' user=ann", "password=xxxxx user=ann"},
		{"URL without a password", "postgres://ann@db:5432/ids", "postgres://ann@db:5432/ids"},
		{"terminal escapes", "\x1b[2J\r\u202e", `\x1b[2J\r\u202e`},
		{"ordinary text", "Größe\t1z4\n", "Größe\t1z4\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got strings.Builder
			if _, err := io.WriteString(safeWriter{&got}, c.message); err != nil {
				t.Fatal(err)
			}
			if got.String() != c.want {
				t.Errorf("wrote %q, want %q", &got, c.want)
			}
		})
	}
}

// hangUpOnEveryone returns the address of a database server that is no use.
func hangUpOnEveryone(t *testing.T) string {
	listener := listenOnLoopback(t)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestPasswordIsHiddenWhereverADSNLands(t *testing.T) {
	forbidNewFiles(t)
	host := hangUpOnEveryone(t)

	for name, dsn := range map[string]string{
		"PostgreSQL":         "postgres://ann:hunter2@" + host + "/ids",
		"MySQL":              "mysql://ann:hunter2@" + host + "/ids",
		"long password":      "postgres://ann:" + strings.Repeat("hunter2", 12) + "@" + host + "/ids",
		"unescaped password": "postgres://ann:hunter2/hunter2@" + host + "/ids",
		"in the query":       "postgres://" + host + "/ids?password=hunter2&sslmode=typo",
		"driver's DSN":       "ann:hunter2@tcp(" + host + ")/ids",
		"keywords":           "dbname=ids password='a hunter2'",
	} {
		for _, command := range []string{
			"DSN", "help DSN", "new DSN", "sql DSN", "range DSN now",
			"new suid --init --db DSN", "new suid -db=DSN", "new suid --server DSN", "new ron -n DSN",
			"inspect token DSN", "inspect ron --stored DSN", "advance --shard 0 DSN",
		} {
			t.Run(name+"/"+command, func(t *testing.T) {
				args := strings.Fields(command)
				for i := range args {
					args[i] = strings.Replace(args[i], "DSN", dsn, 1)
				}
				got := idmint(args...)
				got.wantErrorWith(t, "idmint: ")
				if strings.Contains(got.stderr, "hunter") {
					t.Errorf("the password shows in: %s", got.stderr)
				}
			})
		}
	}
}

func TestHelpDoesNotShowTheEnvironment(t *testing.T) {
	help := idmint("serve", "--help").output(t)
	t.Setenv(dbVariable, "postgres://ann:hunter2@db.test/ids")
	t.Setenv(tokenVariable, "hunter2")
	idmint("serve", "--help").wantOutput(t, help)
}

func TestJSONHoldsEveryMarkOfAnExtendedToken(t *testing.T) {
	for _, mark := range `#+,.?()-&@:'\/=*!][%^Ä` {
		text := "A" + string(mark)
		var row struct{ Text string }
		if err := json.Unmarshal([]byte(idmint("inspect", "extended-token", "--json", text).output(t)), &row); err != nil || row.Text != text {
			t.Errorf("%s came back as %q, %v", text, row.Text, err)
		}
	}
}
