package fleet

import (
	"slices"
	"testing"

	"github.com/idmint/idmint/tests/testdb"
)

func TestDefaultPluginRepeatsNoIDAmongProcesses(t *testing.T) {
	for _, engine := range testdb.Engines {
		t.Run(string(engine), func(t *testing.T) {
			j := job{Database: newDatabase(t, engine), Batches: 4, Size: 1000, Bursts: 10}
			if engine == testdb.SQLite {
				j.Bursts = 75 // so many that unleased generators would meet
			}
			runWriters(t, slices.Repeat([]job{j}, 8))
		})
	}
}

func TestIDDatabaseRepeatsNoIDAmongDatabases(t *testing.T) {
	testdb.Each(t, func(t *testing.T, ids testdb.Database) {
		var jobs []job
		for _, engine := range []testdb.Engine{testdb.SQLite, testdb.SQLite, ids.Engine} {
			j := job{Database: newDatabase(t, engine), IDDatabase: &ids, Suids: true, Transactions: true, Batches: 12, Size: 300}
			jobs = append(jobs, j, j)
		}
		runWriters(t, jobs)
	})
}
