package sqltext

import (
	"fmt"
	"strings"
	"testing"
)

func describe(columns []Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Table.Name+"."+c.Name)
	}
	return strings.Join(names, "|")
}

var bindingCases = map[string]string{
	"SELECT * FROM `t` WHERE `t`.`a` = ? AND b<>? LIMIT ?":                                                "t.a=[0] t.b=[1]",
	`SELECT * FROM "s"."t" WHERE "t"."a" >= $2 AND data ? 'k' AND s.t.b = $1`:                             "s.t.a<[1] s.t.b=[0]",
	"select * from t where a not in (?, 1, ?) and b not between ? and ?":                                  "t.a=[0 1] t.b<[2 3]",
	"SELECT * FROM t WHERE a IS NOT DISTINCT FROM ? OR b NOT LIKE ? OR ? > c":                             "t.a=[0] t.b~[1] t.c<[2]",
	"SELECT * FROM t WHERE (a, b) IN ((?, ?), (?, 1)) AND (a, b) > (?, ?)":                                "t.a=[0 2] t.b=[1] t.a<[3] t.b<[4]",
	"SELECT * FROM t WHERE a + b = ? OR a = ? + 1 OR lower(a) = ? OR a::x = ?":                            "",
	"SELECT * FROM t WHERE a = ANY(?) OR a IN (SELECT ?) OR COALESCE(a, b) = ?":                           "t.a@[0]",
	"SELECT * FROM t GROUP BY 1 HAVING max(a) > ? AND b = COALESCE(?, b)":                                 "t.a<[0] t.b=[1]",
	"SELECT 'a = ?', `?` /* a = ? */ FROM t -- a = ?\n WHERE a=/**/?":                                     "t.a=[0]",
	`SELECT * FROM t WHERE x = 'it\'s' AND a = ? AND y = 'it\'s' AND b = ?`:                               `t.x=[]it\'s t.a=[0] t.y=[]it\'s t.b=[1]`,
	`SELECT * FROM t WHERE x LIKE 'a' ESCAPE '\' AND a = ? AND y = 'it''s'`:                               "t.x~[]a t.a=[0] t.y=[]it''s",
	"SELECT * FROM t u, v LEFT JOIN w AS t ON t.a = ? WHERE u.a = ? AND b = ?":                            "w.a=[0] t.a=[1] t.b|v.b|w.b=[2]",
	"SELECT * FROM t FORCE INDEX (i) WHERE t.a = ? FOR UPDATE SKIP LOCKED":                                "t.a=[0]",
	"SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE a = ? AND t.a = ?)":                              "u.a=[0] t.a=[1]",
	"SELECT * FROM (SELECT a AS b, 1 AS a, u.* FROM u) t WHERE b = ? AND c = ?":                           "u.a=[0] u.c=[1]",
	"SELECT a FROM t WHERE a = ? UNION ALL SELECT a FROM u WHERE a = ?":                                   "t.a=[0] u.a=[1]",
	"WITH w AS (DELETE FROM t WHERE a = ? RETURNING a) SELECT * FROM w":                                   "t.a=[0]",
	"WITH t AS (SELECT b AS a, 1 AS b FROM t) SELECT * FROM t WHERE a = ? AND b = ?":                      "t.b=[0] =[1]",
	"WITH t (a) AS NOT MATERIALIZED (SELECT 1) UPDATE u SET b = 1 FROM t WHERE t.a = ?":                   "=[0]",
	"SELECT count(*) AS a, c AS b FROM t WHERE a = ? GROUP BY c HAVING a > ? AND b = ? AND d = ?":         "t.a=[0] <[1] t.c=[2] t.d=[3]",
	"SELECT $$ a = $1 $$, $x$ ' $x$, E'\\'' FROM t WHERE b = $1":                                          "t.b=[0]",
	"SELECT * FROM (SELECT a FROM t UNION SELECT b FROM u) x WHERE a = ?":                                 "t.a|u.b=[0]",
	"SELECT * FROM (SELECT a FROM t EXCEPT ALL SELECT b FROM u) x WHERE a = ?":                            "t.a=[0]",
	"SELECT EXTRACT(year FROM d) FROM t WHERE a = ?":                                                      "t.a=[0]",
	"UPDATE OR IGNORE t SET a=?, b = (c = ?) FROM u WHERE t.d = ?":                                        "t.a:[0] t.c|u.c=[1] t.d=[2]",
	"UPDATE t SET a = CASE b WHEN ? THEN ? ELSE ? END, c = ?":                                             "t.a:[1 2] t.b=[0] t.c:[3]",
	"SELECT CASE WHEN a = ? THEN ? END FROM t WHERE end > ? # it's\n AND b = ?":                           "t.a=[0] t.end<[2] t.b=[3]",
	"INSERT INTO t (a, b) VALUES (?, ? + 1), (?, ?) RETURNING a, (?, ?)":                                  "t.a:[0 2] t.b:[3]",
	"INSERT INTO t (a) VALUES (?) ON DUPLICATE KEY UPDATE a=?, b=VALUES(b)":                               "t.a:[0] t.a:[1]",
	"INSERT INTO t (a) VALUES (?) ON CONFLICT (a) WHERE b = ? DO UPDATE SET a = ?":                        "t.a:[0] t.b=[1] t.a:[2]",
	"INSERT INTO t SELECT * FROM u WHERE a = ? ON CONFLICT DO UPDATE SET a = ? WHERE t.b = ?":             "u.a=[0] t.a:[1] t.b=[2]",
	"INSERT INTO t (a) SELECT a FROM u ON DUPLICATE KEY UPDATE a = ?":                                     "t.a:[0]",
	"INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET a=1 WHERE excluded.b = ?":                         "t.b=[0]",
	"INSERT INTO t (a, b, c) SELECT ?, b, ? AS c FROM u WHERE a = ?":                                      "t.a:[0] t.c:[1] u.a=[2]",
	"INSERT INTO t (a, b) SELECT ?, ? + 1 UNION ALL SELECT 1, 'x' WHERE NOT EXISTS (SELECT ?)":            "t.a:[0] t.b:[]x",
	"INSERT INTO t (a) (SELECT ? FROM u)":                                                                 "t.a:[0]",
	"UPDATE u SET b = 1; INSERT INTO t (a) VALUES ('x'); INSERT INTO v (a) SELECT 'y'":                    "t.a:[]x v.a:[]y",
	"CREATE TRIGGER g AFTER UPDATE ON u BEGIN INSERT INTO t (a) VALUES ('x'); END":                        "t.a:[]x",
	"SELECT * FROM ((SELECT a FROM t) UNION ALL (SELECT b FROM u) UNION (SELECT c FROM v)) x WHERE a = ?": "t.a|v.c|u.b=[0]",
	"INSERT INTO t (a) SELECT ? ON CONFLICT DO NOTHING RETURNING a, ?":                                    "t.a:[0]",
	"SELECT 'is', '*' FROM t WHERE a NOT IN ('x', ?, 'y') OR 'z' = b OR c = 'x' || ?":                     "t.a=[0]x,y t.b=[]z",
	"SELECT * FROM t WHERE a <> ALL (?) OR a = ANY (SELECT b FROM u WHERE b = ?)":                         "t.a@[0] u.b=[1]",
	"SELECT (SELECT a FROM u WHERE b = ? AND t.a = ?) AS a FROM (t JOIN v ON 1 = 1), t":                   "u.b=[0] t.a=[1]",
}

