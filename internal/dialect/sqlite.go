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
	Upserts: Upserts{
		SentValue: "excluded.?",
		IndexesQuery: `SELECT list.name AS Key_name, part.name AS Column_name
			FROM pragma_index_list(@name, @schema) AS list, pragma_index_info(list.name, @schema) AS part
			WHERE list."unique" AND NOT list.partial AND list.origin <> 'pk' ORDER BY list.seq, part.seqno`,
	},

	quoteMark: "`", // SQLite reads an unknown name in double quotes as a string, which hides typos
}
