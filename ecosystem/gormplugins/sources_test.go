package gormplugins

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"gorm.io/plugin/dbresolver"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

// archived is a link in dbresolver's second source.
type archived link

// sources is a writer's databases.
type sources struct {
	First, Second testdb.Database
	IDs           *testdb.Database
	ResolverFirst bool
}

const sourcesVariable = "IDMINT_TEST_SOURCES"

// TestMain makes the test binary a writer, if it was started as one.
func TestMain(m *testing.M) {
	encoded, isWriter := os.LookupEnv(sourcesVariable)
	if !isWriter {
		os.Exit(m.Run())
	}
	var s sources
	err := json.Unmarshal([]byte(encoded), &s)
	if err == nil {
		err = s.write()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// open gives each source a pool of one, so that no transaction has a spare connection.
func (s sources) open() (*gorm.DB, error) {
	first, firstErr := sql.Open(s.First.Driver, s.First.DSN)
	second, secondErr := sql.Open(s.Second.Driver, s.Second.DSN)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return nil, err
	}
	first.SetMaxOpenConns(1)
	second.SetMaxOpenConns(1)
	options := []gormplugin.Option{gormplugin.WithSuidShard(0)}
	if s.IDs != nil {
		ids, err := sql.Open(s.IDs.Driver, s.IDs.DSN)
		if err != nil {
			return nil, err
		}
		options = append(options, gormplugin.WithIDDatabase(ids, sqlx.Dialect(s.IDs.Dialect)))
	}
	plugins := []gorm.Plugin{
		gormplugin.New(options...),
		dbresolver.Register(dbresolver.Config{Sources: []gorm.Dialector{s.Second.Dialector(second)}}, &archived{}, "second"),
	}
	if s.ResolverFirst {
		slices.Reverse(plugins)
	}
	db, err := gorm.Open(s.First.Dialector(first), &gorm.Config{Logger: logger.Discard})
	if err != nil {
		return nil, err
	}
	return db, errors.Join(db.Use(plugins[0]), db.Use(plugins[1]))
}

// write prints every ID that it is given, in transactions on both sources at once and outside any.
func (s sources) write() error {
	db, err := s.open()
	if err != nil {
		return err
	}
	var given []string
	for range 5 {
		here, there, outside := make([]link, 300), make([]archived, 300), make([]archived, 300)
		first := make(chan error, 1)
		go func() { first <- db.Transaction(func(tx *gorm.DB) error { return tx.Create(here).Error }) }()
		if err := errors.Join(
			db.Clauses(dbresolver.Use("second"), dbresolver.Write).Transaction(func(tx *gorm.DB) error { return tx.Create(there).Error }),
			db.Create(outside).Error,
			<-first,
		); err != nil {
			return err
		}
		for i := range here {
			for _, row := range []link{here[i], link(there[i]), link(outside[i])} {
				given = append(given, "suid:"+row.ID.String(), "snowflake:"+row.Event.String())
			}
		}
	}
	_, err = fmt.Println(strings.Join(given, " "))
	return err
}

func newSources(t *testing.T, engine testdb.Engine) sources {
	t.Helper()
	s := sources{First: testdb.New(t, engine), Second: testdb.New(t, engine)}
	if engine == testdb.SQLite {
		s.First.DSN += "&_busy_timeout=300000"
		s.Second.DSN += "&_busy_timeout=300000"
	}
	check(t, s.First.GORM(t, gorm.Config{}).AutoMigrate(&link{}))
	check(t, s.Second.GORM(t, gorm.Config{}).AutoMigrate(&archived{}))
	return s
}

func TestWritersToTwoSourcesRepeatNoID(t *testing.T) {
	for _, engine := range testdb.Engines {
		for _, home := range []string{"the first source", "an ID database"} {
			t.Run(string(engine)+" with "+home, func(t *testing.T) {
				s := newSources(t, engine)
				if home == "an ID database" {
					ids := testdb.New(t, engine)
					s.IDs = &ids
				}
				outputs := make([][]byte, 4)
				var writers sync.WaitGroup
				for i := range outputs {
					s.ResolverFirst = i%2 == 0
					encoded, err := json.Marshal(s)
					check(t, err)
					writers.Go(func() {
						var log strings.Builder
						writer := exec.CommandContext(t.Context(), os.Args[0])
						writer.Env, writer.Stderr = append(os.Environ(), sourcesVariable+"="+string(encoded)), &log
						if outputs[i], err = writer.Output(); err != nil {
							t.Errorf("a writer failed: %v: %s", err, &log)
						}
					})
				}
				writers.Wait()
				given := strings.Fields(string(slices.Concat(outputs...)))
				const want = 4 * 5 * 900 * 2
				if distinct := slices.Compact(slices.Sorted(slices.Values(given))); len(distinct) != want {
					t.Errorf("%d of %d IDs are distinct, want %d", len(distinct), len(given), want)
				}
			})
		}
	}
}

func TestSuidsPassTheKeysInTheSecondSource(t *testing.T) {
	const largest = types.Suid(1_000_000)
	for _, resolverFirst := range []bool{false, true} {
		for name, next := range map[string]func(*gorm.DB) (types.Suid, error){
			"an insert": func(db *gorm.DB) (types.Suid, error) {
				var row archived
				err := db.Create(&row).Error
				return row.ID, err
			},
			"NewID": func(db *gorm.DB) (types.Suid, error) { return gormplugin.NewID[types.Suid](db.Model(&archived{})) },
		} {
			s := newSources(t, testdb.SQLite)
			s.ResolverFirst = resolverFirst
			db, err := s.open()
			check(t, err)
			check(t, db.Create(&archived{ID: largest}).Error)
			id, err := next(db)
			check(t, err)
			if id <= largest {
				t.Errorf("%s gave %d, and the table has %d", name, id, largest)
			}
		}
	}
}

func TestSourceWithAStoreOfItsOwnIsRefusedUntilThatHasMoved(t *testing.T) {
	s := newSources(t, testdb.SQLite)
	alone, last := s.Second.GORM(t, gorm.Config{}), archived{}
	check(t, alone.Use(gormplugin.New(gormplugin.WithSuidShard(0))))
	check(t, alone.Create(&last).Error)
	check(t, alone.Delete(&last).Error) // now only that store knows of the ID

	db, err := s.open()
	check(t, err)
	if err := db.Create(&archived{}).Error; err == nil || !strings.Contains(err.Error(), "WithIDDatabase") {
		t.Fatalf("got the error %v, want one that names WithIDDatabase", err)
	}

	central := gormplugin.New(gormplugin.WithSuidShard(0), gormplugin.WithIDDatabase(s.First.Open(t), sqlx.SQLite))
	check(t, s.Second.GORM(t, gorm.Config{}).Use(central))
	var next archived
	check(t, db.Create(&next).Error)
	if next.ID <= last.ID {
		t.Errorf("got the ID %d, and the source's own store gave %d", next.ID, last.ID)
	}
}
