package upsert

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
)

// batch is the rows of one INSERT.
type batch struct {
	*upsert
	rows  []rows.Row
	fresh []*schema.Field // the keys and unique columns that have a new ID in every row

	// Rows that leave their keys to the database go apart from those that have keys, and those
	// that a search can find apart from the rest. GORM's results are then right for the rest.
	counted, searchable bool
}

func isKey(field *schema.Field) bool { return field.PrimaryKey }

func (b batch) targetsNewID() bool {
	return slices.ContainsFunc(b.fresh, b.targets) || b.counted && b.targets(b.AutoIncrement)
}

// replacesIDs reports whether UpdateAll would write a new ID over a stored one.
func (b batch) replacesIDs() bool {
	return b.UpdateAll && slices.ContainsFunc(b.fresh, func(field *schema.Field) bool { return !field.PrimaryKey })
}

func (b batch) hasOnlyKeyIDs() bool { return len(b.adopted) == len(b.schema.PrimaryFields) }

// freshIndexes returns the indexes in which the rows have new IDs. An older row with
// the same value in one of them is a collision.
func (b batch) freshIndexes() (indexes []index) {
	if slices.ContainsFunc(b.fresh, isKey) {
		indexes = append(indexes, index{columns: b.schema.PrimaryFieldDBNames})
	}
	for _, field := range b.fresh {
		if !field.PrimaryKey {
			indexes = append(indexes, index{columns: []string{field.DBName}})
		}
	}
	return indexes
}

// countIsExact reports whether RowsAffected will count only the inserted rows.
func (b batch) countIsExact() bool {
	if b.updates() {
		return b.OnConstraint != "" // either the key's, or one on other columns
	}
	// While it reads RETURNING, GORM also counts each struct that has a value already.
	if _, returns := b.db.Statement.Clauses[returningClause]; returns {
		return b.wholeRows
	}
	return !slices.ContainsFunc(b.schema.FieldsWithDefaultDBValue, func(field *schema.Field) bool {
		return slices.ContainsFunc(b.rows, func(r rows.Row) bool { return !r.IsEmpty(b.db.Statement.Context, field) })
	})
}

func (b batch) insert(db *gorm.DB) {
	stmt := db.Statement
	dest, value, clauses, order := stmt.Dest, stmt.ReflectValue, maps.Clone(stmt.Clauses), stmt.BuildClauses
	defer func() { // the caller may use the statement again
		stmt.Dest, stmt.ReflectValue, stmt.BuildClauses = dest, value, order
		maps.Copy(stmt.Clauses, clauses)
	}()
	if len(b.rows) != len(b.all) {
		slice := rows.SliceOf(b.rows)
		stmt.Dest, stmt.ReflectValue = slice.Interface(), slice.Elem()
	}
	s := b.newSearch(stmt)
	isPlain := b.targetsNewID() || b.counted && !db.DryRun && b.isAssociation() && s.hasOnlyKeyIndex()
	if db.AddError(s.err) != nil {
		return
	}
	if isPlain {
		delete(stmt.Clauses, conflictClause) // every conflict is a collision, which a plain insert refuses
		// In a plain insert, RETURNING * makes GORM replace the caller's structs. With
		// named columns it fills them in place, as it does in an upsert.
		if b.wholeRows {
			setReturning(stmt, nil, stmt.Schema.Fields)
		}
		b.gormInsert(db)
		return
	}
	if b.replacesIDs() {
		stmt.Clauses[keepClause] = clause.Clause{Expression: keepStoredIDs{b}}
		stmt.BuildClauses = slices.Insert(slices.Clone(order), max(slices.Index(order, conflictClause), 0), keepClause)
		defer delete(stmt.Clauses, keepClause)
	}
	if len(b.fresh) > 0 && b.target == nil && b.updates() {
		b.upsertGuarded(db)
	} else {
		b.upsertAndAdopt(db)
	}
}

// upsertGuarded is for a clause that could update the row that a new ID collides with.
func (b batch) upsertGuarded(db *gorm.DB) {
	stmt := db.Statement
	// Vitess lets no guard assign to a column that it routes by, and says so before it runs anything.
	// A time is never tried, since to assign it would turn off its ON UPDATE.
	columns := slices.Concat(b.schema.PrimaryFieldDBNames, slices.DeleteFunc(slices.Clone(b.schema.DBNames), func(name string) bool {
		field := b.schema.FieldsByDBName[name]
		return field.PrimaryKey || !field.Creatable || field.GORMDataType == schema.Time
	}))
	for at := int(b.guardColumn.Load()); at < len(columns); at++ {
		forgetAttempt(db)
		stmt.AddClause(b.guarded(b.freshIndexes(), clause.Column{Name: columns[at]}))
		if b.upsertAndAdopt(db); db.Error == nil || !strings.Contains(db.Error.Error(), "vindex column") {
			b.guardColumn.Store(int64(at))
			break
		}
	}
	if db.Error != nil && b.Abort != "" && b.IsAbort(db.Error) {
		db.Error = nil
		_ = db.AddError(collisionError(stmt))
	}
}

// forgetAttempt makes GORM build and run the statement afresh.
func forgetAttempt(db *gorm.DB) {
	db.Error, db.Statement.Vars = nil, nil
	db.Statement.SQL.Reset()
	if result := db.Statement.Result; result != nil {
		result.Error = nil
	}
}

func (b batch) upsertAndAdopt(db *gorm.DB) {
	if !b.canReturnKeys(db) {
		b.gormInsert(db)
	} else if b.insertReturningKeys(db) {
		return
	}
	if db.Error == nil && !db.DryRun {
		_ = db.AddError(b.adoptStoredKeys(db))
	}
}

