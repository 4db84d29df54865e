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

const batchSize = 1000

// insertion is how one pass inserts its rows.
type insertion struct {
	name    string
	rows    int
	batch   bool // in one statement
	durable bool // commits wait for the disk, as they do by default
}

var (
	singles        = insertion{name: "single", rows: 100}
	batches        = insertion{name: "batch", rows: batchSize, batch: true}
	durableSingles = insertion{name: "durable", rows: 10, durable: true}
)

type order[T types.AnyID] struct {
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
		rows = append(rows, gormRow(e, durableSingles, "Snowflake44", types.NewSnowflake44))
		for _, w := range []insertion{singles, batches} {
			rows = append(rows,
				gormRow(e, w, "Snowflake44", types.NewSnowflake44),
				gormRow(e, w, "Suid", newSuid, gormplugin.WithSuidShard(0)),
				gormRow(e, w, "RONUUID", types.NewRONUUID))
		}
	}
	return rows
}

func gormRow[T types.AnyID](e engine, w insertion, key string, newID func() T, options ...gormplugin.Option) row {
	return row{fmt.Sprintf("gorm/%s/%s/%s", e, w.name, key), func(ctx context.Context, s *settings) (lines [][]string, err error) {
		err = withDatabase(s, e, func(d database) error {
			if !w.durable {
				d = d.withoutSync()
			}
			// One pool, so that all three talk to the same server process. Each has a
			// gorm.DB of its own, or those that shared one would keep its caches warm.
			return d.withPool(func(pool *sql.DB) error {
				plain, plainErr := openGORM(e, pool)
				hooked, hookedErr := openGORM(e, pool)
				plugged, pluggedErr := openGORM(e, pool, gormplugin.New(options...))
				if err := errors.Join(plainErr, hookedErr, pluggedErr); err != nil {
					return err
				}
				if err := plain.AutoMigrate(new(order[T]), new(hookedOrder)); err != nil {
					return err
				}
				ours := inserter("plugin", plugged, "orders", w, order[T]{Name: orderName, Cents: 1999}, nil)
				byHand := inserter("keys set by hand", plain, "orders", w, order[T]{Name: orderName, Cents: 1999}, func(o *order[T]) { o.ID = newID() })
				hook := inserter("UUIDv7 hook", hooked, "hooked_orders", w, hookedOrder{Name: orderName, Cents: 1999}, nil)
				lines, err = compare(ctx, s.manyRounds(), 0, ours,
					comparison{[]*contender{byHand}, 0.95, "whose generator has no lease"},
					comparison{peers: []*contender{hook}, target: 1})
				return err
			})
		})
		return lines, err
	}}
}

// inserter inserts copies of model into a table that is empty at every pass.
func inserter[M any](name string, db *gorm.DB, table string, w insertion, model M, setKey func(*M)) *contender {
	models := make([]M, w.rows)
	empty := "DELETE FROM " + table
	if engine(db.Name()) == onPostgres {
		empty = "TRUNCATE " + table // DELETE would leave dead rows behind
	}
	return &contender{
		name: name,
		prepare: func() error {
			for i := range models {
				models[i] = model
			}
			return db.Exec(empty).Error
		},
		pass: func() (_ int, err error) {
			for i := 0; i < len(models) && err == nil; i++ {
				if setKey != nil {
					setKey(&models[i])
				}
				if !w.batch {
					err = db.Create(&models[i]).Error
				}
			}
			if w.batch {
				err = db.Create(&models).Error
			}
			return len(models), err
		},
	}
}
