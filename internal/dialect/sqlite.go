package dialect

// SQLite describes SQLite.
var SQLite = &Dialect{
	Name:         "sqlite",
	Aliases:      []string{"sqlite3"},
	Columns:      columns("text"), // a column declared uuid has numeric affinity
	NullableKeys: true,
	LooseTypes:   true,
	OneWriter:    true,
	Upserts: Upserts{
		SentValue: "excluded.?",
		// Only its CREATE statement has an index's expressions, collations and condition.
		IndexesQuery: `SELECT list.name AS Key_name, part.name AS Column_name, made.sql AS Definition
			FROM pragma_index_list(@name, @schema) AS list JOIN pragma_index_info(list.name, @schema) AS part
			LEFT JOIN sqlite_master AS made ON made.name = list.name AND coalesce(@schema, 'main') = 'main'
				AND (list.partial OR part.name IS NULL OR made.sql LIKE '%COLLATE%')
			WHERE list."unique" AND list.origin <> 'pk' AND (NOT list.partial OR made.sql IS NOT NULL)
			ORDER BY list.seq, part.seqno`,
		ColumnsQuery: "SELECT name AS Field FROM pragma_table_xinfo(@name, @schema)",
	},

	quoteMark: "`", // SQLite reads an unknown name in double quotes as a string, which hides typos
}
