package dialect

import "strings"

// Postgres describes PostgreSQL.
var Postgres = &Dialect{
	Name:    "postgres",
	Aliases: []string{"postgresql", "pgx"},
	Columns: columns("uuid"),
	Upserts: Upserts{
		SentValue: "excluded.?",
		IndexesQuery: `SELECT i.indexrelid::text AS "Key_name", a.attname AS "Column_name",
				pg_get_indexdef(i.indexrelid, part + 1, false) AS "Expression", pg_get_expr(i.indpred, i.indrelid) AS "Predicate"
			FROM pg_index i CROSS JOIN generate_series(0, i.indnkeyatts - 1) AS part
			LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[part]
			WHERE i.indrelid = to_regclass(@quoted) AND i.indisunique AND NOT i.indisprimary ORDER BY i.indexrelid, part`,
		ConstraintQuery: `SELECT c.conname AS "Key_name", a.attname AS "Column_name"
			FROM pg_constraint c JOIN pg_attribute a ON a.attrelid = c.conrelid AND a.attnum = ANY (c.conkey)
			WHERE c.conrelid = to_regclass(@quoted) AND c.contype IN ('p', 'u') AND c.conname = (parse_ident(@constraint))[1]`,
		ColumnsQuery: `SELECT attname AS "Field", CASE WHEN atttypmod >= 0 THEN format_type(atttypid, atttypmod) END AS "Type"
			FROM pg_attribute WHERE attrelid = to_regclass(@quoted) AND attnum > 0 AND NOT attisdropped`,
	},

	quoteMark: `"`,
}

// PostgresText returns a string literal that means the same under every session
// setting. It escapes the dollar sign, so that no text can end dollar quotes round it.
func PostgresText(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`, `$`, `\044`).Replace(text) + "'"
}
