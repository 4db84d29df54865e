package dialect

// SQLite describes SQLite.
var SQLite = &Dialect{
	Name:    "sqlite",
	Aliases: []string{"sqlite3"},
	Columns: map[Storage]string{
		Integer: "bigint", // a key declared integer would count up by itself
		UUID:    "text",   // a column declared uuid has numeric affinity
	},
	NullableKeys: true,

	quoteMark: "`", // SQLite reads an unknown name in double quotes as a string, which hides typos
}
