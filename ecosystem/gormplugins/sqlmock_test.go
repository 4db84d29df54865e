package gormplugins

import (
	"strings"
	"testing"

	"github.com/DATA-DOG/go-sqlmock"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/types"
)

func TestSQLMockNeedsWithoutLease(t *testing.T) {
	type Order struct{ ID types.Snowflake44 }
	pool, mock, err := sqlmock.New()
	check(t, err)
	defer pool.Close()
	db, err := gorm.Open(postgres.New(postgres.Config{Conn: pool}), &gorm.Config{Logger: logger.Discard})
	check(t, err)
	if err := db.Use(gormplugin.New()); err == nil || !strings.Contains(err.Error(), "WithoutLease") {
		t.Fatalf("got the error %v, want one that names WithoutLease", err)
	}

	check(t, db.Use(gormplugin.New(gormplugin.WithoutLease())))
	mock.ExpectBegin()
	mock.ExpectExec(`INSERT INTO "orders"`).WithArgs(sqlmock.AnyArg()).WillReturnResult(sqlmock.NewResult(0, 1))
	mock.ExpectCommit()
	var order Order
	check(t, db.Create(&order).Error)
	check(t, mock.ExpectationsWereMet())
	if order.ID.IsZero() {
		t.Error("the key is zero")
	}
}
