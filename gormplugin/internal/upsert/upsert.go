// Package upsert adds two guarantees to an INSERT that has a conflict clause, as
// those of Save and of associations do: a new ID never overwrites a row, and each
// struct ends with the key of its stored row.
//
// The first needs one clause for rows with new IDs and another for rows whose IDs
// the caller gave, so a slice that has both goes in as several batches. For the
// second, the keys come from RETURNING, or else from a search of the unique indexes.
package upsert

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/rows"
	"github.com/idmint/idmint/internal/idtype"
)

// Model describes one schema. Keep it between inserts, as it caches the indexes.
type Model struct {
	IDs           []*schema.Field // the fields that the plugin fills or checks
	AutoIncrement *schema.Field   // the one of them that is a key which the database counts, or nil

	declared    func() []index
	keyOnly     sync.Map     // by table name, whether the catalog had no unique index but the key
	guardColumn atomic.Int64 // which of the guard's columns the database lets it assign to
}

// NewModel parses the indexes at most once, as that writes to the schema, which goroutines share.
func NewModel(model *schema.Schema) *Model {
	return &Model{declared: sync.OnceValue(func() []index { return declaredIndexes(model) })}
}

// upsert is one call of Create or Save.
type upsert struct {
	*Model
	conflict
	db         *gorm.DB
	gormInsert func(*gorm.DB)
	sentIDs    []*schema.Field // the IDs that Select and Omit leave in the statement
	adopted    []*schema.Field // the key and sentIDs, which the structs take from their stored rows
	all        []rows.Row
}

// Insert runs gormInsert, once or more. made is the IDs that the plugin gave to the statement's rows.
func Insert(db *gorm.DB, gormInsert func(*gorm.DB), model *Model, made []rows.Cell) {
	stmt := db.Statement
	if len(stmt.Clauses) == 0 && model.AutoIncrement == nil {
		gormInsert(db)
		return
	}
	u := &upsert{Model: model, conflict: conflictOf(stmt), db: db, gormInsert: gormInsert, all: rows.Of(stmt)}
	isUpsert := u.hasClause || u.insertIgnore || u.replaces
	if key := model.AutoIncrement; key != nil {
		leaveToDatabase(stmt, key)
		defer scanKeysInMaps(stmt, key)
		if !isUpsert && !u.canReturn {
			// GORM derives the keys from LastInsertId, which holds only if no row has its own.
			u.target, isUpsert = stmt.Schema.PrimaryFieldDBNames, true
		}
	}
	u.sentIDs = slices.DeleteFunc(slices.Clone(model.IDs), func(field *schema.Field) bool {
		return field != model.AutoIncrement && !rows.Sends(stmt, field.DBName)
	})
	if !isUpsert || len(stmt.Schema.PrimaryFields) == 0 || stmt.SQL.Len() > 0 || len(u.sentIDs) == 0 || len(u.all) == 0 {
		gormInsert(db)
		return
	}
	u.adopted = slices.Concat(stmt.Schema.PrimaryFields, slices.DeleteFunc(slices.Clone(u.sentIDs), isKey))
	groups := u.groupByNewIDs(made)
	batches := u.split(groups)
	if db.DryRun {
		u.insertAll(batches)
		return
	}
	checksFirst := u.replaces || len(groups) > len(batches) && u.target == nil // no result would show a collision
	insert := func() {
		if !checksFirst || db.AddError(u.checkUnused(groups)) == nil {
			u.insertChecked(batches)
		}
	}
	// One statement is atomic, unless the plugin's error can follow a row that it stored.
	if len(batches) > 1 || checksFirst || len(u.all) > 1 && len(batches[0].fresh) > 0 && u.skipsCollisions() {
		atomically(db, insert)
	} else {
		insert()
	}
}

// leaveToDatabase removes a zero from an auto-increment key. GORM would insert one that is in a map or behind a pointer.
func leaveToDatabase(stmt *gorm.Statement, key *schema.Field) {
	for _, empty := range rows.AppendEmpty(nil, stmt, key) {
		if empty.Row.IsWritable() {
			empty.Row.Clear(stmt.Context, key)
		}
	}
}

// scanKeysInMaps replaces the integers that GORM puts in maps for an auto-increment key.
func scanKeysInMaps(stmt *gorm.Statement, key *schema.Field) {
	for _, columns := range rows.Maps(stmt) {
		if stored, ok := columns[key.DBName].(int64); ok {
			id, err := idtype.Of(key.IndirectFieldType).Scan(stored)
			if stmt.AddError(err) == nil {
				columns[key.DBName] = id
			}
		}
	}
}

