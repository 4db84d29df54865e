package gormplugin_test

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/tests/testdb"
)

// BenchmarkBackfill fills a Snowflake44 column that has no index. Each thousand
// rows share an instant. Run it with -benchtime=1x.
func BenchmarkBackfill(b *testing.B) {
	for _, engine := range testdb.Engines {
		for _, n := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", engine, n), func(b *testing.B) {
				db, plugin := openForBackfill(b, testdb.New(b, engine), gorm.Config{})
				var peak uint64
				heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
				watchHeap := gormplugin.WithBackfillProgress(func(int64, int64) {
					metrics.Read(heap)
					peak = max(peak, heap[0].Value.Uint64())
				})
				for b.Loop() {
					b.StopTimer()
					createOldTable(b, db, n)
					runtime.GC()
					b.StartTimer()
					if filled, err := plugin.Backfill(db, &oldSnowflakeRow{}, "PublicID", watchHeap); err != nil || filled != int64(n) {
						b.Fatalf("filled %d rows: %v", filled, err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/row")
				b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
			})
		}
	}
}

func createOldTable(b *testing.B, db *gorm.DB, n int) {
	b.Helper()
	if err := db.Migrator().DropTable(&oldSnowflakeRow{}); err != nil {
		b.Fatal(err)
	}
	if err := db.AutoMigrate(&oldSnowflakeRow{}); err != nil {
		b.Fatal(err)
	}
	insertOldRows(b, db, "old_rows", n, func(i int) map[string]any {
		return map[string]any{"id": i + 1, "created_at": backfillInstant.Add(time.Duration(i/1000) * time.Second)}
	})
}
