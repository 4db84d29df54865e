package jsonx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

type row struct{ ID, OwnerID, ParentID types.Snowflake44 }

func thousandRows() []row {
	rows := make([]row, 1000)
	for i := range rows {
		rows[i] = row{types.NewSnowflake44(), types.NewSnowflake44(), types.NewSnowflake44()}
	}
	return rows
}

// The allocations show whether plain types still take the fast paths.
func TestPlainTypesDoNotAllocateForEachID(t *testing.T) {
	rows := thousandRows()
	allocs := testing.AllocsPerRun(20, func() {
		data, err := jsonx.Marshal(rows)
		check(t, err)
		check(t, jsonx.Unmarshal(data, &rows))
	})
	if allocs > 200 {
		t.Errorf("3,000 IDs took %v allocations to write and read", allocs)
	}
}

func BenchmarkMarshal(b *testing.B) {
	rows := thousandRows()
	for b.Loop() {
		_, err := jsonx.Marshal(rows)
		check(b, err)
	}
}

func BenchmarkUnmarshal(b *testing.B) {
	data, err := jsonx.Marshal(thousandRows())
	check(b, err)
	for b.Loop() {
		check(b, jsonx.Unmarshal(data, new([]row)))
	}
}

func BenchmarkPath(b *testing.B) {
	for _, n := range []int{400, 4000} {
		for shape, document := range map[string]string{
			"wide": `{"children":[` + strings.Repeat(`{"id":"1"},`, n) + `{"id":"!"}]}`,
			"deep": strings.Repeat(`{"id":"1","children":[`, n) + `{"id":"!"}` + strings.Repeat(`]}`, n),
		} {
			b.Run(fmt.Sprint(shape, n), func(b *testing.B) {
				for b.Loop() {
					if jsonx.Unmarshal([]byte(document), new(tree)) == nil {
						b.Fatal("no error")
					}
				}
			})
		}
	}
}
