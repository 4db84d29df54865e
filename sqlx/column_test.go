package sqlx_test

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/tests/testids"
	"github.com/idmint/idmint/types"
)

func TestColumnTypeHoldsEveryIDInOrder(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database testdb.Database) {
		ronColumn := map[string]string{"postgres": "uuid", "mysql": "char(36)", "sqlite": "text"}[database.Dialect]
		checkColumnType(t, database, "bigint", []types.Snowflake44{0, 1, 1<<53 + 1, math.MaxInt64})
		checkColumnType(t, database, "bigint", []types.Token{0, 1, 1<<60 - 1})
		checkColumnType(t, database, "bigint", []types.ExtendedToken{0, types.MustParseExtendedToken("Utf8")})
		checkColumnType(t, database, "bigint", []types.Suid{0, 1091, types.MaxSuid})
		checkColumnType(t, database, ronColumn, awkwardRONUUIDs())
		checkColumnType(t, database, "bigint", []testids.UserID{0, 1<<53 + 1, math.MaxInt64})
		checkColumnType(t, database, "bigint", sortedOrderIDs(t))
		checkColumnType(t, database, "varchar(53)", sortedSubjectIDs(t))
		checkColumnType(t, database, "bigint", []testids.LinkID{0, 1091})
		checkColumnType(t, database, "bigint", sortedStatuses())
		checkColumnType(t, database, ronColumn, []testids.EventID{{}, testids.EventID(types.MustParseRONUUID("1e5"))})
	})
}

func sortedStatuses() []testids.Status {
	return []testids.Status{testids.StatusOpen, testids.StatusClosed, testids.StatusInReview}
}

func sortedOrderIDs(t *testing.T) (ids []testids.OrderID) {
	t.Helper()
	for _, stored := range []int64{0, 1<<53 + 1, math.MaxInt64} {
		id, err := types.FromInt64[testids.OrderID](stored)
		succeed(t, err)
		ids = append(ids, id)
	}
	return ids
}

func sortedSubjectIDs(t *testing.T) []testids.SubjectID {
	t.Helper()
	ids := []testids.SubjectID{""}
	for _, member := range []any{types.MustParse[testids.EventID]("evt_C/USD"), sortedOrderIDs(t)[2]} {
		id, err := types.NewOneOf[testids.Subjects](member)
		succeed(t, err)
		ids = append(ids, id)
	}
	return ids
}

// lookalike has the methods of an ID, and stores text that would end an array literal.
type lookalike int64

func (lookalike) IsZero() bool                        { return false }
func (lookalike) IsValid() bool                       { return true }
func (lookalike) String() string                      { return "" }
func (lookalike) Value() (driver.Value, error)        { return "1,2}", nil }
func (lookalike) MarshalJSON() ([]byte, error)        { return nil, errors.ErrUnsupported }
func (lookalike) MarshalText() ([]byte, error)        { return nil, errors.ErrUnsupported }
func (lookalike) MarshalBinary() ([]byte, error)      { return nil, errors.ErrUnsupported }
func (lookalike) AppendText([]byte) ([]byte, error)   { return nil, errors.ErrUnsupported }
func (lookalike) AppendBinary([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

func TestATypeThatOnlyLooksLikeAnIDIsRefused(t *testing.T) {
	_, err := sqlx.ColumnType[lookalike](sqlx.Postgres)
	failWith(t, err, "lookalike is not one of idmint's ID types")
	_, err = sqlx.Array([]lookalike{1}).Value()
	failWith(t, err, "lookalike is not one of idmint's ID types")
}

func TestColumnTypeRefusesAnUnknownDialect(t *testing.T) {
	if column, err := sqlx.ColumnType[types.Suid]("oracle"); err == nil {
		t.Errorf("got %q, want an error", column)
	}
}

// The next three tests show what goes wrong in the columns that ColumnType avoids.

func TestColumnOfMariaDBsUUIDTypeRefusesRONUUIDs(t *testing.T) {
	db := testdb.New(t, testdb.MariaDB).Open(t)
	runStatements(t, db, "CREATE TABLE ids (id uuid)")
	if !slices.ContainsFunc(awkwardRONUUIDs(), func(id types.RONUUID) bool {
		_, err := db.Exec("INSERT INTO ids VALUES (?)", id)
		return err != nil
	}) {
		t.Error("this MariaDB's UUID type takes every RONUUID: update docs/sql.md")
	}
}

func TestColumnOfRONTextConfusesKeysOnMySQL(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.MariaDB, testdb.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			db := testdb.New(t, engine).Open(t)
			runStatements(t, db, "CREATE TABLE ids (id varchar(23))", "INSERT INTO ids VALUES ('1a')")
			checkResult(t, db, "SELECT id FROM ids WHERE id = '1A'", "1a")
		})
	}
}

