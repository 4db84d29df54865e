package main

import (
	"math"

	"gorm.io/gorm"
)

// rollOut takes a running application from before to after, and changes no table.
// deploy returns once the version has replaced the last one. Both serve requests meanwhile.
func rollOut(db *gorm.DB, deploy func(title string, next version)) error {
	deploy("read both forms", after{db: db, writesNumbers: true, lastNumber: math.MaxInt64})
	deploy("write masked IDs", after{db: db, lastNumber: math.MaxInt64})

	// A real application keeps this number in its configuration.
	var lastNumber int64
	if err := db.Raw("SELECT COALESCE(MAX(id), 0) FROM orders").Scan(&lastNumber).Error; err != nil {
		return err
	}
	deploy("refuse new numbers", after{db: db, lastNumber: lastNumber})
	return nil
}
