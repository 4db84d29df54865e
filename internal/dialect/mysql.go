package dialect

// MySQL describes MySQL and MariaDB.
var MySQL = &Dialect{
	Name:    "mysql",
	Aliases: []string{"mariadb"},
	Columns: map[Storage]string{
		Integer: "bigint",
		UUID:    "char(36)", // MariaDB's UUID type rejects half of all RON UUIDs
	},

	quoteMark: "`",
}
