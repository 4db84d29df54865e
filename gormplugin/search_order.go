package gormplugin

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// checkCollisions finds the new IDs that the database skipped in silence.
func (u *upsert) checkCollisions(db *gorm.DB, b batch, sent clause.Values) error {
	if !u.findsCollisionsByCount() {
		return nil
	}
	search := newRowSearch(db.Statement, sent, nil)
	search.by(plainRead, b.identities(db.Statement.Schema)...)
	if search.err == nil && int64(search.found()) > db.RowsAffected {
		return collisionError(db.Statement)
	}
	return search.err
}

func (u *upsert) findStoredRows(stmt *gorm.Statement, b batch, search *rowSearch) error {
	u.searchIndexes(stmt, b, search)
	if search.isOver() {
		return search.err
	}
	// The table may have rounded what it was sent, such as a time to a date.
	if search.casts, search.err = catalogOf(stmt).roundingTypes(); len(search.casts) > 0 {
		u.searchIndexes(stmt, b, search)
	}
	return search.err
}

// searchIndexes tries the indexes in the order in which they decide a row's fate.
// Each step queries only for the rows that are still missing.
func (u *upsert) searchIndexes(stmt *gorm.Statement, b batch, search *rowSearch) {
	// A MySQL transaction sees past its snapshot only in a locking read. New IDs do
	// without one, as it would lock the end of the table for those that are absent.
	latest := readKind(stmt.Name() == "mysql")
	byOwnIDs := func() {
		search.by(plainRead, b.identities(stmt.Schema)...)
		if !b.hasNewKey() {
			search.by(latest, uniqueIndex{columns: stmt.Schema.PrimaryFieldDBNames, exact: len(stmt.Schema.PrimaryFields) == 1 && u.hasKey()})
		}
	}

	switch c, table := u.conflict, catalogOf(stmt); {
	case c.OnConstraint != "" && !c.mysql:
		search.byListed(plainRead, func() ([]uniqueIndex, error) { return table.constraint(c.OnConstraint) })
		byOwnIDs()
	case c.target != nil:
		search.by(plainRead, c.namedIndex())
		byOwnIDs()
	case !c.hasClause || c.DoNothing: // nothing was updated, so any row that it met will do
		byOwnIDs()
		search.by(latest, u.plan.uniqueIndexes()...)
		search.byListed(latest, table.uniqueIndexes)
	default:
		if c.mysql { // it checks the key first, and SQLite last
			byOwnIDs()
		}
		search.byListed(latest, table.uniqueIndexes)
		search.by(latest, u.plan.uniqueIndexes()...)
		if !c.mysql {
			byOwnIDs()
		}
	}
}
