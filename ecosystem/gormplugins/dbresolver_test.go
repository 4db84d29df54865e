package gormplugins

import (
	"errors"
	"testing"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"gorm.io/plugin/dbresolver"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
	"github.com/idmint/idmint/types"
)

type link struct {
	ID     types.Suid
	Event  types.Snowflake44 `idmint:"auto"`
	Status types.Token
}

// TestStoreIsOnThePrimary uses an empty database as the replica, so any table there is a fault.
func TestStoreIsOnThePrimary(t *testing.T) {
	const ids, resolver = "idmint", "resolver"
	for name, c := range map[string]struct {
		inConfig, used []string
		starts         int
	}{
		"both in the Config":       {[]string{ids, resolver}, nil, 40}, // a map, whose order is random
		"idmint in the Config":     {[]string{ids}, []string{resolver}, 1},
		"dbresolver in the Config": {[]string{resolver}, []string{ids}, 1},
		"idmint used first":        {nil, []string{ids, resolver}, 1},
		"dbresolver used first":    {nil, []string{resolver, ids}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			primary, replica := testdb.New(t, testdb.SQLite), testdb.New(t, testdb.SQLite)
			primaryPool, replicaPool := primary.Open(t), replica.Open(t)
			check(t, primary.GORM(t, gorm.Config{}).AutoMigrate(&link{}))
			for range c.starts {
				replicas := []gorm.Dialector{replica.Dialector(replicaPool), replica.Dialector(replicaPool)}
				plugins := map[string]gorm.Plugin{
					ids:      gormplugin.New(gormplugin.WithSuidShard(0), gormplugin.WithSnowflakeLease()),
					resolver: dbresolver.Register(dbresolver.Config{Replicas: replicas}),
				}
				config := &gorm.Config{Logger: logger.Discard, Plugins: map[string]gorm.Plugin{}}
				for _, key := range c.inConfig {
					config.Plugins[key] = plugins[key]
				}
				db, err := gorm.Open(primary.Dialector(primaryPool), config)
				for _, key := range c.used {
					err = errors.Join(err, db.Use(plugins[key]))
				}
				check(t, err)

				var row link
				check(t, db.Create(&row).Error)
				check(t, db.Model(&row).Update("status", "Open").Error)
				check(t, db.Clauses(dbresolver.Write).Where("status", "Open").Take(&link{}, row.ID).Error)
				if db.Take(&link{}).Error == nil {
					t.Fatal("a read went to the primary")
				}
			}
			tables, err := replica.GORM(t, gorm.Config{}).Migrator().GetTables()
			if err != nil || len(tables) > 0 {
				t.Errorf("the replica has the tables %v (%v)", tables, err)
			}
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
