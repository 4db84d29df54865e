package jsonx_test

import (
	"fmt"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/tests/testids"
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

type (
	customer struct {
		ID     testids.UserID
		Orders []purchase
	}
	purchase struct {
		gormplugin.Model[types.Snowflake44]
		PublicID testids.OrderID
		Link     testids.LinkID
		Event    testids.EventID
		Status   testids.Status
		Removed  gorm.DeletedAt
		Customer *customer
	}
)

func TestRealModelsDoNotAllocateForEachID(t *testing.T) {
	const limit = 600 // the race detector empties pools
	rows := make([]purchase, 1000)
	for i := range rows {
		rows[i] = purchase{PublicID: maskedText, Link: 1091, Status: testids.StatusOpen}
	}
	type named map[string]any
	for _, v := range []any{rows, &customer{Orders: rows}, named{"data": rows, "next": nil}} {
		wantSameBytes(t, v)
		if allocs := testing.AllocsPerRun(5, func() { _, _ = jsonx.Marshal(v) }); allocs > limit {
			t.Errorf("a %T of 5,000 IDs took %v allocations to write", v, allocs)
		}
	}
	data, err := jsonx.Marshal(rows)
	check(t, err)
	if allocs := testing.AllocsPerRun(5, func() { check(t, jsonx.Unmarshal(data, &rows)) }); allocs > limit+float64(len(rows)) { // a masked ID is a string
		t.Errorf("5,000 IDs took %v allocations to read", allocs)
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

func BenchmarkUnmarshalIntoAny(b *testing.B) {
	for shape, document := range map[string]string{
		"wide": "[" + strings.Repeat(`{"name":"a","n":1234,"tags":["x",true]},`, 1000) + "1]",
		"deep": strings.Repeat("[1,", 9000) + "1" + strings.Repeat("]", 9000),
	} {
		b.Run(shape, func(b *testing.B) {
			for b.Loop() {
				check(b, jsonx.Unmarshal([]byte(document), new(any)))
			}
		})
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
