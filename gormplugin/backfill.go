package gormplugin

import (
	"errors"
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"

	"github.com/idmint/idmint/gormplugin/internal/backfill"
	"github.com/idmint/idmint/gormplugin/internal/rows"
)

// BackfillOption configures [Plugin.Backfill].
type BackfillOption func(*backfill.Job)

// WithBackfillProgress calls report after each batch that changed rows, with the
// rows filled so far and the number that lacked an ID at the start. No transaction
// is open during the call, so report may sleep to slow the backfill down.
func WithBackfillProgress(report func(filled, total int64)) BackfillOption {
	return func(job *backfill.Job) { job.Progress = report }
}

// WithBackfillBatchSize sets how many rows one transaction may change, from 1 to
// 500. The default is 200.
func WithBackfillBatchSize(n int) BackfillOption {
	return func(job *backfill.Job) { job.BatchSize = n }
}

// Backfill gives an ID to each row of the model's table in which field is zero or
// NULL, and returns the number of rows that it filled, also with an error.
//
// It goes by primary key in short transactions, so the application can go on
// writing. It includes soft-deleted rows, runs no hooks, changes no other column
// and never changes an ID that is set. It can be stopped through db's context, run
// again, and run twice at once. A row that is inserted without an ID meanwhile may be
// missed. It honours db.Table, and refuses a db with conditions.
//
// An ID that holds a time gets the row's CreatedAt. A row gets an ordinary new ID
// if it has no such time, if the format cannot hold that time, or if the time is
// after the start of the backfill. No lease covers the past, so give the column a unique index.
func (*Plugin) Backfill(db *gorm.DB, model any, field string, options ...BackfillOption) (filled int64, err error) {
	h, err := handleOf(db)
	if err != nil {
		return 0, err
	}
	job := &backfill.Job{BatchSize: 200, Generate: h.generate}
	for _, option := range options {
		if option != nil {
			option(job)
		}
	}
	if job.Field, err = h.backfillField(db, model, field); err == nil && !db.DryRun {
		job.ID = describe(job.Field)
		filled, err = job.Run(db)
	}
	if err != nil {
		return filled, fmt.Errorf("gormplugin: backfill of %T.%s: %w", model, field, err)
	}
	return filled, nil
}

func (h *handle) backfillField(db *gorm.DB, model any, name string) (*schema.Field, error) {
	parsed := &gorm.Statement{DB: db}
	if err := errors.Join(db.Error, parsed.Parse(model)); err != nil {
		return nil, err
	}
	field := parsed.Schema.LookUpField(name)
	if field == nil || field.DBName == "" {
		return nil, errors.New("the model has no such column")
	}
	switch id := describe(field); {
	case id == nil:
		return nil, fmt.Errorf(`a %v is no ID: use an ID type, or tag an int64 with idmint:"auto"`, field.FieldType)
	case id.Chosen:
		return nil, errors.New("its values are chosen, not generated: set them with an update")
	case field.PrimaryKey:
		return nil, errors.New("it is in the primary key, which other rows refer to: fill a new column")
	case rows.IsForeignKey(parsed.Schema, field):
		return nil, errors.New("it is a foreign key, so a new ID would refer to no row")
	case len(parsed.Schema.PrimaryFields) == 0:
		return nil, gorm.ErrPrimaryKeyRequired
	default:
		_, err := h.planFor(parsed)
		return field, errors.Join(err, id.Check())
	}
}
