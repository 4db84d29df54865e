package ecosystem

import (
	"database/sql"
	"reflect"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

func TestPgx(t *testing.T) { eachKind(t, anyKind.testPgx) }

func (k kind[T]) testPgx(t *testing.T) {
	database := testdb.New(t, testdb.Postgres)
	db := k.createTable(t, database)
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		t.Run(mode.String(), func(t *testing.T) {
			config := must(pgx.ParseConfig(database.DSN))
			config.DefaultQueryExecMode = mode
			conn := must(pgx.ConnectConfig(t.Context(), config))
			defer conn.Close(t.Context())

			k.pgxCopies(t, conn, db)
			k.pgxWritesAndReads(t, conn, db)
			k.pgxArrays(t, conn)
			k.pgxArrayArguments(t, conn, func(ids []T) any { return sqlx.Array(ids) })
			if mode == pgx.QueryExecModeCacheStatement || mode == pgx.QueryExecModeDescribeExec {
				k.pgxArrayArguments(t, conn, func(ids []T) any { return ids })
			} else if _, err := conn.Exec(t.Context(), "SELECT FROM things WHERE id = ANY($1)", k.ids()); err == nil {
				t.Error("docs/ecosystem.md says that this mode refuses a plain slice")
			}
		})
	}
}

func (k kind[T]) pgxWritesAndReads(t *testing.T, conn *pgx.Conn, db *sql.DB) {
	const insert = "INSERT INTO things VALUES ($1, $2, $3)"
	ctx, want := t.Context(), k.rows()
	var batch pgx.Batch
	batch.Queue("DELETE FROM things")
	for _, r := range want {
		batch.Queue(insert, r.N, r.ID, r.Parent)
	}
	check(t, conn.SendBatch(ctx, &batch).Close())
	for _, id := range k.invalid {
		_, err := conn.Exec(ctx, insert, 0, id, nil)
		wantRefusal(t, "an argument", err)
		_, err = conn.Exec(ctx, insert, 0, want[0].ID, &id)
		wantRefusal(t, "a pointer argument", err)
	}
	k.holdsRows(t, db, want)

	got, err := pgx.CollectRows(must(conn.Query(ctx, "SELECT * FROM things ORDER BY n")), pgx.RowToStructByName[row[T]])
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %v, %v", got, err)
	}
	invalid := "SELECT (" + k.invalidLiteral() + ")::" + k.column(testdb.Postgres)
	wantRefusal(t, "Scan", conn.QueryRow(ctx, invalid).Scan(new(T)))
	wantRefusal(t, "Scan into a pointer", conn.QueryRow(ctx, invalid).Scan(new(*T)))
}

func (k kind[T]) pgxCopies(t *testing.T, conn *pgx.Conn, db *sql.DB) {
	copyRows := func(rows []row[T]) error {
		source := pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) { return []any{rows[i].N, rows[i].ID, rows[i].Parent}, nil })
		_, err := conn.CopyFrom(t.Context(), pgx.Identifier{"things"}, []string{"n", "id", "parent"}, source)
		return err
	}
	must(db.Exec("DELETE FROM things"))
	check(t, copyRows(k.rows()))
	for _, id := range k.invalid {
		if copyRows([]row[T]{{ID: id}}) == nil {
			t.Errorf("CopyFrom wrote %v", id)
		}
	}
	k.holdsRows(t, db, k.rows())
}

func (k kind[T]) pgxArrays(t *testing.T, conn *pgx.Conn) {
	var got []T
	check(t, conn.QueryRow(t.Context(), "SELECT array_agg(id ORDER BY n) FROM things").Scan(&got))
	sameIDs(t, "array_agg", got, k.ids())
	invalid := "SELECT ARRAY[" + k.invalidLiteral() + "]::" + k.column(testdb.Postgres) + "[]"
	wantRefusal(t, "Scan of an array", conn.QueryRow(t.Context(), invalid).Scan(&got))
}

func (k kind[T]) pgxArrayArguments(t *testing.T, conn *pgx.Conn, array func([]T) any) {
	const query = "SELECT id FROM things WHERE id = ANY($1) ORDER BY n"
	for ids := range slices.Chunk(k.ids(), 20) {
		got, err := pgx.CollectRows(must(conn.Query(t.Context(), query, array(ids))), pgx.RowTo[T])
		check(t, err)
		sameIDs(t, "ANY", got, ids)
	}
	for _, id := range k.invalid {
		_, err := conn.Exec(t.Context(), query, array([]T{id}))
		wantRefusal(t, "ANY", err)
	}
}

func TestArrayUnderTheSimpleProtocol(t *testing.T) {
	ctx := t.Context()
	conn := must(pgx.Connect(ctx, testdb.New(t, testdb.Postgres).DSN+"&default_query_exec_mode=simple_protocol"))
	defer conn.Close(ctx)
	must(conn.Exec(ctx, "CREATE TABLE orders AS SELECT generate_series(1::bigint, 2000) AS id"))

	ids := []types.Suid{types.MustParseSuid("123")}
	rows, err := conn.Query(ctx, "SELECT id FROM orders WHERE id = ANY($1)", sqlx.Array(ids))
	check(t, err)
	if stored := must(pgx.CollectExactlyOneRow(rows, pgx.RowTo[int64])); stored != 1091 {
		t.Errorf("found the row %d, want 1091", stored)
	}
}
