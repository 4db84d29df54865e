package stored

import (
	"bytes"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/go-sql-driver/mysql"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

var write = flag.String("write", "", "add a fixture with this `name` to testdata")

// record holds every ID type.
type record struct {
	ID       types.Snowflake44   `json:"id"`
	Suid     types.Suid          `json:"suid" idmint:"auto" gorm:"unique"`
	RON      types.RONUUID       `json:"ron" idmint:"auto" gorm:"unique"`
	Token    types.Token         `json:"token"`
	Extended types.ExtendedToken `json:"extended"`
	Parent   *types.Snowflake44  `json:"parent"`
}

// openRecords opens a database as an application would at start-up.
func openRecords(t *testing.T, database testdb.Database) *gorm.DB {
	t.Helper()
	db := database.GORM(t, gorm.Config{})
	succeed(t, db.Use(gormplugin.New(gormplugin.WithSuidShard(2))))
	succeed(t, db.AutoMigrate(&record{}))
	return db
}

// TestWriteFixture checks that a new fixture could be written, and keeps it if
// the flag -write is set.
func TestWriteFixture(t *testing.T) {
	name := filepath.Join(t.TempDir(), "fixture")
	if *write != "" {
		name = filepath.Join("testdata", *write)
	}
	if existing, err := filepath.Glob(name + "*"); err != nil || existing != nil {
		t.Fatalf("%v exist, and must not be rewritten: %v", existing, err)
	}
	writeJSON(t, name, fillRecords(t, sqliteFile(name+".sqlite")))
	fillAccounts(t, sqliteFile(name+"-accounts.sqlite"))
	writeDocuments(t, name+"-accounts", accounts(t))
	writeRetiredStore(t, name+"-retired.sqlite")
	writeServerFixture(t, name+"-servers")
	if *write == "" {
		return
	}
	writeDumps(t, name) // which needs the servers' own programs
	marks, err := filepath.Glob(name + "*.sqlite-idmint")
	succeed(t, err)
	for _, file := range marks { // a backup of a database need not have them
		succeed(t, os.Remove(file))
	}
}

// fillRecords also gives out a Suid that is in no row.
func fillRecords(t *testing.T, database testdb.Database) dumped {
	t.Helper()
	db := openRecords(t, database)
	records := []record{
		{Token: types.MustParseToken("HalloWelt"), Extended: types.MustParseExtendedToken("Utf8")},
		{Token: types.MustParseToken("Größe"), Extended: types.MustParseExtendedToken("C++"), RON: types.MustParseRONUUID("C/USD")},
		{Token: types.MustParseToken(".NET"), Extended: types.MustParseExtendedToken("admin"), RON: types.RONUUIDFromSHA2([]byte("idmint"))},
	}
	// An idle writer's transaction uses the counters, and a plain insert a block and a node.
	succeed(t, db.Transaction(func(tx *gorm.DB) error { return tx.Create(&records[0]).Error }))
	records[1].Parent = &records[0].ID
	succeed(t, db.Create(records[1:]).Error)

	last, err := gormplugin.NewID[types.Suid](db)
	succeed(t, err)
	return dumped{records, last}
}

func writeDumps(t *testing.T, name string) {
	t.Helper()
	for _, engine := range servers {
		database, name := testdb.New(t, engine), name+"-"+string(engine)
		writeJSON(t, name, fillRecords(t, database))
		fillAccounts(t, database)
		db := database.GORM(t, gorm.Config{})
		succeed(t, db.Exec("CREATE TABLE notes (id bigint PRIMARY KEY, n integer)").Error)
		installDefault(t, database)
		succeed(t, db.Exec("INSERT INTO notes (n) VALUES (1), (2)").Error)
		succeed(t, os.WriteFile(name+".sql", dump(t, database), 0o644))
	}
}

var (
	// clientLines are the lines of a dump that only the server's own client reads, or that set up its session.
	clientLines = regexp.MustCompile(`(?m)^(--|\\|SET |SELECT pg_catalog.set_config|CREATE SCHEMA|DELIMITER|/\*M?!\d+( SET|\\-)).*\n`)

	// A dump of MySQL wraps a trigger in comments, and names its definer.
	wrappedTrigger = regexp.MustCompile(`(?s)/\*!50003 CREATE\*/.*?/\*!50003 (TRIGGER.*?)\s*\*/;;`)
)

// dump returns a script that loadDump can send in one piece.
func dump(t *testing.T, database testdb.Database) []byte {
	t.Helper()
	if database.Engine == testdb.Postgres {
		var schema string
		succeed(t, database.Open(t).QueryRow("SELECT current_schema()").Scan(&schema))
		script, err := exec.Command("pg_dump", "--rows-per-insert=2000", "--no-owner", "--no-privileges", "--schema="+schema, database.URL).Output()
		succeed(t, err)
		return bytes.ReplaceAll(clientLines.ReplaceAll(script, nil), []byte(schema), []byte(dumpedSchema))
	}
	config, err := mysql.ParseDSN(database.DSN)
	succeed(t, err)
	host, port, err := net.SplitHostPort(config.Addr)
	succeed(t, err)
	cmd := exec.Command("mariadb-dump", "--no-defaults", "--compact", "--no-tablespaces", "--host="+host, "--port="+port, "--user="+config.User, config.DBName)
	cmd.Env = append(os.Environ(), "MYSQL_PWD="+config.Passwd)
	script, err := cmd.Output()
	succeed(t, err)
	return wrappedTrigger.ReplaceAll(clientLines.ReplaceAll(script, nil), []byte("CREATE $1;"))
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
