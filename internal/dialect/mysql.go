package dialect

import "strings"

// MySQL describes MySQL and MariaDB.
var MySQL = &Dialect{
	Name:    "mysql",
	Aliases: []string{"mariadb"},
	Columns: columns("char(36)"), // MariaDB's UUID type rejects half of all RON UUIDs
	Upserts: Upserts{
		IgnoresTarget:  true,
		ChecksKeyFirst: true,
		SentValue:      "VALUES(?)",
		LatestRead:     "LOCK IN SHARE MODE", // FOR UPDATE needs more privileges than an INSERT
		// A plain read takes the transaction's snapshot. Under innodb_snapshot_isolation,
		// MariaDB then refuses to write any row that changed since, so there it reads nothing.
		NewIDRead: "/*M!100618 AND FALSE */",
		// The count of rows cannot tell a skipped row from an updated one. An overflow
		// stops the statement in every sql_mode.
		Abort:        "IF(EXP(1000 * (?)), ?, NULL)",
		IsAbort:      isMySQLAbort,
		IndexesQuery: "SHOW INDEX FROM @table WHERE Non_unique = 0 AND Key_name <> 'PRIMARY'",
		ColumnsQuery: "SHOW COLUMNS FROM @table",
		CastNames:    []string{"timestamp", "datetime"},
	},

	quoteMark: "`",
}

// MySQLVersion is SQL for the text that [IsVitess] reads.
const MySQLVersion = "CONCAT(@@version, ' ', @@version_comment)"

// IsVitess also looks at the comment, since Vitess can be told to give any version.
func IsVitess(version string) bool {
	return strings.Contains(version, "Vitess") || strings.Contains(version, "Git revision")
}

// isMySQLAbort looks for the number of ER_DATA_OUT_OF_RANGE, and for the function
// that overflowed. The rest of the message is in the language of lc_messages.
func isMySQLAbort(err error) bool {
	return strings.Contains(err.Error(), "Error 1690") && strings.Contains(err.Error(), "exp(")
}
