package main

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
)

// adoption takes the database and the application from before to after.
type adoption struct {
	db     *gorm.DB
	plugin *gormplugin.Plugin

	// deploy returns once the version has replaced the last one. Both serve requests meanwhile.
	deploy func(version)
}

type step struct {
	title string
	run   func() error
}

// steps are each safe to run again after a failure.
func (a adoption) steps() []step {
	var lastNumber int64
	return []step{
		{"add the new columns", func() error { return a.db.AutoMigrate(&bridgeOrder{}) }},
		{"give the old rows public IDs", a.backfill},
		{"deploy the bridge", func() error { a.deploy(bridge{db: a.db}); return nil }},
		{"fill the rows that the old version wrote meanwhile", a.backfill},
		{"convert the statuses", a.convertStatuses},
		{"limit the column to the enum's members", a.installCheck},
		{"switch the bridge to the new columns", func() error { a.deploy(bridge{db: a.db, switched: true}); return nil }},
		{"note the last number that was in a URL", func() error {
			return a.db.Model(&Order{}).Select("COALESCE(MAX(id), 0)").Scan(&lastNumber).Error
		}},
		{"deploy the new version", func() error { a.deploy(after{a.db, lastNumber}); return nil }},
		{"drop the old column", a.dropOldColumn},
	}
}

func (a adoption) backfill() error {
	_, err := a.plugin.Backfill(a.db, &Order{}, "PublicID")
	return err
}

// convertStatuses copies the old column, which stays true until the bridge is switched.
// It sets every row, because the old version may have changed one that the bridge made.
func (a adoption) convertStatuses() error {
	var words, unknown []string
	for _, member := range StatusValues() {
		words = append(words, member.String())
	}
	err := a.db.Table("orders").Where("COALESCE(status, '') NOT IN ?", words).
		Distinct().Pluck("COALESCE(status, '')", &unknown).Error
	if err != nil {
		return err
	}
	if len(unknown) > 0 {
		return fmt.Errorf("no member stands for the statuses %q: correct those rows, or add members", unknown)
	}
	for _, member := range StatusValues() {
		if err := a.db.Table("orders").Where("status = ?", member.String()).Update("state", member).Error; err != nil {
			return err
		}
	}
	return nil
}

func (a adoption) installCheck() error {
	pool, err := a.db.DB()
	if err != nil {
		return err
	}
	return sqlx.InstallEnumCheck[Status](context.Background(), pool, sqlx.Dialect(a.db.Name()), "orders", "state")
}

// dropOldColumn uses plain SQL, since GORM's DropColumn loses a SQLite table's indexes.
func (a adoption) dropOldColumn() error {
	if !a.db.Migrator().HasColumn(&bridgeOrder{}, "status") {
		return nil
	}
	return a.db.Exec("ALTER TABLE orders DROP COLUMN status").Error
}
