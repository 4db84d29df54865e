package gormplugin

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// Option configures [New]. Two options for one type of key are an error.
type Option func(*config) error

// config is what the options set up.
type config struct {
	snowflakes generator[types.Snowflake44]
	suids      generator[types.Suid]
	ronUUIDs   generator[types.RONUUID]
	uuids      generator[uuid.UUID]

	openers   []opener // set up what the options keep in the database
	suidStore *sqlx.SuidStore
}

type opener func(context.Context, *gorm.DB) error

// WithSuidShard fills Suid keys from a block store in the same database, which
// [gorm.DB.Use] creates if it is missing. The shard is from 0 to 3. Two
// databases whose IDs may ever meet must not share a shard.
func WithSuidShard(shard int) Option {
	return func(c *config) error {
		c.openers = append(c.openers, func(ctx context.Context, db *gorm.DB) error {
			pool, dialect, err := poolOf(db)
			if err != nil {
				return err
			}
			store, err := sqlx.CreateSuidStore(ctx, pool, dialect, shard)
			if err == nil {
				c.suidStore, c.suids.next, c.suids.fillTx = store, store.Next, store.FillTx
			}
			return err
		})
		return c.suids.configure(generator[types.Suid]{option: "WithSuidShard", reserves: true})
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
		return c.suids.configure(generator[types.Suid]{option: "WithSuidSource", reserves: true, next: types.NewSuidGenerator(source).Next})
	}
}

// WithSuidGenerator fills Suid keys by calling next, such as the Next method of
// a [types.SuidGenerator] that other code shares.
func WithSuidGenerator(next func(context.Context) (types.Suid, error)) Option {
	if next == nil {
		return nilArgument("WithSuidGenerator")
	}
	return func(c *config) error {
		return c.suids.configure(generator[types.Suid]{option: "WithSuidGenerator", reserves: true, next: next})
	}
}

// WithSnowflakeLease fills Snowflake44 keys under a node that is leased from the
// same database, so that writers never collide. [gorm.DB.Use] creates the lease
// tables if they are missing.
func WithSnowflakeLease(options ...sqlx.LeaseOption) Option {
	return func(c *config) error {
		c.openers = append(c.openers, func(ctx context.Context, db *gorm.DB) error {
			pool, dialect, err := poolOf(db)
			if err != nil {
				return err
			}
			lease, err := sqlx.CreateSnowflakeLease(ctx, pool, dialect, options...)
			if err == nil {
				c.snowflakes.next, c.snowflakes.fillTx = lease.Next, lease.FillTx
			}
			return err
		})
		return c.snowflakes.configure(generator[types.Snowflake44]{option: "WithSnowflakeLease", reserves: true})
	}
}

// WithSnowflake44Generator fills Snowflake44 keys by calling next, such as the
// Next method of a [types.Snowflake44Generator].
func WithSnowflake44Generator(next func() (types.Snowflake44, error)) Option {
	return func(c *config) error { return c.snowflakes.configureLocal("WithSnowflake44Generator", next) }
}

// WithRONUUIDGenerator fills RONUUID keys by calling next, such as the Next
// method of a [types.RONClock].
func WithRONUUIDGenerator(next func() (types.RONUUID, error)) Option {
	return func(c *config) error { return c.ronUUIDs.configureLocal("WithRONUUIDGenerator", next) }
}

const uuidV7Option = "WithUUIDv7"

// WithUUIDv7 fills [uuid.UUID] keys with version 7 UUIDs, which sort by time.
func WithUUIDv7() Option {
	return func(c *config) error { return c.uuids.configureLocal(uuidV7Option, uuid.NewV7) }
}

// WithUUIDGenerator fills [uuid.UUID] keys by calling next, such as [uuid.NewRandom].
func WithUUIDGenerator(next func() (uuid.UUID, error)) Option {
	return func(c *config) error { return c.uuids.configureLocal("WithUUIDGenerator", next) }
}

func nilArgument(option string) Option {
	return func(*config) error { return nilArgumentError(option) }
}

func nilArgumentError(option string) error {
	return fmt.Errorf("gormplugin: the argument of %s is nil", option)
}
