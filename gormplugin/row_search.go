package gormplugin

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"
)

// rowSearch finds the stored rows that belong to the rows an INSERT sent.
type rowSearch struct {
	stmt   *gorm.Statement
	sent   clause.Values
	fields []*schema.Field   // to read from each stored row
	stored []*storedRow      // parallel to sent.Values; nil until found
	casts  map[string]string // by column, the types to round the sent values to
	err    error             // ends the search
}

type readKind bool

const (
	plainRead   readKind = false
	lockingRead readKind = true
)

type storedRow struct {
	fields      []reflect.Value // pointers, nil for NULL
	fingerprint string          // of the columns that it was searched by
}

// searchChunk keeps a query within every database's limits on parameters and depth.
const searchChunk = 500

func newRowSearch(stmt *gorm.Statement, sent clause.Values, fields []*schema.Field) *rowSearch {
	return &rowSearch{stmt: stmt, sent: sent, fields: fields, stored: make([]*storedRow, len(sent.Values))}
}

// sentValues returns what row i sent in the columns, or nil if it lacked one.
func (s *rowSearch) sentValues(i int, columns []string) []any {
	values := make([]any, len(columns))
	for j, name := range columns {
		at := slices.IndexFunc(s.sent.Columns, func(c clause.Column) bool { return strings.EqualFold(c.Name, name) })
		if at < 0 {
			return nil
		}
		values[j] = s.sent.Values[i][at]
		if _, isSQL := values[j].(clause.Expression); isSQL {
			return nil // such as DEFAULT
		}
	}
	return values
}

func (s *rowSearch) found() (n int) {
	for _, stored := range s.stored {
		if stored != nil {
			n++
		}
	}
	return n
}

func (s *rowSearch) isOver() bool { return s.err != nil || !slices.Contains(s.stored, nil) }

// byListed calls list only if a row is still missing.
func (s *rowSearch) byListed(read readKind, list func() ([]uniqueIndex, error)) {
	if !s.isOver() {
		var indexes []uniqueIndex
		indexes, s.err = list()
		s.by(read, indexes...)
	}
}

// by searches each index in turn for the rows that are still missing.
func (s *rowSearch) by(read readKind, indexes ...uniqueIndex) {
	for _, index := range indexes {
		if s.isOver() {
			return
		}
		needed, chunkSize := index.inputs(s.stmt.Schema), searchChunk
		if len(index.expressions) > 0 {
			chunkSize = 1 // only the database can evaluate them
		}
		var missing []int
		for i, stored := range s.stored {
			if stored == nil && len(s.sentValues(i, needed)) > 0 {
				missing = append(missing, i)
			}
		}
		missing, err := s.within(index, missing)
		for chunk := range slices.Chunk(missing, chunkSize) {
			if err == nil {
				err = s.match(index, chunk, read)
			}
		}
		if err != nil {
			s.err = fmt.Errorf("gormplugin: reading back the keys of an upsert: %w", err)
		}
	}
}

// within keeps the rows that a partial index is known to cover. One outside it is
// inserted beside its twin, and must not be taken for it.
func (s *rowSearch) within(index uniqueIndex, rows []int) (covered []int, err error) {
	if len(index.where) == 0 {
		return rows, nil
	}
	predicate := sideStatement(s.stmt)
	clause.AndConditions{Exprs: index.where}.Build(predicate)
	columns := columnsIn(predicate.SQL.String(), s.stmt.Schema)
	holds := make(map[string]bool)
	for _, i := range rows {
		values := s.sentValues(i, columns)
		if len(values) == 0 {
			continue
		}
		key := fingerprint(values)
		if _, asked := holds[key]; !asked {
			if holds[key], err = s.satisfies(index.where, i, columns); err != nil {
				return nil, err
			}
		}
		if holds[key] {
			covered = append(covered, i)
		}
	}
	return covered, nil
}

func (s *rowSearch) match(index uniqueIndex, chunk []int, read readKind) error {
	stored, err := s.query(index, chunk, read)
	if err != nil || len(stored) == 0 {
		return err
	}
	if len(chunk) == 1 {
		if len(stored) == 1 {
			s.stored[chunk[0]] = stored[0]
		}
		return nil
	}
	matches := make(map[string][]*storedRow, len(stored))
	for _, row := range stored {
		matches[row.fingerprint] = append(matches[row.fingerprint], row)
	}
	for _, i := range chunk {
		if rows := matches[fingerprint(s.sentValues(i, index.columns))]; len(rows) == 1 {
			s.stored[i] = rows[0]
		} else if !index.exact {
			// Only the database knows its collation and precision, so ask it.
			if err := s.match(index, []int{i}, read); err != nil {
				return err
			}
		}
	}
	return nil
}

// fingerprint is equal for values that are plainly the same in Go and in SQL.
func fingerprint(values []any) string {
	var text strings.Builder
	for _, value := range values {
		if converted, err := driver.DefaultParameterConverter.ConvertValue(value); err == nil {
			value = converted
		}
		switch value := value.(type) {
		case nil:
			text.WriteString("NULL")
		case []byte:
			fmt.Fprintf(&text, "%q", value)
		default:
			fmt.Fprintf(&text, "%q", fmt.Sprint(value))
		}
	}
	return text.String()
}
