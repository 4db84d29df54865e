package vitess

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/types"
)

const (
	writerVariable = "IDMINT_TEST_WRITER"
	writers        = 6
	batches        = 20
	batchSize      = 500
)

// event has no unique index, so nothing but the library keeps its IDs apart.
type event struct {
	Writer    int
	Snowflake types.Snowflake44 `idmint:"auto"`
	Suid      types.Suid        `idmint:"auto"`
}

// writeEvents prints every ID that it is given, and rolls back each fourth batch.
func writeEvents(t *testing.T, writer int) {
	db, _ := openShop(t)
	errLost := errors.New("this batch is rolled back")
	for batch := range batches {
		events := make([]event, batchSize)
		for i := range events {
			events[i].Writer = writer
		}
		err := db.Transaction(func(tx *gorm.DB) error {
			if err := tx.Create(events).Error; err != nil || batch%4 != 0 {
				return err
			}
			return errLost
		})
		if !errors.Is(err, errLost) {
			succeed(t, err)
		}
		for _, e := range events {
			fmt.Printf("given %d\ngiven %d\n", int64(e.Snowflake), int64(e.Suid))
		}
	}
}

func TestWritersRepeatNoID(t *testing.T) {
	if writer, err := strconv.Atoi(os.Getenv(writerVariable)); err == nil {
		writeEvents(t, writer)
		return
	}
	shop := keyspace(t, sharded)
	recreate(t, shop.GORM(t, gorm.Config{}), "events", "writer bigint, snowflake bigint, suid bigint")

	var outputs [writers][]byte
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), fmt.Sprint(writerVariable, "=", i+1))
			child.Stderr = t.Output()
			var err error
			if outputs[i], err = child.Output(); err != nil {
				t.Errorf("writer %d: %v\n%s", i+1, err, outputs[i][max(0, len(outputs[i])-1000):])
			}
		})
	}
	group.Wait()

	distinct := make(map[string]bool)
	for _, output := range outputs {
		for line := range strings.Lines(string(output)) {
			if strings.HasPrefix(line, "given ") {
				distinct[line] = true
			}
		}
	}
	if want := 2 * writers * batches * batchSize; len(distinct) != want {
		t.Errorf("the writers were given %d distinct IDs, want %d", len(distinct), want)
	}
	if got, want := number(t, shop.Open(t), "SELECT COUNT(*) FROM events"), writers*batches*batchSize*3/4; got != want {
		t.Errorf("the table has %d rows, want %d", got, want)
	}
}
