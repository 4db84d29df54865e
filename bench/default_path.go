package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

// defaultPathRows measure what someone who follows the README has: the lease, the
// plugin and encoding/json.
func defaultPathRows() []row {
	return []row{
		{"default/make", leasedAgainstXID},
		firstRow("typed", drawTyped),
		firstRow("masked", drawMasked),
		findRow("typed", drawTyped, 1.1),
		findRow("masked", drawMasked, 1),
		standardJSONRow("encode", document.encode, models("typed", drawTyped), 1.1),
		standardJSONRow("encode", document.encode, models("masked", drawMasked), 1.1),
		standardJSONRow("decode", document.decode, models("typed", drawTyped), 1),
		standardJSONRow("decode", document.decode, models("masked", drawMasked), 1),
	}
}

// standardUUIDModels is empty before Go 1.27, which adds package uuid.
var standardUUIDModels []document

func standardJSONRow(verb string, work jsonWork, ours document, goal target) row {
	return row{"default/" + verb + "/" + ours.name, func(ctx context.Context, s *settings) ([][]string, error) {
		comparisons := []comparison{{peers: []*contender{work(models("google/uuid", drawUUID), viaStandard)}, target: goal}}
		for _, peer := range standardUUIDModels {
			comparisons = append(comparisons, comparison{peers: []*contender{work(peer, viaStandard)}})
		}
		return compare(ctx, s.rounds, 2*s.sample, work(ours, viaStandard), comparisons...)
	}}
}

func withSQLitePool(s *settings, use func(*sql.DB) error) error {
	return withDatabase(s, onSQLite, func(d database) error { return d.withoutSync().withPool(use) })
}

func leasedAgainstXID(ctx context.Context, s *settings) (lines [][]string, err error) {
	const halfTheNodesRate = 256 // in a millisecond
	err = withSQLitePool(s, func(pool *sql.DB) error {
		lease, err := sqlx.CreateSnowflakeLease(ctx, pool, sqlx.SQLite)
		if err != nil {
			return err
		}
		leased := generator{"SnowflakeLease.Next", func(n int) (err error) {
			var id types.Snowflake44
			for i := 0; i < n && err == nil; i++ {
				id, err = lease.Next(ctx)
			}
			keep(id)
			return err
		}}
		lines, err = compare(ctx, s.rounds, s.sample, burst(leased, halfTheNodesRate),
			comparison{[]*contender{burst(newXID, halfTheNodesRate)}, 1.3, "256 at a time, a millisecond apart"})
		return err
	})
	return lines, err
}

// TableName gives all integer keys one table, so that their readers meet the same pages.
func (model[T]) TableName() string {
	if reflect.TypeFor[T]() == reflect.TypeFor[uuid.UUID]() {
		return "uuid_models"
	}
	return "integer_models"
}

// readRow races a reader that has the plugin against one that has not.
func readRow(name string, goal target, contenders func(plugged, plain *gorm.DB) (ours, peer *contender, err error)) row {
	return row{name, func(ctx context.Context, s *settings) (lines [][]string, err error) {
		err = withSQLitePool(s, func(pool *sql.DB) error {
			plain, plainErr := openGORM(onSQLite, pool)
			plugged, pluggedErr := openGORM(onSQLite, pool, gormplugin.New())
			if err := errors.Join(plainErr, pluggedErr); err != nil {
				return err
			}
			ours, peer, err := contenders(plugged, plain)
			if err == nil {
				lines, err = compare(ctx, s.manyRounds(), 0, ours, comparison{peers: []*contender{peer}, target: goal})
			}
			return err
		})
		return lines, err
	}}
}

func store[T any](db *gorm.DB, rows []model[T]) error {
	if err := db.AutoMigrate(new(model[T])); err != nil {
		return err
	}
	return db.Create(rows).Error
}

func firstRow[T comparable](name string, draw func(*rand.Rand) T) row {
	return readRow("default/first/"+name, 0.95, func(plugged, plain *gorm.DB) (_, _ *contender, _ error) {
		rows := modelRows(draw)
		return firstByKey("plugin", plugged, rows), firstByKey("int64 keys and no plugin", plain, modelRows(drawInt64)), store(plugged, rows)
	})
}

func firstByKey[T comparable](name string, db *gorm.DB, rows []model[T]) *contender {
	return &contender{name: name, pass: func() (int, error) {
		for i := range rows {
			var found model[T]
			if err := db.First(&found, rows[i].ID).Error; err != nil {
				return 0, err
			}
			if found.OwnerID != rows[i].OwnerID {
				return 0, errors.New("it found another row")
			}
		}
		return len(rows), nil
	}}
}

func findRow[T any](name string, draw func(*rand.Rand) T, goal target) row {
	return readRow("default/find/"+name, goal, func(plugged, plain *gorm.DB) (_, _ *contender, _ error) {
		rows, uuidRows := modelRows(draw), modelRows(drawUUIDv7)
		return findAndEncode("plugin", plugged, rows), findAndEncode("UUIDv7 keys and no plugin", plain, uuidRows),
			errors.Join(store(plugged, rows), store(plain, uuidRows))
	})
}

func findAndEncode[T any](name string, db *gorm.DB, stored []model[T]) *contender {
	const times = 4 // a longer pass holds its share of garbage collections
	return &contender{name: name, pass: func() (int, error) {
		for range times {
			var found []model[T]
			if err := db.Find(&found).Error; err != nil {
				return 0, err
			}
			if len(found) != len(stored) {
				return 0, fmt.Errorf("it found %d rows of %d", len(found), len(stored))
			}
			if _, err := json.Marshal(found); err != nil {
				return 0, err
			}
		}
		return times, nil
	}}
}
