package reserve

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/idmint/idmint/internal/dialect"
)

// ErrNotCreated means that the database has no record of a feature.
var ErrNotCreated = errors.New("its tables are missing")

// Options configure [Open].
type Options struct {
	Create           bool // make the tables if they are missing
	SchemaPerTenant  bool // the same feature in other schemas is intended
	MinJump, MaxJump int64
	Logger           *slog.Logger // nil stands for the default logger
}

// Open finds a feature's tables, checks that they and the server are safe to use,
// and returns the feature's counter.
func Open(ctx context.Context, pool *sql.DB, d *dialect.Dialect, f Feature, options Options) (c *Counter, err error) {
	if pool == nil {
		return nil, errors.New("the *sql.DB is nil")
	}
	db := &Database{Pool: pool, Dialect: d, backend: backends[d], feature: f, options: options}
	err = Bounded(ctx, pool, func(ctx context.Context) error {
		return db.Retry(ctx, func() error {
			if err := db.open(ctx); err != nil {
				return err
			}
			c, err = db.openCounter(ctx)
			return err
		})
	})
	return c, err
}

func (db *Database) open(ctx context.Context) (err error) {
	db.server, err = db.inspect(ctx)
	if errors.Is(err, ErrNotCreated) && db.options.Create {
		if err := errors.Join(db.checkHazards(ctx), db.checkRivals(ctx, true)); err != nil {
			return err
		}
		if err := db.backend.create(ctx, db, db.creationScript()); err != nil {
			return fmt.Errorf("creating its tables: %w", err)
		}
		db.created = true
		db.server, err = db.inspect(ctx)
	}
	if err != nil {
		return err
	}
	return errors.Join(db.checkHazards(ctx), db.checkRivals(ctx, false))
}

// Ping checks that the feature's tables are whole, and that the database accepts writes.
func (db *Database) Ping(ctx context.Context) error {
	return Bounded(ctx, db.Pool, func(ctx context.Context) error {
		if _, err := db.inspect(ctx); err != nil {
			return err
		}
		readOnly, err := db.backend.isReadOnly(ctx, db)
		if err == nil && readOnly {
			return errors.New("the database is read-only")
		}
		return err
	})
}

// inspect reads the server's description and the feature's tables. If all is well that takes
// one statement. Drivers share no error for a missing table, so after any failure it reads
// one part more at a time, to find the part that fails.
func (db *Database) inspect(ctx context.Context) (s server, err error) {
	f := db.feature
	version := []column{{db.backend.traits().version, &s.version}}
	description := append(db.backend.describe(db, &s), version...)
	hazards := db.backend.hazards(f)
	s.hazards = make([]sql.NullBool, len(hazards))
	for i, h := range hazards {
		description = append(description, column{"(" + h.condition + ")", &s.hazards[i]})
	}
	settings := []column{
		{settingIn(db.Name(settingsTable), f.versionKey()), &s.schemaVersion},
		{settingIn(db.Name(settingsTable), f.settingKey()), &s.setting},
	}
	probe := []column{{db.backend.counter(db).probe(), &s.counterRead}}

	readAll := db.read(ctx, nil, slices.Concat(description, settings, probe)...) == nil
	for _, part := range []struct {
		columns []column
		check   func() error
	}{
		{version, func() error { return db.backend.checkVersion(s.version) }},
		{description, s.checkSchema},
		{settings, func() error { return s.checkSettings(f) }},
		{probe, func() error { return s.checkCounter(f) }},
	} {
		if !readAll {
			if err := db.read(ctx, nil, part.columns...); err != nil {
				return s, err
			}
		}
		if err := part.check(); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *server) checkSchema() error {
	switch {
	case !s.schema.Valid:
		return errors.New("the connection has no current schema or database")
	case !s.hasSettings:
		return ErrNotCreated
	}
	return nil
}

func (s *server) checkSettings(f Feature) error {
	switch version := s.schemaVersion.Int64; {
	case !s.schemaVersion.Valid && !s.setting.Valid:
		return ErrNotCreated
	case version > schemaVersion:
		return fmt.Errorf("%s has schema version %d, and this release of idmint knows only version %d: upgrade idmint",
			f.title, version, schemaVersion)
	case version < 1 || !s.setting.Valid:
		return fmt.Errorf("%s is damaged: %s needs the rows %s and %s", f.title, settingsTable, f.versionKey(), f.settingKey())
	case s.setting.Int64 != f.value:
		return fmt.Errorf(f.conflict, s.setting.Int64, f.value)
	}
	return nil
}

func (s *server) checkCounter(f Feature) error {
	if !s.counterRead.Valid {
		return errLostRow(f)
	}
	return nil
}

func errLostRow(f Feature) error { return fmt.Errorf("the table %s has lost its row", f.counter) }

// hazard is a setting under which IDs can repeat.
type hazard struct {
	condition string // SQL that is true if the setting is in force
	advice    string
	always    bool // they repeat in normal running, and not only after a crash
}

func (db *Database) checkHazards(ctx context.Context) error {
	for i, h := range db.backend.hazards(db.feature) {
		switch {
		case !db.server.hazards[i].Bool:
		case h.always:
			return errors.New("IDs would repeat: " + h.advice)
		default:
			db.warnOnce(ctx, "idmint: IDs can repeat after a crash: "+h.advice)
		}
	}
	return nil
}

// checkRivals looks for the same feature in another schema. It refuses only to create a second
// store: two that exist may have served separate tables for years.
func (db *Database) checkRivals(ctx context.Context, creating bool) error {
	if !db.server.rivals.Valid || db.options.SchemaPerTenant || !creating && !db.feature.guarded {
		return nil
	}
	var rivals []string
	if err := json.Unmarshal([]byte(db.server.rivals.String), &rivals); err != nil {
		return err
	}
	for _, rival := range rivals {
		switch {
		case !db.feature.guarded:
			db.warnOnce(ctx, "idmint: another schema has a Snowflake44 lease too, and IDs are unique only among the writers of one",
				"schema", db.server.schema.String, "other", rival)
		case !db.mayShareShard(ctx, nil, rival):
		case creating:
			return db.errSecondStore(rival)
		default:
			db.warnOnce(ctx, "idmint: "+db.errSecondStore(rival).Error())
		}
	}
	return nil
}

// mayShareShard reports whether the store in another schema has this store's shard, or cannot be read.
func (db *Database) mayShareShard(ctx context.Context, tx Querier, schema string) bool {
	var shard int64
	err := db.read(ctx, tx, column{settingIn(schema+"."+settingsTable, db.feature.settingKey()), &shard})
	return err != nil || shard == db.feature.value
}

func (db *Database) errSecondStore(rival string) error {
	return fmt.Errorf("the schema %s has a Suid block store, and a second one in %s issues the same IDs: "+
		"put %[1]s on the search_path and grant USAGE on it, choose another shard, "+
		"or set SchemaPerTenant in sqlx.SuidStoreConfig if the two never write to one table", rival, db.server.schema.String)
}

// warning is a message about one pool. A store and a lease on that pool log it once between them.
type warning struct {
	pool    weak.Pointer[sql.DB]
	message string
}

var warnings sync.Map // a set of warning

func (db *Database) warnOnce(ctx context.Context, message string, attributes ...any) {
	w := warning{weak.Make(db.Pool), message}
	if _, logged := warnings.LoadOrStore(w, nil); !logged {
		runtime.AddCleanup(db.Pool, func(w warning) { warnings.Delete(w) }, w)
		db.logger().WarnContext(ctx, message, attributes...)
	}
}
