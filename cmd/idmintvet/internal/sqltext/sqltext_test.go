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
		"a = @first":                                 "first:a[]",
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
			if p.Name == "" {
				p.Name = fmt.Sprint(p.Index)
			}
			got = append(got, fmt.Sprintf("%s:%s%v", p.Name, p.Column.Name, p.Column.Tables))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}
