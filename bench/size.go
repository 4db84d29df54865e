package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/idmint/idmint/types"
)

const sizeLegend = `The table has %d rows of a primary key and an indexed reference to the row before, inserted in the order that the keys were made.
In MariaDB the primary key is the table, and counts there.`

// key is a kind of ID in a kind of column.
type key struct {
	name, column string
	next         func() any
}

func keysFor(e engine) []key {
	suids := types.NewSuidGenerator(new(memoryBlocks))
	wide := map[engine]string{onSQLite: "text", onPostgres: "uuid", onMariaDB: "char(36)"}[e]
	keys := []key{
		{"Snowflake44", "bigint", func() any { return types.NewSnowflake44() }},
		{"Suid", "bigint", func() any { return must(suids.Next(context.Background())) }},
		{"RONUUID", wide, func() any { return types.NewRONUUID() }},
		{"UUIDv4", wide, func() any { return uuid.New() }},
		{"UUIDv7", wide, func() any { return must(uuid.NewV7()) }},
	}
	if binary, ok := map[engine]string{onSQLite: "blob", onMariaDB: "binary(16)"}[e]; ok {
		keys = append(keys,
			key{"UUIDv4-binary", binary, func() any { return must(uuid.New().MarshalBinary()) }},
			key{"UUIDv7-binary", binary, func() any { return must(must(uuid.NewV7()).MarshalBinary()) }})
	}
	return keys
}

func reportSize(ctx context.Context, s *settings, out io.Writer) error {
	var rows []row
	for _, e := range []engine{onSQLite, onPostgres, onMariaDB} {
		for _, k := range keysFor(e) {
			rows = append(rows, sizeRow(e, k))
		}
	}
	columns := []string{"Key", "Column", "Table", "Indexes", "Total", "Bytes a row"}
	return printTable(ctx, s, out, rows, columns, fmt.Sprintf(sizeLegend, s.count))
}

func sizeRow(e engine, k key) row {
	return row{string(e) + "/" + k.name, func(ctx context.Context, s *settings) ([][]string, error) {
		var table, indexes float64
		err := withDatabase(s, e, func(d database) error {
			return d.withoutSync().withPool(func(pool *sql.DB) (err error) {
				if err := fillTable(ctx, pool, e, k, s.count); err != nil {
					return err
				}
				table, indexes, err = tableSize(pool, e)
				return err
			})
		})
		total := table + indexes
		return [][]string{{k.column, formatBytes(table), formatBytes(indexes), formatBytes(total), fmt.Sprintf("%.0f", total/float64(s.count))}}, err
	}}
}

func fillTable(ctx context.Context, pool *sql.DB, e engine, k key, count int) error {
	for _, statement := range []string{
		fmt.Sprintf("CREATE TABLE things (id %s NOT NULL PRIMARY KEY, previous %[1]s)", k.column),
		"CREATE INDEX things_previous ON things (previous)",
	} {
		if _, err := pool.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	var previous any
	for left := count; left > 0; left -= batchSize {
		var tuples []string
		var args []any
		for range min(left, batchSize) {
			id, tuple := k.next(), "(?, ?)"
			if e == onPostgres {
				tuple = fmt.Sprintf("($%d, $%d)", len(args)+1, len(args)+2)
			}
			tuples, args, previous = append(tuples, tuple), append(args, id, previous), id
		}
		if _, err := pool.ExecContext(ctx, "INSERT INTO things VALUES "+strings.Join(tuples, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}

func tableSize(pool *sql.DB, e engine) (table, indexes float64, err error) {
	switch e {
	case onPostgres:
		err = pool.QueryRow("SELECT pg_table_size('things'), pg_indexes_size('things')").Scan(&table, &indexes)
	case onMariaDB:
		if _, err = pool.Exec("ANALYZE TABLE things"); err == nil {
			err = pool.QueryRow(`SELECT data_length, index_length FROM information_schema.tables
				WHERE table_schema = database() AND table_name = 'things'`).Scan(&table, &indexes)
		}
	case onSQLite:
		// The driver is built without dbstat, so a copy with no index shows the table's share.
		const fileSize = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
		var total, withCopy float64
		totalErr := pool.QueryRow(fileSize).Scan(&total)
		_, copyErr := pool.Exec("CREATE TABLE unindexed AS SELECT * FROM things ORDER BY rowid")
		err = errors.Join(totalErr, copyErr, pool.QueryRow(fileSize).Scan(&withCopy))
		table = withCopy - total
		indexes = total - table
	}
	return table, indexes, err
}
