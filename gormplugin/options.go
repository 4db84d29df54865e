package gormplugin

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"

	"github.com/google/uuid"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// Option configures [New]. Two options for one type of key are an error.
type Option func(*config) error

// config is what the options set up.
type config struct {
	generators map[reflect.Type]*generator // by the plain type of their IDs
	openers    []opener
	suidStore  *sqlx.SuidStore
}

// opener sets up the state that an option keeps in the database.
type opener func(context.Context, *sql.DB, sqlx.Dialect) error

// WithSuidShard fills Suid keys from a block store in the same database, which
// [gorm.DB.Use] creates if it is missing. The shard is from 0 to 3. Two
// databases whose IDs may ever meet must not share a shard.
//
// Before its first Suid for a table, the plugin moves the store past the largest
// key there, as [sqlx.SuidStore.AdvancePastKeys] describes.
func WithSuidShard(shard int) Option {
	return withSuidStore("WithSuidShard", sqlx.SuidStoreConfig{Shard: shard})
}

// WithSuidStore is like [WithSuidShard], and also sets the store's logger and how
// far it jumps after a restore.
func WithSuidStore(settings sqlx.SuidStoreConfig) Option {
	return withSuidStore("WithSuidStore", settings)
}

func withSuidStore(option string, settings sqlx.SuidStoreConfig) Option {
	return func(c *config) error {
		g := &generator{option: option, reserves: true, source: notOpened}
		c.openers = append(c.openers, func(ctx context.Context, pool *sql.DB, dialect sqlx.Dialect) error {
			store, err := settings.Create(ctx, pool, dialect)
			if err == nil {
				c.suidStore, g.source = store, fromDatabase(store.Next, store.FillTx)
			}
			return err
		})
		return c.add(reflect.TypeFor[types.Suid](), g)
	}
}

// WithSuidSource fills Suid keys from blocks that are kept elsewhere, such as on
// block servers. For blocks in the same database use [WithSuidShard], which
// knows when an insert is inside a transaction.
func WithSuidSource(source types.SuidSource) Option {
	if source == nil {
		return nilArgument("WithSuidSource")
	}
	return func(c *config) error {
		next := types.NewSuidGenerator(source).Next
		return c.add(reflect.TypeFor[types.Suid](), &generator{"WithSuidSource", true, fromFunc(next)})
	}
}

// WithSnowflakeLease fills Snowflake44 keys under a node that is leased from the
// same database, so that writers never collide. [gorm.DB.Use] creates the lease
// tables if they are missing. While every node is taken, IDs come from the node
// that all writers share.
func WithSnowflakeLease(options ...sqlx.LeaseOption) Option {
	options = append([]sqlx.LeaseOption{sqlx.WithSharedNodeFallback()}, options...)
	return func(c *config) error {
		g := &generator{option: "WithSnowflakeLease", reserves: true, source: notOpened}
		c.openers = append(c.openers, func(ctx context.Context, pool *sql.DB, dialect sqlx.Dialect) error {
			lease, err := sqlx.CreateSnowflakeLease(ctx, pool, dialect, options...)
			if err == nil {
				g.source = fromDatabase(lease.Next, lease.FillTx)
			}
			return err
		})
		return c.add(reflect.TypeFor[types.Snowflake44](), g)
	}
}

// WithSnowflake44Generator fills Snowflake44 keys by calling next, such as the
// Next method of a [types.Snowflake44Generator].
func WithSnowflake44Generator(next func() (types.Snowflake44, error)) Option {
	return withLocalGenerator("WithSnowflake44Generator", next)
}

// WithRONUUIDGenerator fills RONUUID keys by calling next, such as the Next
// method of a [types.RONClock].
func WithRONUUIDGenerator(next func() (types.RONUUID, error)) Option {
	return withLocalGenerator("WithRONUUIDGenerator", next)
}

// WithUUIDv7 fills [uuid.UUID] keys with version 7 UUIDs, which sort by time.
func WithUUIDv7() Option { return withLocalGenerator("WithUUIDv7", uuid.NewV7) }

// WithUUIDGenerator fills [uuid.UUID] keys by calling next, such as [uuid.NewRandom].
func WithUUIDGenerator(next func() (uuid.UUID, error)) Option {
	return withLocalGenerator("WithUUIDGenerator", next)
}

func withLocalGenerator[T AnyKey](option string, next func() (T, error)) Option {
	if next == nil {
		return nilArgument(option)
	}
	source := fromFunc(func(context.Context) (T, error) { return next() })
	return func(c *config) error { return c.add(reflect.TypeFor[T](), &generator{option: option, source: source}) }
}

func nilArgument(option string) Option {
	return func(*config) error { return fmt.Errorf("gormplugin: the argument of %s is nil", option) }
}

func (c *config) add(plain reflect.Type, g *generator) error {
	if earlier := c.generators[plain]; earlier != nil {
		return fmt.Errorf("gormplugin: %s and %s both make %v keys: keep one", earlier.option, g.option, plain)
	}
	c.generators[plain] = g
	return nil
}
