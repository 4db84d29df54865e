package sqlx_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestArrayInEveryProtocol(t *testing.T) {
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		t.Run(mode, func(t *testing.T) {
			database := testdb.New(t, testdb.Postgres)
			database.DSN += "&default_query_exec_mode=" + mode
			checkArray(t, database, []types.Snowflake44{0, 1<<53 + 1, math.MaxInt64})
			checkArray(t, database, []types.Token{0, 1, types.MustParseToken("Admin")})
			checkArray(t, database, []types.ExtendedToken{0, 1, types.MustParseExtendedToken("Utf8")})
			checkArray(t, database, []types.Suid{0, 123, types.MustParseSuid("123")})
			checkArray(t, database, []types.RONUUID{{}, types.MustParseRONUUID("1CQAneD+replica"), types.MustParseRONUUID("C/USD")})
			checkArray(t, database, []testids.UserID{0, 1<<53 + 1, math.MaxInt64})
			checkArray(t, database, sortedOrderIDs(t))
			checkArray(t, database, sortedSubjectIDs(t))
			checkArray(t, database, []testids.LinkID{0, 123, 1091})
			checkArray(t, database, sortedStatuses())
			checkArray(t, database, []testids.EventID{{}, types.MustParse[testids.EventID]("evt_1CQAneD+replica"), types.MustParse[testids.EventID]("evt_C/USD")})
		})
	}
}

// checkArray stores three sorted IDs, and selects the outer two.
func checkArray[T types.AnyID](t *testing.T, database testdb.Database, ids []T) {
	t.Helper()
	db := database.Open(t)
	column := columnTypeOf[T](t, database)
	runStatements(t, db, "DROP TABLE IF EXISTS ids", "CREATE TABLE ids (id "+column+")")
	if _, err := db.Exec("INSERT INTO ids SELECT unnest($1::"+column+"[])", sqlx.Array(ids)); err != nil {
		t.Fatal(err)
	}

	const query = "SELECT id FROM ids WHERE id = ANY($1) ORDER BY id"
	want := []T{ids[0], ids[2]}
	if got := selectColumn[T](t, db, query, sqlx.Array(want)); !slices.Equal(got, want) {
		t.Errorf("database/sql selected %v, want %v", got, want)
	}
	checkResult(t, db, "SELECT count(*) FROM ids WHERE id = ANY($1)", int64(0), sqlx.Array([]T{}))
	checkResult(t, db, "SELECT count(*) FROM ids WHERE id <> ALL($1)", int64(3), sqlx.Array[T](nil))

	conn, err := pgx.Connect(t.Context(), database.DSN)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), query, sqlx.Array(want)) // CollectRows reports the error
	if got, err := pgx.CollectRows(rows, pgx.RowTo[T]); err != nil || !slices.Equal(got, want) {
		t.Errorf("pgx selected %v, %v; want %v", got, err, want)
	}

	var count int64
	if err := database.GORM(t, gorm.Config{}).Table("ids").Where("id = ANY(?)", sqlx.Array(want)).Count(&count).Error; err != nil || count != 2 {
		t.Errorf("GORM counted %d, %v; want 2", count, err)
	}
}

func TestArrayRefusesAnInvalidID(t *testing.T) {
	db := testdb.New(t, testdb.Postgres).Open(t)
	_, err := db.Exec("SELECT 1::bigint = ANY($1)", sqlx.Array([]types.Suid{1, -1}))
	if !errors.Is(err, types.ErrRange) || !strings.Contains(err.Error(), "element 1") {
		t.Errorf("got %v, want ErrRange for element 1", err)
	}
}
