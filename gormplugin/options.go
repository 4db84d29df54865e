package gormplugin

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// Option configures [New]. Two options for one type of key are an error.
type Option func(*config) error

// config is what the options set up.
type config struct {
	generators map[reflect.Type]*generator // by the plain type of their IDs

	hasLease, hasStore bool
	leaseOptions       []sqlx.LeaseOption
	shard              int
	storeOptions       []sqlx.StoreOption

	idPool    *sql.DB // nil if each handle keeps them in its own database
	idDialect sqlx.Dialect
}

// WithIDDatabase keeps the lease and the Suid store in this database, for any number of others:
// shards, a database for each tenant, or dbresolver's sources. IDs are then unique across them
// all. If it is down, inserts go on until their span or blocks end, and fail until it is back.
//
// [gorm.DB.Use] moves the store past any that the handle's own database has, and that
// one then refuses its writers. Give the ID database a pool of its own: in a
// transaction that holds a connection of this very pool, IDs may be reserved there.
func WithIDDatabase(pool *sql.DB, dialect sqlx.Dialect) Option {
	if pool == nil {
		return nilArgument("WithIDDatabase")
	}
	return func(c *config) error {
		if c.idPool != nil {
			return errors.New("gormplugin: WithIDDatabase is given twice: keep one")
		}
		c.idPool, c.idDialect = pool, dialect
		return nil
	}
}

// WithSnowflakeLease passes options to the lease that Snowflake44s come from by default.
func WithSnowflakeLease(options ...sqlx.LeaseOption) Option {
	return withGenerator[types.Snowflake44](generator{option: "WithSnowflakeLease", source: fromLease}, func(c *config) {
		c.hasLease, c.leaseOptions = true, slices.Clone(options)
	})
}

// WithoutLease takes Snowflake44s from [types.NewSnowflake44], and needs no tables. Two processes
// can then make the same ID, so the plugin fills only a field that is its model's whole key, or
// that the model declares unique: there a duplicate fails its insert.
func WithoutLease() Option {
	return withGenerator[types.Snowflake44](generator{option: "WithoutLease", source: fromFunc(unleased), repeats: true}, nil)
}

// WithSuidShard fills Suid keys from a block store in the database, which
// [gorm.DB.Use] creates if it is missing. The shard is from 0 to 3. Two
// stores whose IDs may ever meet must not share a shard.
//
// Before its first Suid for a table, the plugin moves the store past the largest
// key there, as [sqlx.SuidStore.AdvancePastKeys] describes.
func WithSuidShard(shard int, options ...sqlx.StoreOption) Option {
	return withGenerator[types.Suid](generator{option: "WithSuidShard", source: fromStore}, func(c *config) {
		c.hasStore, c.shard, c.storeOptions = true, shard, slices.Clone(options)
	})
}

// WithSuidSource fills Suid keys from blocks that are kept elsewhere, such as on
// block servers. For blocks in a database use [WithSuidShard], which knows when
// an insert is inside a transaction, and which keys its table has.
func WithSuidSource(source types.SuidSource) Option {
	if source == nil {
		return nilArgument("WithSuidSource")
	}
	return withGenerator[types.Suid](generator{option: "WithSuidSource", source: fromFunc(types.NewSuidGenerator(source).Next)}, nil)
}

// WithSnowflake44Generator fills Snowflake44 keys by calling next, such as the
// Next method of a [types.Snowflake44Generator]. There is then no lease.
func WithSnowflake44Generator(next func() (types.Snowflake44, error)) Option {
	return withLocalGenerator("WithSnowflake44Generator", next)
}

// WithRONUUIDGenerator fills RONUUID keys by calling next, such as the Next
// method of a [types.RONClock].
func WithRONUUIDGenerator(next func() (types.RONUUID, error)) Option {
	return withLocalGenerator("WithRONUUIDGenerator", next)
}

// WithUUIDv7 fills UUID keys with version 7 UUIDs, which sort by time. Their type
// is [uuid.UUID], or the standard library's from Go 1.27 on, which MySQL's driver refuses.
func WithUUIDv7() Option { return withLocalGenerator("WithUUIDv7", uuid.NewV7) }

// WithUUIDGenerator fills UUID keys by calling next, such as [uuid.NewRandom].
func WithUUIDGenerator(next func() (uuid.UUID, error)) Option {
	return withLocalGenerator("WithUUIDGenerator", next)
}

func withLocalGenerator[T AnyKey](option string, next func() (T, error)) Option {
	if next == nil {
		return nilArgument(option)
	}
	return withGenerator[T](generator{option: option, source: fromFunc(func(context.Context) (T, error) { return next() })}, nil)
}

// withGenerator makes g the source of T, and then calls configure unless that is nil.
func withGenerator[T AnyKey](g generator, configure func(*config)) Option {
	return func(c *config) error {
		plain := reflect.TypeFor[T]()
		if earlier := c.generators[plain]; earlier != nil {
			return fmt.Errorf("gormplugin: %s and %s both make %v keys: keep one", earlier.option, g.option, plain)
		}
		c.generators[plain] = &g
		if configure != nil {
			configure(c)
		}
		return nil
	}
}

func nilArgument(option string) Option {
	return func(*config) error { return fmt.Errorf("gormplugin: the argument of %s is nil", option) }
}
