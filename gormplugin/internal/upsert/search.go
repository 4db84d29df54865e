package upsert

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/dialect"
)

// search finds the stored row for each row that an INSERT sent.
type search struct {
	batch
	stmt    *gorm.Statement
	sent    clause.Values
	stored  []storedIDs       // parallel to sent.Values; nil until found
	columns []catalogRow      // of the table; nil until read
	casts   map[string]string // by column, the types to round the sent values to
	err     error             // ends the search
}

// storedIDs has a pointer for each adopted field, which is nil for NULL.
type storedIDs []reflect.Value

const (
	plainRead = ""  // in place of the dialect's LatestRead
	chunkSize = 500 // keeps a query within every database's limits on parameters and depth
)

var roundingType = regexp.MustCompile(`^(date|time|datetime|timestamp|decimal|numeric)(\([\d,]+\))?( with(out)? time zone)?$`)

func (b batch) newSearch(stmt *gorm.Statement) *search {
	sent, _ := stmt.Clauses["VALUES"].Expression.(clause.Values)
	return &search{batch: b, stmt: stmt, sent: sent, stored: make([]storedIDs, len(b.rows))}
}

func (s *search) run() error {
	s.byEachIndex()
	// The table may have rounded what it was sent, such as a time to a date.
	s.casts = make(map[string]string)
	for _, column := range s.tableColumns() {
		if roundingType.MatchString(column.Type) {
			s.casts[strings.ToLower(column.Field)] = strings.NewReplacer(s.CastNames...).Replace(column.Type)
		}
	}
	if len(s.casts) > 0 {
		s.byEachIndex()
	}
	return s.err
}

// byEachIndex tries the indexes in the order in which the database checks them.
func (s *search) byEachIndex() {
	switch {
	case s.OnConstraint != "" && !s.IgnoresTarget:
		s.by(plainRead, s.catalogIndexes(s.ConstraintQuery)...)
	case s.target != nil:
		s.by(plainRead, s.targetIndex())
	case !s.hasClause || s.DoNothing: // nothing was updated, so any row that it met will do
		s.byOwnIDs()
		s.by(s.LatestRead, s.declared()...)
		s.by(s.LatestRead, s.catalogIndexes(s.IndexesQuery)...)
	default:
		if s.ChecksKeyFirst {
			s.byOwnIDs()
		}
		s.by(s.LatestRead, s.catalogIndexes(s.IndexesQuery)...)
		s.by(s.LatestRead, s.declared()...)
	}
	s.byOwnIDs()
	if s.NewIDRead != plainRead { // which may have read nothing
		s.by(s.LatestRead, s.freshIndexes()...)
	}
}

func (s *search) byOwnIDs() {
	// A locking read of a new ID that is absent would lock the end of the table.
	s.by(s.NewIDRead, s.freshIndexes()...)
	if !slices.ContainsFunc(s.fresh, isKey) {
		s.by(s.LatestRead, index{columns: s.schema.PrimaryFieldDBNames})
	}
}

// holds reports whether the stored row of row i has this value in an adopted field.
func (s *search) holds(i int, field *schema.Field, value ...any) bool {
	return fingerprint(s.stored[i][slices.Index(s.adopted, field)].Interface()) == fingerprint(value...)
}

// holdingNewIDs counts the stored rows that have one of the new IDs sent for them.
func (s *search) holdingNewIDs() (count int64) {
	for i, stored := range s.stored {
		isHeld := func(field *schema.Field) bool { return s.holds(i, field, s.sentValues(i, field.DBName)...) }
		if stored != nil && slices.ContainsFunc(s.fresh, isHeld) {
			count++
		}
	}
	return count
}

// foundOtherKeys reports whether a stored row has another key than GORM gave its struct.
func (s *search) foundOtherKeys() bool {
	for i, r := range s.rows {
		if s.stored[i] != nil && !s.holds(i, s.AutoIncrement, r.Interface(s.stmt.Context, s.AutoIncrement)) {
			return true
		}
	}
	return false
}

func (s *search) missing() (missing []int) {
	for i, stored := range s.stored {
		if stored == nil {
			missing = append(missing, i)
		}
	}
	return missing
}

