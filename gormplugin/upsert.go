package gormplugin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// upsert runs an insert that has a conflict clause, as those of Save and of
// associations do. It keeps two promises: a new key never overwrites a row, and
// each struct ends with the key of its stored row.
//
// The first needs a different clause for rows with new keys than for rows whose
// keys the caller gave, so a slice that has both goes in as two statements.
type upsert struct {
	db         *gorm.DB
	gormInsert func(*gorm.DB)
	plan       *plan
	conflict   conflict
	fields     []plannedField // the IDs that the statement inserts
	rows       []row
}

// batch is the rows of one INSERT.
type batch struct {
	rows    []row
	newKeys bool
}

func newUpsert(db *gorm.DB, plan *plan, gormInsert func(*gorm.DB)) (_ *upsert, ok bool) {
	stmt := db.Statement
	if len(plan.fields) == 0 || len(stmt.Schema.PrimaryFields) == 0 || stmt.SQL.Len() > 0 {
		return nil, false
	}
	conflict, isUpsert := conflictOf(stmt)
	if !isUpsert {
		return nil, false
	}
	u := &upsert{db: db, gormInsert: gormInsert, plan: plan, conflict: conflict, rows: rowsOf(stmt)}
	for _, field := range plan.fields {
		if selectField(stmt, field) {
			u.fields = append(u.fields, field)
		}
	}
	return u, len(u.fields) > 0 && len(u.rows) > 0
}

func (u *upsert) run(made assignments) {
	db, stmt := u.db, u.db.Statement
	batches := u.batches(made)
	// Keep it all or nothing, where one statement may no longer be enough.
	if last := batches[len(batches)-1]; last.newKeys && len(u.rows) > 1 && !db.DryRun &&
		(len(batches) > 1 || u.findsCollisionsByCount()) && !inTransaction(stmt) {
		pool := stmt.ConnPool
		defer func() { stmt.ConnPool = pool }()
		err := db.Session(&gorm.Session{NewDB: true}).Transaction(func(tx *gorm.DB) error {
			stmt.ConnPool = tx.Statement.ConnPool
			u.insertAll(batches)
			return db.Error
		})
		if db.Error == nil {
			_ = db.AddError(err)
		}
		return
	}
	u.insertAll(batches)
}

func inTransaction(stmt *gorm.Statement) bool {
	_, ok := stmt.ConnPool.(gorm.TxCommitter)
	return ok
}

// batches puts the rows with given keys first, as new rows may refer to them.
func (u *upsert) batches(made assignments) []batch {
	stmt := u.db.Statement
	isNew := make(map[uintptr]bool)
	made.each(stmt.Context, func(field plannedField, r row) {
		isNew[r.address()] = isNew[r.address()] || field.PrimaryKey
	})
	given, fresh := batch{}, batch{newKeys: true}
	seen := make(map[uintptr]bool)
	for _, r := range u.rows {
		switch {
		case !r.isWritable() || !isNew[r.address()]:
			given.rows = append(given.rows, r)
		case !seen[r.address()]: // GORM lists a new struct once for each owner that shares it
			seen[r.address()] = true
			fresh.rows = append(fresh.rows, r)
		}
	}

	_, wholeRows := returningOf(stmt)
	switch {
	case len(fresh.rows) == 0:
		return []batch{given}
	case len(given.rows) > 0 && (u.db.DryRun || u.failsOnCollision() || wholeRows && !u.conflict.updates()):
		return []batch{{rows: u.rows}} // in the last case GORM replaces the slice with the stored rows
	}
	batches := []batch{fresh}
	if !u.db.DryRun && u.findsCollisionsByCount() && !u.countIsExact(fresh.rows) {
		batches = nil
		for single := range slices.Chunk(fresh.rows, 1) {
			batches = append(batches, batch{single, true})
		}
	}
	if len(given.rows) > 0 {
		return append([]batch{given}, batches...)
	}
	return batches
}

// targetsNewKey reports whether every conflict of a new row is a collision.
func (u *upsert) targetsNewKey() bool {
	return slices.ContainsFunc(u.fields, func(f plannedField) bool { return f.PrimaryKey && f.generator != nil && u.conflict.covers(f.Field) })
}

// failsOnCollision reports whether the clause covers only other columns, so
// that the database itself refuses a duplicate key.
func (u *upsert) failsOnCollision() bool { return u.conflict.target != nil && !u.targetsNewKey() }

// findsCollisionsByCount reports whether a collision is skipped in silence, and
// shows only as more new keys in the table than rows that were inserted.
func (u *upsert) findsCollisionsByCount() bool { return u.conflict.target == nil && !u.conflict.mysql }

// countIsExact reports whether RowsAffected will count only the inserted rows.
func (u *upsert) countIsExact(rows []row) bool {
	stmt := u.db.Statement
	if u.conflict.updates() {
		return u.conflict.OnConstraint != "" // either the key's, or one on other columns
	}
	// While it reads RETURNING, GORM also counts each struct that has a value already.
	if returns, wholeRows := returningOf(stmt); returns {
		return wholeRows
	}
	return !slices.ContainsFunc(stmt.Schema.FieldsWithDefaultDBValue, func(field *schema.Field) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return !r.isEmpty(stmt.Context, field) })
	})
}

// insertAll leaves the last batch to the caller's statement, which GORM logs.
func (u *upsert) insertAll(batches []batch) {
	db, last := u.db, len(batches)-1
	var affected int64
	for _, b := range batches[:last] {
		started := time.Now()
		part := db.Session(&gorm.Session{Initialized: true})
		part.Statement.BuildClauses = db.Statement.BuildClauses
		u.insertBatch(part, b)
		logStatement(part.Statement, started, part.RowsAffected, part.Error)
		if db.Error = part.Error; db.Error != nil {
			return
		}
		affected += part.RowsAffected
	}
	u.insertBatch(db, batches[last])
	db.RowsAffected += affected
	if result := db.Statement.Result; result != nil {
		result.RowsAffected = db.RowsAffected
	}
}

func (u *upsert) insertBatch(db *gorm.DB, b batch) {
	stmt := db.Statement
	dest, value := stmt.Dest, stmt.ReflectValue
	defer func() {
		stmt.Dest, stmt.ReflectValue = dest, value
		if u.conflict.hasClause {
			stmt.AddClause(u.conflict.OnConflict) // the caller may use the statement again
		}
	}()
	if len(b.rows) != len(u.rows) {
		slice := sliceOf(b.rows)
		stmt.Dest, stmt.ReflectValue = slice.Interface(), slice.Elem()
	}

	switch {
	case b.newKeys && u.targetsNewKey():
		dropConflictClause(stmt)
		u.gormInsert(db)
		return
	case b.newKeys && u.conflict.target == nil && u.conflict.updates():
		stmt.AddClause(u.conflict.guarded(stmt.Schema))
	}
	u.gormInsert(db)
	switch {
	case db.Error == nil && !db.DryRun:
		_ = db.AddError(u.adoptStoredKeys(db, b))
	case db.Error != nil && b.newKeys && u.conflict.mysql && strings.Contains(db.Error.Error(), mysqlOverflow):
		db.Error = nil
		_ = db.AddError(collisionError(stmt))
	}
}

func collisionError(stmt *gorm.Statement) error {
	return fmt.Errorf("gormplugin: a new key is already in %s, and that row is unchanged: %w", stmt.Table, gorm.ErrDuplicatedKey)
}