// atomically calls run with db in a transaction, which it begins if there is none.
func atomically(db *gorm.DB, run func()) {
	pool := db.Statement.ConnPool
	inner, rewrap := rows.Unwrap(pool)
	if _, inTransaction := inner.(gorm.TxCommitter); inTransaction {
		run()
		return
	}
	defer func() { db.Statement.ConnPool = pool }()
	db.Statement.ConnPool = inner
	err := db.Session(&gorm.Session{NewDB: true}).Transaction(func(tx *gorm.DB) error {
		db.Statement.ConnPool = rewrap(tx.Statement.ConnPool)
		run()
		return db.Error
	})
	if db.Error == nil {
		_ = db.AddError(err)
	}
}

// insertChecked gives the structs their IDs again if a batch or a check fails.
func (u *upsert) insertChecked(batches []batch) {
	sent := rows.Save(u.db.Statement.Context, u.all, u.adopted)
	if u.insertAll(batches); u.db.Error != nil || u.db.AddError(u.checkReferred(sent)) != nil {
		rows.Restore(u.db.Statement.Context, sent)
	}
}

// insertAll runs the last batch on the caller's statement, which GORM logs.
func (u *upsert) insertAll(batches []batch) {
	db, last := u.db, len(batches)-1
	var affected int64
	for _, b := range batches[:last] {
		started, part := time.Now(), db.Session(&gorm.Session{Initialized: true})
		part.Statement.BuildClauses = db.Statement.BuildClauses
		b.insert(part)
		logStatement(part.Statement, started, part.RowsAffected, part.Error)
		if db.Error = part.Error; db.Error != nil {
			return
		}
		affected += part.RowsAffected
	}
	batches[last].insert(db)
	db.RowsAffected += affected
	if result := db.Statement.Result; result != nil {
		result.RowsAffected = db.RowsAffected
	}
}

// groupByNewIDs puts the rows with no new ID first, as new rows may refer to them.
func (u *upsert) groupByNewIDs(made []rows.Cell) []batch {
	ctx, freshOf := u.db.Statement.Context, make(map[uintptr][]*schema.Field)
	for _, id := range made {
		if u.isUnique(id.Field) && id.IsUnchanged(ctx) { // a hook may have replaced it
			freshOf[id.Row.Address()] = append(freshOf[id.Row.Address()], id.Field)
		}
	}
	groups, seen := []batch{{upsert: u}}, make(map[uintptr]bool)
	for _, r := range u.all {
		own := batch{upsert: u}
		if r.IsWritable() {
			own.fresh = freshOf[r.Address()]
			own.counted = u.AutoIncrement != nil && r.IsEmpty(ctx, u.AutoIncrement)
			own.searchable = own.counted && !u.targetsOnlyKey() && u.isSearchable(r)
		}
		if own.fresh != nil || own.counted {
			if seen[r.Address()] {
				continue // GORM lists a new struct once for each owner that shares it
			}
			seen[r.Address()] = true
		}
		i := slices.IndexFunc(groups, func(b batch) bool {
			return slices.Equal(b.fresh, own.fresh) && b.counted == own.counted && b.searchable == own.searchable
		})
		if i < 0 {
			i, groups = len(groups), append(groups, own)
		}
		groups[i].rows = append(groups[i].rows, r)
	}
	return slices.DeleteFunc(groups, func(b batch) bool { return len(b.rows) == 0 })
}

// split turns groups into the fewest batches in which a collision can be found.
func (u *upsert) split(groups []batch) (batches []batch) {
	replacesSlice := u.wholeRows && u.canReturn && !u.updates() // with the inserted rows
	// If the target has no new ID in it, the database itself refuses a collision.
	failsOnCollision := u.target != nil && u.AutoIncrement == nil && !slices.ContainsFunc(groups, batch.targetsNewID) && !slices.ContainsFunc(groups, batch.replacesIDs)
	if len(groups) > 1 && (u.db.DryRun || failsOnCollision || replacesSlice) {
		return []batch{{upsert: u, rows: u.all}}
	}
	for _, group := range groups {
		size := len(group.rows)
		if len(group.fresh) > 0 && u.skipsCollisions() && !u.db.DryRun && !group.countIsExact() {
			size = 1
		}
		for chunk := range slices.Chunk(group.rows, size) {
			group.rows = chunk
			batches = append(batches, group)
		}
	}
	return batches
}
