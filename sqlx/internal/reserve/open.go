package reserve

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/idmint/idmint/internal/dialect"
)

var (
	// ErrNotCreated means that the database has no record of a feature.
	ErrNotCreated = errors.New("its tables are missing")

	// ErrReadOnly means that the database accepts no writes.
	ErrReadOnly = errors.New("the database is read-only")
)

// Options say how to open a feature.
type Options struct {
	Create bool         // make the tables if they are missing
	Logger *slog.Logger // nil stands for the default logger

	RefuseRivals     bool  // stores in other schemas are a mistake
	MinJump, MaxJump int64 // of a store, in blocks
}

// open finds a feature's tables, and checks that they and the server are safe to use.
func open(ctx context.Context, pool *sql.DB, d *dialect.Dialect, f Feature, options Options) (*Database, error) {
	if pool == nil {
		return nil, errors.New("the *sql.DB is nil")
	}
	db := newDatabase(pool, d, f, options)
	err := db.retry(ctx, func() (err error) {
		if db.server, err = db.inspect(ctx); !errors.Is(err, ErrNotCreated) || !options.Create {
			return db.explain(err)
		}
		if err := db.checkSetUp(ctx, true); err != nil {
			return err
		}
		if err := db.Create(ctx); err != nil {
			return err
		}
		db.created = true
		db.server, err = db.inspect(ctx)
		return db.explain(err)
	})
	if err != nil {
		return nil, err
	}
	return db, db.checkSetUp(ctx, false)
}

// Ping checks that the feature's tables are whole, and that the database accepts writes.
func (db *Database) Ping(ctx context.Context) error {
	if _, err := db.inspect(ctx); err != nil {
		return err
	}
	readOnly, err := db.backend.isReadOnly(ctx, db)
	if err == nil && readOnly {
		return ErrReadOnly
	}
	return err
}

// asks returns a test of a condition in SQL.
func asks(condition string) func(context.Context, *Database) (bool, error) {
	return func(ctx context.Context, db *Database) (holds bool, err error) {
		err = db.read(ctx, nil, column{condition, &holds})
		return holds, err
	}
}

// inspect reads the server's description and the feature's tables. If all is well that takes
// one statement. After any failure it reads one part at a time, to find the part that fails.
func (db *Database) inspect(ctx context.Context) (s server, err error) {
	f := db.feature
	version := []column{{db.backend.version, &s.version}}
	description := append(db.backend.describe(db, &s),
		column{cmp.Or(db.backend.cluster, "NULL"), &s.cluster}, column{cmp.Or(db.backend.unusualReads, "FALSE"), &s.unusualReads})
	s.hazards = db.backend.hazards(f.table)
	for i, h := range s.hazards {
		description = append(description, column{"(" + h.condition + ")", &s.hazards[i].present})
	}
	settings, probe := db.settingColumns(&s), []column{{f.probe(db), &s.probe}}

	readAll := db.read(ctx, nil, slices.Concat(version, description, settings, probe)...) == nil
	read := func(part []column) error {
		if readAll {
			return nil
		}
		return db.read(ctx, nil, part...)
	}
	if err := read(version); err != nil {
		return s, err
	}
	switch err := cmp.Or(db.backend.checkEngine(ctx, db, s.version), read(description)); {
	case err != nil:
		return s, err
	case !s.schema.Valid:
		return s, errors.New("the connection has no current schema or database, or the role may not use it")
	case !s.hasSettings:
		return s, ErrNotCreated
	}
	if err := cmp.Or(read(settings), s.checkSettings(f)); err != nil {
		return s, err
	}
	if err := read(probe); err != nil || s.probe.Valid {
		return s, err
	}
	return s, errLostRow(f.table)
}

func (db *Database) settingColumns(s *server) []column {
	return []column{{db.setting(db.feature.versionKey), &s.schemaVersion}, {db.setting(db.feature.settingKey), &s.setting}}
}

// errNoHome refuses a database that can hold an application's tables, but not the library's.
func errNoHome(reason string) error {
	return fmt.Errorf("%s: keep idmint's tables in one PostgreSQL, MySQL or MariaDB database, or an unsharded Vitess keyspace, "+
		"and pass that to gormplugin.WithIDDatabase", reason)
}

func (s *server) checkSettings(f Feature) error {
	switch version := s.schemaVersion.Int64; {
	case !s.schemaVersion.Valid && !s.setting.Valid:
		return ErrNotCreated
	case version == retiredVersion:
		return fmt.Errorf("%s has moved to another database: pass that one to gormplugin.WithIDDatabase", f.title)
	case version > f.version:
		return fmt.Errorf("%s has schema version %d, and this release of idmint knows only version %d: upgrade idmint",
			f.title, version, f.version)
	case version < 1 || !s.setting.Valid:
		return fmt.Errorf("%s is damaged: %s needs the rows %s and %s", f.title, settingsTable, f.versionKey, f.settingKey)
	case s.setting.Int64 != f.value:
		return fmt.Errorf(f.conflict, s.setting.Int64, f.value)
	}
	return nil
}

func errLostRow(table string) error { return fmt.Errorf("the table %s has lost its row", table) }

// hazard is a setting under which IDs can repeat.
type hazard struct {
	condition string // SQL that is true if the setting is in force
	advice    string
	always    bool // they repeat in normal running, and not only after a crash
	present   sql.NullBool
}

// checkSetUp runs before the tables are made, when it only refuses, and once they are found.
func (db *Database) checkSetUp(ctx context.Context, creating bool) error {
	for _, h := range db.server.hazards {
		switch {
		case !h.present.Bool:
		case h.always:
			return errors.New("IDs would repeat: " + h.advice)
		case !creating:
			db.logger().WarnContext(ctx, "idmint: "+db.feature.title+" can repeat IDs after a crash: "+h.advice)
		}
	}
	return db.checkRivals(ctx, creating)
}
