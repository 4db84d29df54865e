package gormplugin

import (
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"
)

// upsert runs an insert that has a conflict clause, as those of Save and of
// associations do. It keeps two promises: a new key never overwrites a row, and
// each struct ends with the key of its stored row.
//
// The first needs a different clause for rows with new IDs than for rows whose
// IDs the caller gave, so a slice that has both goes in as several statements.
type upsert struct {
	db         *gorm.DB
	gormInsert func(*gorm.DB)
	plan       *plan
	conflict   conflict
	fields     []plannedField // the IDs that the statement inserts
	rows       []row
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

func (u *upsert) run(made assignment) {
	db, stmt := u.db, u.db.Statement
	batches := u.batches(made)
	// Keep it all or nothing, where one statement may no longer be enough.
	if last := batches[len(batches)-1]; len(last.fresh) > 0 && len(u.rows) > 1 && !db.DryRun &&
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

// insertAll leaves the last batch to the caller's statement, which GORM logs.
func (u *upsert) insertAll(batches []batch) {
	db, last := u.db, len(batches)-1
	if last > 0 {
		restore := saveFields(db.Statement.Context, u.rows, u.fieldsToAdopt())
		defer func() {
			if db.Error != nil { // the earlier batches are rolled back
				restore()
			}
		}()
	}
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
	case u.conflict.coversAny(b.fresh): // every conflict is a collision
		dropConflictClause(stmt)
		u.gormInsert(db)
		return
	case len(b.fresh) > 0 && u.conflict.target == nil && u.conflict.updates():
		stmt.AddClause(u.conflict.guarded(stmt.Schema, b.identities(stmt.Schema)))
	}
	if !u.canReturnKeys(db, b) {
		u.gormInsert(db)
	} else if u.insertReturningKeys(db, b) {
		return
	}
	switch {
	case db.Error == nil && !db.DryRun:
		_ = db.AddError(u.adoptStoredKeys(db, b))
	case db.Error != nil && len(b.fresh) > 0 && u.conflict.mysql && strings.Contains(db.Error.Error(), mysqlOverflow):
		db.Error = nil
		_ = db.AddError(collisionError(stmt))
	}
}

func collisionError(stmt *gorm.Statement) error {
	return fmt.Errorf("gormplugin: a new ID is already in %s, and that row is unchanged: %w", stmt.Table, gorm.ErrDuplicatedKey)
}
