// Writer makes IDs when it is told to. It uses only the released API, so that it
// builds against either version of the library.
//
//	writer DRIVER DSN CONNECTIONS
//
// Each line of its input is a verb and a count, and gets one line of JSON in reply.
package main

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strconv"

	"gorm.io/driver/mysql"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/types"
)

type reply struct {
	Suids      []types.Suid
	Snowflakes []types.Snowflake44
	Log        string // what the library logged since the last reply
	Error      string
}

type order struct {
	ID   types.Suid
	Note string
}

type writer struct {
	pool      *sql.DB
	dialector gorm.Dialector

	store *sqlx.SuidStore
	lease *sqlx.SnowflakeLease
	gorm  *gorm.DB

	tx      *sql.Tx
	pending reply // the IDs of tx, which are given out when it commits
}

func main() {
	w, err := newWriter(os.Args[1], os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	var logged bytes.Buffer
	slog.SetDefault(slog.New(slog.NewTextHandler(&logged, nil)))
	for input := bufio.NewScanner(os.Stdin); input.Scan(); logged.Reset() {
		var r reply
		if err := w.obey(context.Background(), input.Text(), &r); err != nil {
			r.Error = err.Error()
		}
		r.Log = logged.String()
		if json.NewEncoder(os.Stdout).Encode(r) != nil {
			return
		}
	}
}

func newWriter(driver, dsn, connections string) (*writer, error) {
	limit, err := strconv.Atoi(connections)
	if err != nil {
		return nil, err
	}
	pool, err := sql.Open(driver, dsn)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(limit)
	dialectors := map[string]gorm.Dialector{
		"pgx":     postgres.New(postgres.Config{Conn: pool}),
		"mysql":   mysql.New(mysql.Config{Conn: pool}),
		"sqlite3": sqlite.New(sqlite.Config{Conn: pool}),
	}
	return &writer{pool: pool, dialector: dialectors[driver]}, nil
}

func (w *writer) obey(ctx context.Context, command string, r *reply) (err error) {
	var verb string
	var n int
	if _, err := fmt.Sscan(command, &verb, &n); err != nil {
		return err
	}
	switch verb {
	case "open":
		return w.open(ctx)
	case "suids":
		r.Suids, err = repeat(ctx, n, w.store.Next)
	case "snowflakes":
		r.Snowflakes, err = repeat(ctx, n, w.lease.Next)
	case "begin":
		return w.begin(ctx, n)
	case "commit":
		if err = w.tx.Commit(); err == nil {
			*r = w.pending
		}
	case "rollback":
		return w.tx.Rollback()
	case "insert":
		r.Suids, err = w.insert(n)
	default:
		err = fmt.Errorf("unknown verb %q", verb)
	}
	return err
}

func (w *writer) open(ctx context.Context) error {
	dialect, err := sqlx.ParseDialect(w.dialector.Name())
	if err != nil {
		return err
	}
	if w.store, err = sqlx.CreateSuidStore(ctx, w.pool, dialect, 0); err != nil {
		return err
	}
	w.lease, err = sqlx.CreateSnowflakeLease(ctx, w.pool, dialect)
	return err
}

// repeat also returns the IDs that came before an error, since a caller would have used them.
func repeat[ID any](ctx context.Context, n int, next func(context.Context) (ID, error)) (ids []ID, err error) {
	for range n {
		id, err := next(ctx)
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// begin opens a transaction and draws n IDs of each type in it.
func (w *writer) begin(ctx context.Context, n int) (err error) {
	if w.tx, err = w.pool.BeginTx(ctx, nil); err != nil {
		return err
	}
	w.pending = reply{Suids: make([]types.Suid, n), Snowflakes: make([]types.Snowflake44, n)}
	if err = w.store.FillTx(ctx, w.tx, w.pending.Suids); err == nil {
		err = w.lease.FillTx(ctx, w.tx, w.pending.Snowflakes)
	}
	if err != nil {
		return errors.Join(err, w.tx.Rollback())
	}
	return nil
}

// insert creates n orders through the plugin.
func (w *writer) insert(n int) ([]types.Suid, error) {
	if w.gorm == nil {
		db, err := gorm.Open(w.dialector, &gorm.Config{Logger: logger.Discard})
		if err != nil {
			return nil, err
		}
		if err := db.Use(gormplugin.New(gormplugin.WithSuidShard(0))); err != nil {
			return nil, err
		}
		w.gorm = db
	}
	return repeat(context.Background(), n, func(ctx context.Context) (types.Suid, error) {
		var row order
		err := w.gorm.WithContext(ctx).Create(&row).Error
		return row.ID, err
	})
}
