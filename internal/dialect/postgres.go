package dialect

// Postgres describes PostgreSQL.
var Postgres = &Dialect{
	Name:    "postgres",
	Aliases: []string{"postgresql", "pgx"},
	Columns: map[Storage]string{Integer: "bigint", UUID: "uuid"},

	quoteMark:            `"`,
	numberedPlaceholders: true,
}
