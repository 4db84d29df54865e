package dialect

import "strings"

// MySQL describes MySQL and MariaDB.
var MySQL = &Dialect{
	Name:    "mysql",
	Aliases: []string{"mariadb"},
	Columns: map[Storage]string{
		Integer: "bigint",
		UUID:    "char(36)", // MariaDB's UUID type rejects half of all RON UUIDs
	},
	Upserts: Upserts{
		IgnoresTarget:  true,
		ChecksKeyFirst: true,
		SentValue:      "VALUES(?)",
		LatestRead:     "FOR UPDATE",
		// The count of rows cannot tell a skipped row from an updated one. An overflow
		// stops the statement in every sql_mode.
		Abort:        "IF(EXP(1000 * (?)), ?, NULL)",
		IsAbort:      func(err error) bool { return strings.Contains(err.Error(), "out of range in 'exp(") },
		IndexesQuery: "SHOW INDEX FROM @table WHERE Non_unique = 0 AND Key_name <> 'PRIMARY'",
		ColumnsQuery: "SHOW COLUMNS FROM @table",
		CastNames:    []string{"timestamp", "datetime"},
	},

	quoteMark: "`",
}