// by searches each index in turn for the rows that are still missing.
func (s *search) by(read string, indexes ...index) {
	for _, unique := range indexes {
		size := chunkSize
		if len(unique.expressions) > 0 {
			size = 1 // only the database can evaluate them
		}
		for chunk := range slices.Chunk(s.within(unique, s.missing()), size) {
			s.match(unique, chunk, read)
		}
	}
}

// within keeps the rows that sent every column of an index, and that meet its
// condition. A row outside a partial index is inserted beside a row with its values.
func (s *search) within(unique index, candidates []int) []int {
	candidates = slices.DeleteFunc(candidates, func(i int) bool {
		isUnsent := func(expression string) bool { return len(s.sentValues(i, s.columnsIn(expression)...)) == 0 }
		return s.sentValues(i, unique.columns...) == nil || slices.ContainsFunc(unique.expressions, isUnsent)
	})
	if len(unique.where) == 0 {
		return candidates
	}
	where, holds := clause.AndConditions{Exprs: unique.where}, make(map[string]bool)
	columns := s.columnsIn(s.build(where).SQL.String())
	return slices.DeleteFunc(candidates, func(i int) bool {
		sent := s.sentValues(i, columns...)
		key := fingerprint(sent...)
		if _, asked := holds[key]; !asked && len(sent) > 0 {
			holds[key] = s.query(gorm.Expr("SELECT 1 FROM ? WHERE ?", s.sentRow(i, columns), where), (*sql.Rows).Err) > 0
		}
		return !holds[key]
	})
}

// match reads a chunk's rows in one query, and pairs them with the sent rows by value.
func (s *search) match(unique index, chunk []int, read string) {
	found, last := make(map[string][]storedIDs), storedIDs(nil)
	count := s.query(s.selectRows(unique, chunk, read), func(result *sql.Rows) error {
		ids, values := make(storedIDs, len(s.adopted)), make([]any, len(unique.columns))
		var targets []any
		for i, field := range s.adopted {
			ids[i] = reflect.New(reflect.PointerTo(field.IndirectFieldType)).Elem()
			targets = append(targets, ids[i].Addr().Interface())
		}
		for i := range values {
			targets = append(targets, &values[i])
		}
		err := result.Scan(targets...)
		key := fingerprint(values...)
		found[key], last = append(found[key], ids), ids
		return err
	})
	// IDs are equal in SQL only if they are in Go. For other values, only the
	// database knows the collation and the precision.
	exact := !slices.ContainsFunc(unique.columns, func(name string) bool { return !slices.Contains(s.sentIDs, s.schema.FieldsByDBName[name]) })
	for _, i := range chunk {
		if len(chunk) == 1 && count == 1 {
			s.stored[i] = last
		} else if same := found[fingerprint(s.sentValues(i, unique.columns...)...)]; len(same) == 1 {
			s.stored[i] = same[0]
		} else if len(chunk) > 1 && count > 0 && !exact {
			s.match(unique, []int{i}, read)
		}
	}
}

func (s *search) selectRows(unique index, chunk []int, read string) clause.Expression {
	// In a small table, a query for many values may scan every row, and lock each one.
	if read != plainRead && read == s.LatestRead && len(chunk) > 1 {
		lookups := make([]any, len(chunk))
		for i := range chunk {
			lookups[i] = s.selectRows(unique, chunk[i:i+1], read)
		}
		return gorm.Expr("(?)"+strings.Repeat(" UNION (?)", len(chunk)-1), lookups...)
	}
	var singles []any
	var tuples []clause.Expression
	for _, i := range chunk {
		var equal []clause.Expression
		for j, value := range s.sentValues(i, unique.columns...) {
			if cast, ok := s.casts[strings.ToLower(unique.columns[j])]; ok {
				value = gorm.Expr("CAST(? AS "+cast+")", value)
			}
			singles = append(singles, value)
			equal = append(equal, gorm.Expr("? = ?", clause.Column{Name: unique.columns[j]}, value)) // clause.Eq would match NULL
		}
		for _, expression := range unique.expressions {
			raw := clause.Column{Name: expression, Raw: true}
			equal = append(equal, gorm.Expr("(?) = (SELECT ? FROM ?)", raw, raw, s.sentRow(i, s.columnsIn(expression))))
		}
		tuples = append(tuples, clause.And(equal...))
	}
	var condition clause.Expression = clause.OrConditions{Exprs: tuples}
	if len(unique.columns) == 1 && len(unique.expressions) == 0 {
		condition = clause.IN{Column: clause.Column{Name: unique.columns[0]}, Values: singles}
	}
	if len(unique.where) > 0 {
		condition = gorm.Expr("(?) AND (?)", condition, clause.AndConditions{Exprs: unique.where})
	}
	return gorm.Expr("SELECT ? FROM ? WHERE ? "+read, list(columnsOf(s.adopted, unique.columns)), rows.InsertedTable(s.stmt), condition)
}

