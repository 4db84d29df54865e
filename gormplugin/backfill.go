package gormplugin

import (
	"errors"
	"fmt"
	"reflect"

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
// again, and run twice at once.
//
// An ID that holds a time gets the row's CreatedAt. A row gets an ordinary new ID
// if it has no such time, if the format cannot hold that time, or if the time is
// after the start of the backfill.
func (p *Plugin) Backfill(db *gorm.DB, model any, field string, options ...BackfillOption) (filled int64, err error) {
	job, err := p.newBackfill(db, model, field)
	if err == nil && !db.DryRun {
		for _, option := range options {
			if option != nil {
				option(job)
			}
		}
		filled, err = job.Run()
	}
	if err != nil {
		return filled, fmt.Errorf("gormplugin: backfill of %T.%s: %w", model, field, err)
	}
	return filled, nil
}

func (p *Plugin) newBackfill(db *gorm.DB, model any, name string) (*backfill.Job, error) {
	if db == nil || db.Statement == nil {
		return nil, gorm.ErrInvalidDB
	}
	parsed := &gorm.Statement{DB: db}
	if err := errors.Join(db.Error, p.optionErr, parsed.Parse(model)); err != nil {
		return nil, err
	}
	field := parsed.Schema.LookUpField(name)
	if err := checkBackfill(parsed.Schema, field); err != nil {
		return nil, err
	}
	job, err := backfill.New(db, parsed.Schema, field, describe(field))
	if err != nil {
		return nil, err
	}
	job.Generate = func(stmt *gorm.Statement, n int) (reflect.Value, error) {
		if err := p.checkTable(stmt, field, job.ID); err != nil {
			return reflect.Value{}, err
		}
		return p.generatorFor(job.ID).generate(stmt, job.ID, n)
	}
	_, err = p.planFor(parsed.Schema)
	return job, errors.Join(err, job.ID.Check())
}

func checkBackfill(model *schema.Schema, field *schema.Field) error {
	if field == nil || field.DBName == "" {
		return errors.New("the model has no such column")
	}
	switch id := describe(field); {
	case id == nil:
		return fmt.Errorf(`a %v is no ID: use an ID type, or tag an int64 with idmint:"auto"`, field.FieldType)
	case id.Chosen:
		return errors.New("tokens and enums are chosen, not generated: set them with an update")
	case field.PrimaryKey:
		return errors.New("it is in the primary key, which other rows refer to: fill a new column")
	case rows.IsForeignKey(model, field):
		return errors.New("it is a foreign key, so a new ID would refer to no row")
	case len(model.PrimaryFields) == 0:
		return gorm.ErrPrimaryKeyRequired
	}
	return nil
}
