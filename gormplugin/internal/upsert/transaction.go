package upsert

import (
	"reflect"

	"gorm.io/gorm"
)

// atomically calls run with db in a transaction, which it begins if there is none.
func atomically(db *gorm.DB, run func()) {
	pool := db.Statement.ConnPool
	inner, rewrap := unwrap(pool)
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

// unwrap looks inside a pool that can both begin and commit. gorm.io/sharding puts
// one round each statement's ConnPool, and its BeginTx and Commit do nothing.
// rewrap returns a copy of that pool round another ConnPool.
func unwrap(pool gorm.ConnPool) (inner gorm.ConnPool, rewrap func(gorm.ConnPool) gorm.ConnPool) {
	_, isBoth := pool.(interface {
		gorm.ConnPoolBeginner
		gorm.TxCommitter
	})
	if wrapper := reflect.ValueOf(pool); isBoth && wrapper.Kind() == reflect.Pointer && wrapper.Elem().Kind() == reflect.Struct {
		field, ok := wrapper.Elem().Type().FieldByName("ConnPool")
		if ok && len(field.Index) == 1 && field.Type == reflect.TypeFor[gorm.ConnPool]() {
			wrapped, _ := wrapper.Elem().Field(field.Index[0]).Interface().(gorm.ConnPool)
			inner, rewrapInner := unwrap(wrapped)
			return inner, func(tx gorm.ConnPool) gorm.ConnPool {
				clone := reflect.New(wrapper.Elem().Type())
				clone.Elem().Set(wrapper.Elem())
				clone.Elem().Field(field.Index[0]).Set(reflect.ValueOf(rewrapInner(tx)))
				return clone.Interface().(gorm.ConnPool)
			}
		}
	}
	return pool, func(tx gorm.ConnPool) gorm.ConnPool { return tx }
}
