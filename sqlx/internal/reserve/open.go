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

// Options configure [Open].
type Options struct {
	Create bool         // make the tables if they are missing
	Logger *slog.Logger // nil stands for the default logger

	check func(ctx context.Context, db *Database, creating bool) error // extends checkSetUp
}

// Open finds a feature's tables, and checks that they and the server are safe to use.
func Open(ctx context.Context, pool *sql.DB, d *dialect.Dialect, f Feature, options Options) (*Database, error) {
	if pool == nil {
		return nil, errors.New("the *sql.DB is nil")
	}
	db := newDatabase(pool, d, f, options)
	err := db.Retry(ctx, func() (err error) {
		if db.server, err = db.inspect(ctx); !errors.Is(err, ErrNotCreated) || !options.Create {
			return db.Explain(err)
		}
		if err := db.checkSetUp(ctx, true); err != nil {
			return err
		}
		if err := db.Create(ctx); err != nil {
			return err
		}
		db.created = true
		db.server, err = db.inspect(ctx)
		return db.Explain(err)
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
	readOnly, err := db.IsReadOnly(ctx)
	if err == nil && readOnly {
		return ErrReadOnly
	}
	return err
}

// inspect reads the server's description and the feature's tables. If all is well that takes
// one statement. After any failure it reads one part at a time, to find the part that fails.
func (db *Database) inspect(ctx context.Context) (s server, err error) {
	f := db.feature
	version := []Column{{db.Traits().version, &s.version}}
	description := append(db.backend.describe(db, &s),
		Column{cmp.Or(db.Traits().cluster, "NULL"), &s.cluster}, Column{cmp.Or(db.Traits().unusualReads, "FALSE"), &s.unusualReads})
	hazards := db.backend.hazards(f)
	s.hazards = make([]sql.NullBool, len(hazards))
	for i, h := range hazards {
		description = append(description, Column{"(" + h.condition + ")", &s.hazards[i]})
	}
	settings := []Column{
		{settingIn(db.Name(settingsTable), f.versionKey()), &s.schemaVersion},
		{settingIn(db.Name(settingsTable), f.settingKey()), &s.setting},
	}
	probe := []Column{{"0", &s.probe}}
	if f.Probe != nil {
		probe[0].Expression = f.Probe(db)
	}

	readAll := db.Read(ctx, nil, slices.Concat(version, description, settings, probe)...) == nil
	for _, part := range []struct {
		columns []Column
		check   func() error
	}{
		{version, func() error { return db.backend.checkEngine(ctx, db, s.version) }},
		{description, s.checkSchema},
		{settings, func() error { return s.checkSettings(f) }},
		{probe, func() error { return s.checkProbe(f) }},
	} {
		if !readAll {
			if err := db.Read(ctx, nil, part.columns...); err != nil {
				return s, err
			}
		}
		if err := part.check(); err != nil {
			return s, err
		}
	}
	return s, nil
}

// errNoHome refuses a database that can hold an application's tables, but not the library's.
func errNoHome(reason string) error {
	return fmt.Errorf("%s: keep idmint's tables in one PostgreSQL, MySQL or MariaDB database, or an unsharded Vitess keyspace, "+
		"and pass that to gormplugin.WithIDDatabase", reason)
}

func (s *server) checkSchema() error {
	switch {
	case !s.schema.Valid:
		return errors.New("the connection has no current schema or database, or the role may not use it")
	case !s.hasSettings:
		return ErrNotCreated
	}
	return nil
}

func (s *server) checkSettings(f Feature) error {
	switch version := s.schemaVersion.Int64; {
	case !s.schemaVersion.Valid && !s.setting.Valid:
		return ErrNotCreated
	case version == retiredVersion:
		return fmt.Errorf("%s has moved to another database: pass that one to gormplugin.WithIDDatabase", f.Title)
	case version > f.Version:
		return fmt.Errorf("%s has schema version %d, and this release of idmint knows only version %d: upgrade idmint",
			f.Title, version, f.Version)
	case version < 1 || !s.setting.Valid:
		return fmt.Errorf("%s is damaged: %s needs the rows %s and %s", f.Title, settingsTable, f.versionKey(), f.settingKey())
	case s.setting.Int64 != f.Value:
		return fmt.Errorf(f.Conflict, s.setting.Int64, f.Value)
	}
	return nil
}

func (s *server) checkProbe(f Feature) error {
	if !s.probe.Valid {
		return errLostRow(f.Tables[0])
	}
	return nil
}

func errLostRow(table string) error { return fmt.Errorf("the table %s has lost its row", table) }

// hazard is a setting under which IDs can repeat.
type hazard struct {
	condition string // SQL that is true if the setting is in force
	advice    string
	always    bool // they repeat in normal running, and not only after a crash
}

// checkSetUp runs before the tables are made, when it only refuses, and once they are found.
func (db *Database) checkSetUp(ctx context.Context, creating bool) error {
	for i, h := range db.backend.hazards(db.feature) {
		switch {
		case !db.server.hazards[i].Bool:
		case h.always:
			return errors.New("IDs would repeat: " + h.advice)
		case !creating:
			db.logger().WarnContext(ctx, "idmint: "+db.feature.Title+" can repeat IDs after a crash: "+h.advice)
		}
	}
	if db.options.check == nil {
		return nil
	}
	return db.options.check(ctx, db, creating)
}