func TestColumnDeclaredUUIDMakesNumbersOnSQLite(t *testing.T) {
	database := testdb.New(t, testdb.SQLite)
	db := database.Open(t)
	runStatements(t, db, "CREATE TABLE ids (theirs uuid, ours "+columnTypeOf[types.RONUUID](t, database)+")", "INSERT INTO ids VALUES ('1e5', '1e5')")
	checkResult(t, db, "SELECT theirs FROM ids", int64(100000))
	checkResult(t, db, "SELECT ours FROM ids", "1e5")
}

// awkwardRONUUIDs returns sorted IDs that those columns would refuse or confuse.
func awkwardRONUUIDs() []types.RONUUID {
	ids := []types.RONUUID{{}, types.MustParseRONUUID("1a"), types.MustParseRONUUID("1A"), types.MustParseRONUUID("1e5")}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		if id, err := types.RONUUIDFromUUID(randomRONBits(random)); err == nil {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, types.RONUUID.Compare)
	return slices.Compact(ids)
}

func checkColumnType[T types.AnyID](t *testing.T, database testdb.Database, want string, sorted []T) {
	t.Helper()
	column := columnTypeOf[T](t, database)
	type row struct{ Value T }
	migrator := database.GORM(t, gorm.Config{})
	if err := migrator.Statement.Parse(&row{}); err != nil {
		t.Fatal(err)
	}
	if inGORM := migrator.Migrator().FullDataTypeOf(migrator.Statement.Schema.Fields[0]).SQL; column != want || inGORM != want {
		t.Errorf("the column of %T is %q, and %q in GORM; want %q", sorted[0], column, inGORM, want)
	}

	db := database.Open(t)
	runStatements(t, db, "DROP TABLE IF EXISTS ids", "CREATE TABLE ids (id "+column+" NOT NULL PRIMARY KEY)")
	for _, id := range slices.Backward(sorted) {
		if _, err := db.Exec("INSERT INTO ids VALUES ("+placeholderOf(database)+")", id); err != nil {
			t.Fatalf("insert %v: %v", id, err)
		}
	}
	if got := selectColumn[T](t, db, "SELECT id FROM ids ORDER BY id"); !slices.Equal(got, sorted) {
		t.Errorf("read back %v, want %v", got, sorted)
	}
	if _, err := db.Exec("INSERT INTO ids VALUES (NULL)"); err == nil {
		t.Errorf("a %s key made up a value for NULL", column)
	}
}

func columnTypeOf[T types.AnyID](t *testing.T, database testdb.Database) string {
	t.Helper()
	column, err := sqlx.ColumnType[T](sqlx.Dialect(database.Dialect))
	if err != nil {
		t.Fatal(err)
	}
	return column
}

func selectColumn[T types.AnyID](t *testing.T, db *sql.DB, query string, args ...any) (ids []T) {
	t.Helper()
	rows, err := db.Query(query, args...)
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var id T
		if err := rows.Scan(&id); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, id)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return ids
}
