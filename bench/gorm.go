package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

const (
	batchSize      = 1000
	singlesPerPass = 25
)

type order[T types.ID] struct {
	ID    T
	Name  string
	Cents int64
}

func (order[T]) TableName() string { return "orders" }

// hookedOrder is how a program without the plugin gets ordered keys.
type hookedOrder struct {
	ID    uuid.UUID `gorm:"type:uuid"`
	Name  string
	Cents int64
}

func (o *hookedOrder) BeforeCreate(*gorm.DB) (err error) {
	o.ID, err = uuid.NewV7()
	return err
}

const orderName = "An order of ordinary length"

func gormRows() []row {
	suids := types.NewSuidGenerator(new(memoryBlocks))
	newSuid := func() types.Suid { return must(suids.Next(context.Background())) }
	var rows []row
	for _, e := range []engine{onSQLite, onPostgres} {
		for _, batch := range []bool{false, true} {
			rows = append(rows,
				gormRow(e, batch, "Snowflake44", types.NewSnowflake44),
				gormRow(e, batch, "Suid", newSuid, gormplugin.WithSuidShard(0)),
				gormRow(e, batch, "RONUUID", types.NewRONUUID))
		}
	}
	return rows
}

func gormRow[T types.ID](e engine, batch bool, key string, newID func() T, options ...gormplugin.Option) row {
	shape := "single"
	if batch {
		shape = "batch"
	}
	return row{fmt.Sprintf("gorm/%s/%s/%s", e, shape, key), func(ctx context.Context, s *settings) (lines [][]string, err error) {
		err = withDatabase(s, e, func(d database) error {
			// One pool, so that all three talk to the same server process.
			return d.withoutSync().withPool(func(pool *sql.DB) error {
				plain, plainErr := openGORM(e, pool)
				plugged, pluggedErr := openGORM(e, pool, gormplugin.New(options...))
				if err := errors.Join(plainErr, pluggedErr); err != nil {
					return err
				}
				if err := plain.AutoMigrate(new(order[T]), new(hookedOrder)); err != nil {
					return err
				}
				ours := inserter("plugin", plugged, "orders", batch, order[T]{Name: orderName, Cents: 1999}, nil)
				byHand := inserter("keys set by hand", plain, "orders", batch, order[T]{Name: orderName, Cents: 1999}, func(o *order[T]) { o.ID = newID() })
				hook := inserter("UUIDv7 hook", plain, "hooked_orders", batch, hookedOrder{Name: orderName, Cents: 1999}, nil)
				lines, err = compare(ctx, s.manyRounds(), 0, ours,
					comparison{[]*contender{byHand}, within(1.03), "within 3%; its keys are made before the clock starts"},
					comparison{peers: []*contender{hook}, target: 1})
				return err
			})
		})
		return lines, err
	}}
}

// inserter inserts copies of model into a table that is empty at every pass.
func inserter[M any](name string, db *gorm.DB, table string, batch bool, model M, setKey func(*M)) *contender {
	models := make([]M, singlesPerPass)
	if batch {
		models = make([]M, batchSize)
	}
	empty := "DELETE FROM " + table
	if engine(db.Name()) == onPostgres {
		empty = "TRUNCATE " + table // DELETE would leave dead rows behind
	}
	return &contender{
		name: name,
		prepare: func() error {
			for i := range models {
				models[i] = model
				if setKey != nil {
					setKey(&models[i])
				}
			}
			return db.Exec(empty).Error
		},
		pass: func() (_ int, err error) {
			if batch {
				return len(models), db.Create(&models).Error
			}
			for i := 0; i < len(models) && err == nil; i++ {
				err = db.Create(&models[i]).Error
			}
			return len(models), err
		},
	}
}
