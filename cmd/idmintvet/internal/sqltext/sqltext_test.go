package sqltext

import (
	"fmt"
	"strings"
	"testing"
)

func TestParameters(t *testing.T) {
	for sql, want := range map[string]string{
		"id = ?":                                     "0:id[]",
		"a<>? AND(b>=?)OR\n\tc != ?":                 "0:a[] 1:b[] 2:c[]",
		"a IN ? AND b NOT IN (?, ?)":                 "0:a[] 1:b[] 2:b[]",
		"a BETWEEN ? AND ? AND b = ANY(?)":           "0:a[] 1:a[] 2:b[]",
		"a = $2 AND b = $1":                          "1:a[] 0:b[]",
		"`Links`.`ID` = ?":                           "0:id[links]",
		"a = 'b = ?' /* ? */ AND c = ? -- AND d = ?": "0:c[]",
		"lower(a) = ? AND b LIKE ? AND c = ?":        "2:c[]",
		"a::text = ? AND b || c = ? AND d = f(?)":    "",

		`SELECT ? FROM shop."links" WHERE id = ?`:                        "1:id[links]",
		"SELECT 1 FROM a x JOIN b AS y ON y.id = ? WHERE x.n=? AND m=?":  "0:id[b] 1:n[a] 2:m[a b]",
		"UPDATE links SET a = ?, b = ? WHERE id = ?":                     "0:a[links] 1:b[links] 2:id[links]",
		"INSERT INTO t (a, b, c) VALUES (f(?, 1), ?, 'x,y'), (?, 2, ?)":  "1:b[t] 2:a[t] 3:c[t]",
		"INSERT INTO t (a) VALUES (?, ?) ON CONFLICT (a) DO NOTHING (?)": "0:a[t]",
		"INSERT INTO t (a) VALUES (?) ON DUPLICATE KEY UPDATE b = ?":     "0:a[t] 1:b[t]",
		"INSERT INTO t VALUES (?)":                                       "",
		"INSERT INTO t (a) VALUES ((?":                                   "",
	} {
		var got []string
		for _, p := range Parameters(sql) {
			got = append(got, fmt.Sprintf("%d:%s%v", p.Index, p.Column.Name, p.Column.Tables))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}

func TestRanges(t *testing.T) {
	var got []bool
	for _, p := range Parameters("a = ? AND b <> ? AND c<? AND d >= ? AND e NOT BETWEEN ? AND ? AND f IN ?") {
		got = append(got, p.IsRange)
	}
	if want := "[false false true true true true false]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestResults(t *testing.T) {
	for sql, want := range map[string]string{
		"id":                             "id:id[]",
		"o.id AS ref, f(a, b), `name` n": "ref:id[o] :[] n:name[]",
		"*, orders.*":                    "*:*[] *:*[orders]",
		"id::text, a + b, 'id'":          ":[] :[] :[]",
		"select distinct id FROM orders": "id:id[orders]",
		"SELECT o.id, u.id AS who FROM orders o JOIN users u ON true ORDER BY a, b": "id:id[orders] who:id[users]",
		"a)(, b": "a:a[]",
	} {
		var got []string
		for _, r := range Results(sql) {
			got = append(got, fmt.Sprintf("%s:%s%v", r.Alias, r.Column.Name, r.Column.Tables))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}

func TestSortColumns(t *testing.T) {
	got := SortColumns("SELECT rank() OVER (ORDER BY a) FROM t x ORDER BY x.b DESC, f(c, d), e = 1, g LIMIT 5")
	if want := "[{a [t] false} {b [t] true} {g [t] false}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