func TestBindings(t *testing.T) {
	signs := map[Role]string{Equality: "=", Range: "<", Pattern: "~", Assignment: ":", InArray: "@"}
	for sql, want := range bindingCases {
		var got []string
		for _, b := range Parse(sql).Bindings {
			got = append(got, fmt.Sprint(describe(b.Columns), signs[b.Role], b.Variables)+strings.Join(b.Quoted, ","))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got %s\nwant %s", sql, strings.Join(got, " "), want)
		}
	}
}

func TestSource(t *testing.T) {
	for list, want := range map[string]string{
		"*": "t.a|u.a", "u.*": "u.a", "DISTINCT t.a": "t.a", "t.*, u.b AS `A`": "u.b", "u.b a": "u.b",
		"*, count(*) AS a": "", "b + a": "", "'x' a": "", "NOT a": "", "b": "",
		"t.*, (a + 1)": "t.a", "DISTINCT ON (b) t.a": "t.a", "DISTINCT(t.a)": "t.a", "max(u.b) AS a": "u.b", "COALESCE(b, -1) a": "", "t.a, u.a": "u.a",
		"COALESCE(t.b, 0) a": "t.b", "COALESCE(t.b, u.b) a": "", "CASE WHEN c THEN t.b IS NULL ELSE 0 END a": "", "u.*, t.*": "u.a|t.a", "NULLIF(t.b, NULL) a": "t.b", "COALESCE(t.b, 'x') a": "", "'*'": "",
		"lag(t.b, 2) OVER (ORDER BY c) AS a": "t.b", "max(t.b) FILTER (WHERE c) a": "t.b", "count(t.b) OVER () a": "",
		"(SELECT max(b) FROM v WHERE c = t.c) AS a": "v.b", "(SELECT count(b) FROM v) a": "", "EXISTS (SELECT b FROM v) a": "",
	} {
		if got, _ := Parse("SELECT " + list + " FROM t, u").Source("a"); describe(got) != want {
			t.Errorf("SELECT %s: got %q, want %q", list, describe(got), want)
		}
	}
}

func TestSourceOfReturning(t *testing.T) {
	for _, sql := range []string{
		"DELETE FROM t RETURNING *",
		"UPDATE t SET b = 1 WHERE c RETURNING b, a",
		"INSERT INTO t (a) SELECT a FROM u RETURNING a",
		"WITH w AS (DELETE FROM t RETURNING a AS b) SELECT b AS a FROM w",
	} {
		if got, _ := Parse(sql).Source("a"); describe(got) != "t.a" {
			t.Errorf("%s: got %q", sql, describe(got))
		}
	}
}

func TestEqualsBeforeAListBecomesIN(t *testing.T) {
	const given = "SELECT * FROM t WHERE a=(?,?) AND (b <> (?,?)) AND (a,b) = (?,?) AND c = (?)"
	const want = "SELECT * FROM t WHERE a IN(?,?) AND (b  NOT IN (?,?)) AND (a,b) = (?,?) AND c = (?)"
	var places []int
	for _, b := range Parse(given).Bindings {
		if b.ListAt > 0 {
			places = append(places, b.ListAt)
		}
	}
	if got := WithIN(given, places); got != want {
		t.Errorf("got %s", got)
	}
}

func TestCacheIsBounded(t *testing.T) {
	for i := range 3 * maxCached {
		Parse(fmt.Sprint("SELECT ", i))
	}
	entries := 0
	for range cache.Range {
		entries++
	}
	if entries > maxCached {
		t.Errorf("the cache has %d entries", entries)
	}
}

// FuzzParse checks that any text parses, and that only its own placeholders are bound.
func FuzzParse(f *testing.F) {
	for sql := range bindingCases {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		parsed := parse(sql)
		parsed.Source("a")
		for _, b := range parsed.Bindings {
			for _, variable := range b.Variables {
				if variable < 0 || variable >= parsed.Marks {
					t.Errorf("it bound the variable %d", variable)
				}
			}
		}
	})
}
