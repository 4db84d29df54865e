package gormplugin

import "gorm.io/gorm"

// findStoredRows goes from the surest and cheapest evidence to the rest. Each step
// queries only for the rows that are still missing.
func (u *upsert) findStoredRows(db *gorm.DB, b batch, search *rowSearch) error {
	stmt := db.Statement
	identities := b.identities(stmt.Schema)
	search.by(plainRead, identities...)
	if search.err == nil && u.findsCollisionsByCount() && int64(search.found()) > db.RowsAffected {
		return collisionError(stmt)
	}
	u.searchIndexes(stmt, b, search)
	if search.isOver() {
		return search.err
	}
	// The table may have rounded what it was sent, such as a time to a date.
	if search.casts, search.err = catalogOf(stmt).roundingTypes(); len(search.casts) > 0 {
		search.by(plainRead, identities...)
		u.searchIndexes(stmt, b, search)
	}
	return search.err
}

// searchIndexes tries the indexes in the order in which they decide a row's fate.
func (u *upsert) searchIndexes(stmt *gorm.Statement, b batch, search *rowSearch) {
	var givenKey []uniqueIndex
	if !b.hasNewKey() {
		givenKey = []uniqueIndex{{columns: stmt.Schema.PrimaryFieldDBNames, exact: len(stmt.Schema.PrimaryFields) == 1 && u.hasKey()}}
	}
	// A MySQL transaction sees rows that are newer than its snapshot only in a
	// locking read. That comes second, as it also locks the gaps of absent keys.
	latest := readKind(stmt.Name() == "mysql")

	c, table := u.conflict, catalogOf(stmt)
	switch named := c.namedIndex(); {
	case c.OnConstraint != "" && !c.mysql:
		search.byListed(plainRead, func() ([]uniqueIndex, error) { return table.constraint(c.OnConstraint) })
		search.by(plainRead, givenKey...)
	case c.target != nil && len(named.where) == 0:
		search.by(plainRead, named)
		search.by(plainRead, givenKey...)
	case c.target != nil: // a row outside a partial index is inserted beside its twin
		search.by(plainRead, givenKey...)
		search.by(plainRead, named)
	case c.hasClause && !c.DoNothing: // the table's own order says which row was updated
		search.by(plainRead, givenKey...)
		search.byListed(latest, table.uniqueIndexes)
		search.by(latest, u.plan.uniqueIndexes()...)
	default:
		search.by(plainRead, givenKey...)
		search.by(latest, u.plan.uniqueIndexes()...)
		search.byListed(latest, table.uniqueIndexes)
	}
	if latest == lockingRead {
		search.by(lockingRead, givenKey...)
	}
}