// sentRow is a table of what row i sent, under the real table's name. The empty
// half of the union gives the values their columns' names and types.
func (s *search) sentRow(i int, columns []string) clause.Expression {
	return gorm.Expr("(SELECT ? FROM ? WHERE 1 = 0 UNION ALL SELECT ?) AS ?",
		list(columnsOf(nil, columns)), rows.InsertedTable(s.stmt), list(s.sentValues(i, columns...)), clause.Column{Name: s.stmt.Table})
}

func columnsOf(fields []*schema.Field, names []string) (columns []clause.Column) {
	for _, field := range fields {
		columns = append(columns, clause.Column{Name: field.DBName})
	}
	for _, name := range names {
		columns = append(columns, clause.Column{Name: name})
	}
	return columns
}

func list[T any](items []T) clause.Expression {
	return clause.Expr{SQL: "?", Vars: []any{items}, WithoutParentheses: true}
}

// sentValues returns what row i sent in the columns, or nil if it lacked one.
func (s *search) sentValues(i int, columns ...string) []any {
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

// fingerprint is equal for values that are plainly the same in Go and in SQL.
func fingerprint(values ...any) string {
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

func (s *search) build(query clause.Expression) *gorm.Statement {
	stmt := &gorm.Statement{DB: s.stmt.DB, Context: s.stmt.Context, Schema: s.schema, Table: s.stmt.Table, TableExpr: s.stmt.TableExpr}
	query.Build(stmt)
	return stmt
}

// query calls scan for each result, and counts them. It uses the insert's own connection
// and runs no callbacks, which could add conditions or send the query to a replica.
func (s *search) query(query clause.Expression, scan func(*sql.Rows) error) (count int64) {
	if s.err != nil {
		return 0
	}
	stmt, started := s.build(query), time.Now()
	defer func() { logStatement(stmt, started, count, s.err) }()
	result, err := s.stmt.ConnPool.QueryContext(stmt.Context, stmt.SQL.String(), stmt.Vars...)
	if s.err = err; err != nil {
		return 0
	}
	defer result.Close()
	for ; s.err == nil && result.Next(); count++ {
		s.err = scan(result)
	}
	s.err = cmp.Or(s.err, result.Err())
	return count
}

// takeWriteLock precedes a query that may come before the INSERT. On SQLite, a transaction
// that reads before it writes fails at once if it meets another writer.
func (s *search) takeWriteLock() {
	if dialect.OfGORM(s.stmt.Name()).OneWriter {
		write := s.build(gorm.Expr("DELETE FROM ? WHERE 0", rows.InsertedTable(s.stmt)))
		_, _ = s.stmt.ConnPool.ExecContext(write.Context, write.SQL.String(), write.Vars...) // a view refuses it, and the INSERT reports other errors
	}
}

// logStatement logs a statement that GORM did not run itself, with the text of each masked ID.
func logStatement(stmt *gorm.Statement, started time.Time, count int64, err error) {
	stmt.Logger.Trace(stmt.Context, started, func() (string, int64) {
		if mask := stmt.Callback().Create().Get("idmint:mask_log"); mask != nil {
			mask(&gorm.DB{Config: stmt.Config, Statement: stmt})
		}
		query, args := stmt.SQL.String(), stmt.Vars
		if filter, ok := stmt.Logger.(gorm.ParamsFilter); ok {
			query, args = filter.ParamsFilter(stmt.Context, query, args...)
		}
		return stmt.Explain(query, args...), count
	}, err)
}
