package main

import (
	"crypto/rand"
	"database/sql"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// sqlSplitters cut a file where each tool does. A driver then gets each piece whole.
var sqlSplitters = map[string]*regexp.Regexp{
	"goose":          regexp.MustCompile(`(?m)^-- \+goose (Up|StatementBegin|StatementEnd)$`),
	"atlas":          regexp.MustCompile(`(?m)^-- (atlas:delimiter .*|end)$`),
	"golang-migrate": regexp.MustCompile(`\z`),
}

func runAs(t *testing.T, tool string, database testdb.Database, script string) {
	t.Helper()
	if tool == clientTool {
		client := databaseClient(t, database)
		client.Stdin = strings.NewReader(script)
		if output, err := client.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", client.Args[0], err, output)
		}
		return
	}
	if tool == "golang-migrate" && database.Dialect == "mysql" {
		database.DSN += "&multiStatements=true" // as the tool does
	}
	db := database.Open(t)
	db.SetMaxOpenConns(1)
	for _, piece := range sqlSplitters[tool].Split(script, -1) {
		if strings.TrimSpace(piece) != "" {
			execSQL(t, db, piece)
		}
	}
}

func databaseClient(t *testing.T, database testdb.Database) *exec.Cmd {
	t.Helper()
	args, password := []string{"psql", "-Xq", "-vON_ERROR_STOP=1", database.URL}, ""
	if config, err := mysql.ParseDSN(database.DSN); err == nil && database.Dialect == "mysql" {
		host, port, _ := net.SplitHostPort(config.Addr)
		args, password = []string{string(database.Engine), "--no-defaults", "--protocol=tcp", "-h" + host, "-P" + port, "-u" + config.User, config.DBName}, config.Passwd
	}
	if _, err := exec.LookPath(args[0]); err != nil {
		testdb.Skip(t, "install "+args[0]+" to test with it")
	}
	client := exec.CommandContext(t.Context(), args[0], args[1:]...)
	client.Env = append(os.Environ(), "MYSQL_PWD="+password)
	return client
}

func execSQL(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			t.Fatalf("%.300s: %v", statement, err)
		}
	}
}

// newRole returns a role that may use only the table orders and the functions, and the database as it sees it.
func newRole(t *testing.T, database testdb.Database) (string, testdb.Database) {
	t.Helper()
	admin, role, password := database.Open(t), "idmint_test_"+strings.ToLower(rand.Text()[:12]), rand.Text()
	if database.Dialect == "mysql" {
		config, _ := mysql.ParseDSN(database.DSN) // testdb wrote it
		execSQL(t, admin, "CREATE USER "+role+" IDENTIFIED BY '"+password+"'")
		t.Cleanup(func() { execSQL(t, admin, "DROP USER "+role) })
		execSQL(t, admin, "GRANT SELECT, INSERT ON orders TO "+role, "GRANT EXECUTE ON "+config.DBName+".* TO "+role)
		config.User, config.Passwd = role, password
		database.DSN = config.FormatDSN()
		return role, database
	}
	address, _ := url.Parse(database.DSN) // testdb wrote it
	schema := strings.TrimPrefix(address.Query().Get("options"), "-csearch_path=")
	execSQL(t, admin, "CREATE ROLE "+role+" LOGIN PASSWORD '"+password+"'")
	t.Cleanup(func() { execSQL(t, admin, "DROP OWNED BY "+role, "DROP ROLE "+role) })
	execSQL(t, admin, "GRANT USAGE ON SCHEMA "+schema+" TO "+role, "GRANT SELECT, INSERT ON orders TO "+role)
	address.User = url.UserPassword(role, password)
	database.DSN = address.String()
	return role, database
}