func collisionError(stmt *gorm.Statement) error {
	return fmt.Errorf("gormplugin: a new ID is already in %s, and that row is unchanged: %w", stmt.Table, gorm.ErrDuplicatedKey)
}

// canReturnKeys reports whether every row should come back from RETURNING. After a
// skipped row, GORM would write each result into the wrong struct.
func (b batch) canReturnKeys(db *gorm.DB) bool {
	guarded, _ := db.Statement.Clauses[conflictClause].Expression.(clause.OnConflict)
	maySkip := !b.hasClause || guarded.DoNothing || b.insertIgnore || len(b.Where.Exprs) > 0 && len(b.rows) > 1
	keysCannotChange := b.targetsOnlyKey() && b.hasOnlyKeyIDs()
	return !db.DryRun && b.canReturn && !b.wholeRows && !maySkip && !keysCannotChange &&
		!slices.ContainsFunc(b.rows, func(r rows.Row) bool { return r.IsMap() || !r.IsWritable() }) &&
		!slices.ContainsFunc(b.adopted, func(field *schema.Field) bool { return !field.Readable })
}

// insertReturningKeys reports whether every row came back. If not, the IDs are unchanged.
func (b batch) insertReturningKeys(db *gorm.DB) bool {
	stmt, fields := db.Statement, b.adopted
	sent := rows.Save(stmt.Context, b.rows, fields)
	own, hasOwn := stmt.Clauses[returningClause].Expression.(clause.Returning)
	if !hasOwn {
		fields = slices.Concat(fields, b.schema.FieldsWithDefaultDBValue) // GORM asks for these by default
		defer delete(stmt.Clauses, returningClause)
	}
	setReturning(stmt, slices.Clone(own.Columns), fields)
	b.gormInsert(db)

	ran, _ := stmt.Clauses[conflictClause].Expression.(clause.OnConflict) // UpdateAll with no columns does nothing
	if db.Error != nil || ran.DoNothing || db.RowsAffected != int64(len(b.rows)) {
		rows.Restore(stmt.Context, sent)
		return false
	}
	// A guard has turned any DoNothing into an update, but callers expect only inserted rows in the count.
	for _, id := range sent {
		if b.DoNothing && id.Field == b.fresh[0] && !id.IsUnchanged(stmt.Context) {
			db.RowsAffected--
		}
	}
	return true
}

// adoptStoredKeys searches for the stored row of each struct, and copies its IDs.
// That serves MySQL, which lacks RETURNING, and upserts that skip rows.
func (b batch) adoptStoredKeys(db *gorm.DB) error {
	stmt, s := db.Statement, b.newSearch(db.Statement)
	// GORM upserts the loaded associations of every model that it saves, so spare those a search.
	meetsOnlyKey := b.targetsOnlyKey() || b.isAssociation() && s.hasOnlyKeyIndex()
	if s.err == nil && (len(s.sent.Values) != len(b.rows) || b.keysAreCertain(db, meetsOnlyKey)) {
		return nil
	}
	if err := s.run(); err != nil {
		return fmt.Errorf("gormplugin: reading back the keys of an upsert into %s: %w", stmt.Table, err)
	}
	if b.skipsCollisions() && s.holdingNewIDs() > db.RowsAffected {
		return collisionError(stmt)
	}
	if b.counted && b.wholeRows && b.canReturn && len(b.rows) > 1 {
		return nil // GORM has put whole stored rows in the slice
	}
	miscounted := b.counted && (db.RowsAffected != int64(len(b.rows)) || s.foundOtherKeys())
	for i, r := range b.rows {
		sentKey, heldKey := s.sentValues(i, b.schema.PrimaryFieldDBNames...), valuesOf(stmt.Context, r, b.schema.PrimaryFields)
		switch {
		case !r.IsWritable():
		case b.wholeRows && sentKey != nil && fingerprint(sentKey...) != fingerprint(heldKey...): // RETURNING * put a stored row there
		case s.stored[i] != nil:
			for j, field := range b.adopted {
				r.Set(stmt.Context, field, s.stored[i][j].Elem())
			}
		case sentKey != nil || miscounted:
			for _, field := range b.sentIDs {
				r.Clear(stmt.Context, field)
			}
		}
	}
	return nil
}

// valuesOf returns what a row holds in the fields.
func valuesOf(ctx context.Context, r rows.Row, fields []*schema.Field) []any {
	values := make([]any, len(fields))
	for i, field := range fields {
		values[i] = r.Interface(ctx, field)
	}
	return values
}

// keysAreCertain reports whether the structs are known to be right without a query.
func (b batch) keysAreCertain(db *gorm.DB, meetsOnlyKey bool) bool {
	_, returns := db.Statement.Clauses[returningClause] // GORM may have added one
	switch {
	case !b.updates() && !returns && db.RowsAffected == int64(len(b.rows)):
		return true // every row was inserted
	case b.counted:
		return len(b.rows) == 1 && b.hasOnlyKeyIDs() && !b.rows[0].IsEmpty(db.Statement.Context, b.AutoIncrement)
	case !b.hasOnlyKeyIDs() || len(b.fresh) > 0:
		return false
	case !slices.ContainsFunc(b.sentIDs, func(field *schema.Field) bool { return !rows.IsForeignKey(b.schema, field) }):
		return true // the key belongs to other rows, as in a join table
	}
	return meetsOnlyKey && (!returns || len(b.Where.Exprs) == 0)
}