func TestSQLAloneSetsUpADatabaseForARoleWithoutDDL(t *testing.T) {
	for _, engine := range []testdb.Engine{testdb.Postgres, testdb.MariaDB, testdb.MySQL} {
		for tool := range sqlTools {
			t.Run(string(engine)+"/"+tool, func(t *testing.T) {
				database := testdb.New(t, engine)
				execSQL(t, database.Open(t), "CREATE TABLE orders (id bigint NOT NULL PRIMARY KEY, public_id bigint, n integer)")
				role, restricted := newRole(t, database)
				script := idmint("sql", database.Dialect, "--for", tool, "--functions", "--suid-shard", "2", "--node-bits", "4",
					"--default", "orders.id", "--default", "orders.public_id", "--grant", role).output(t)
				runAs(t, tool, database, script)
				runAs(t, tool, database, script)

				db := restricted.Open(t)
				if _, err := db.Exec("CREATE TABLE other (n integer)"); err == nil {
					t.Fatal("the role may run DDL")
				}
				useStoreAndLease(t, db, sqlx.Dialect(database.Dialect))
				execSQL(t, db, "INSERT INTO orders (n) SELECT 1 UNION SELECT 2")
				var made int
				err := db.QueryRow("SELECT count(*) FROM orders WHERE id <> public_id AND fn_Snowflake44Time(public_id) > '2025-01-01'").Scan(&made)
				if err != nil || made != 2 {
					t.Errorf("%d of 2 rows have two IDs of the present: %v", made, err)
				}

				runAs(t, tool, database, idmint("sql", database.Dialect, "--for", tool, "--remove-default", "orders.id").output(t))
				if _, err := db.Exec("INSERT INTO orders (n) VALUES (3)"); err == nil {
					t.Error("a row with no key was stored after the default was removed")
				}
			})
		}
	}
}

// useStoreAndLease fails if the library warns of a protection that the tables lack.
func useStoreAndLease(t *testing.T, db *sql.DB, dialect sqlx.Dialect) {
	t.Helper()
	var logged sharedBuffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))

	store, err := sqlx.CreateSuidStore(t.Context(), db, dialect, 2)
	if err != nil {
		t.Fatal(err)
	}
	lease, err := sqlx.CreateSnowflakeLease(t.Context(), db, dialect, sqlx.WithNodeBits(4))
	if err != nil {
		t.Fatal(err)
	}
	if id, err := store.Next(t.Context()); err != nil || id != types.Suid(1<<10|2) {
		t.Errorf("the first Suid is %v, %v", id, err)
	}
	if _, err := lease.Next(t.Context()); err != nil {
		t.Error(err)
	}
	if strings.Contains(logged.String(), "GRANT") || strings.Contains(logged.String(), "CREATE") {
		t.Errorf("the library logged:\n%s", &logged)
	}
}

func TestSQLRefusesAColumnThatCountsUpBeforeChangingIt(t *testing.T) {
	database := testdb.New(t, testdb.MariaDB)
	db := database.Open(t)
	execSQL(t, db, "CREATE TABLE orders (id bigint AUTO_INCREMENT PRIMARY KEY)")
	client := databaseClient(t, database)
	client.Stdin = strings.NewReader(idmint("sql", "mysql", "--default", "orders.id").output(t))
	output, _ := client.CombinedOutput()
	wantContains(t, string(output), "Unknown column 'idmint needs a plain bigint")

	var id int64
	if err := db.QueryRow("INSERT INTO orders () VALUES () RETURNING id").Scan(&id); err != nil || id != 1 {
		t.Errorf("the first key is %d, %v", id, err)
	}
}

func TestSQLRefusesBadFlags(t *testing.T) {
	for flags, message := range map[string]string{
		"mysql --for flyway":              `unknown tool "flyway": use atlas, client, golang-migrate, goose`,
		"mysql --default orders":          `"orders" is not TABLE.COLUMN`,
		"postgres --default a\n--.id":     "has a control character",
		"postgres --lease --grant a\n--":  "has a control character",
		"postgres --lease --grant=":       "role",
		"postgres --grant app":            "--grant needs --lease, --suid-shard or both",
		"sqlite --lease --grant app":      "has no roles",
		"postgres --default orders.":      "not a table or column name",
		"mysql --default shop.orders.id":  "without its database",
		"mysql --suid-shard 4":            "shard",
		"mysql --node-bits 13":            "1 to 12",
		"sqlite --default orders.id":      "SQLite cannot make keys",
		"sqlite --functions":              "SQLite cannot store functions",
		"sqlite --for goose":              "SQLite cannot store functions",
		"sqlite --lease --column status":  "with no other flag",
		"postgres --lease --column state": "--column is only for sqlite",
	} {
		idmint(append([]string{"sql"}, strings.Split(flags, " ")...)...).wantErrorWith(t, message)
	}
}
