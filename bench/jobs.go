package main

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/idmint/idmint/gormplugin"
	"github.com/idmint/idmint/jsonx"
	"github.com/idmint/idmint/types"
)

// job is work for a child process, whose peak memory is then the work's own.
type job struct {
	Name   string
	Count  int
	Engine engine
	Place  string // a DSN or a file
}

const jobVariable = "IDMINT_BENCH_JOB"

var jobs = map[string]func(job) error{
	"insert-snowflake44": func(j job) error { return insertInBatches[types.Snowflake44](j) },
	"insert-suid":        func(j job) error { return insertInBatches[types.Suid](j, gormplugin.WithSuidShard(0)) },
	"encode":             encodeStream,
	"decode":             decodeStream,
}

func (j job) measure(ctx context.Context) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	child := exec.CommandContext(ctx, self)
	child.Env = append(os.Environ(), jobVariable+"="+string(must(json.Marshal(j))))
	return measureProcess(child)
}

// runJobIfChild returns only in a process that was not started for a job.
func runJobIfChild() {
	encoded := os.Getenv(jobVariable)
	if encoded == "" {
		return
	}
	var j job
	err := errors.New(jobVariable + " names no job")
	if json.Unmarshal([]byte(encoded), &j) == nil && jobs[j.Name] != nil {
		err = jobs[j.Name](j)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// insertInBatches holds all the rows in one slice, and so in one transaction.
func insertInBatches[T types.AnyID](j job, options ...gormplugin.Option) error {
	return database{j.Engine, j.Place}.withPool(func(pool *sql.DB) error {
		db, err := openGORM(j.Engine, pool, gormplugin.New(options...))
		if err != nil {
			return err
		}
		if err := db.AutoMigrate(new(order[T])); err != nil {
			return err
		}
		orders := slices.Repeat([]order[T]{{Name: orderName, Cents: 1999}}, j.Count)
		result := db.CreateInBatches(orders, batchSize)
		if result.Error == nil && result.RowsAffected != int64(j.Count) {
			return fmt.Errorf("inserted %d rows of %d", result.RowsAffected, j.Count)
		}
		return result.Error
	})
}

type streamed = record[types.Snowflake44, types.Suid, types.RONUUID]

func encodeStream(j job) error {
	file, err := os.Create(j.Place)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	encoder := jsonx.NewEncoder(buffered)
	ids, owners, events := samples(drawSnowflake44), samples(drawSuid), samples(drawRONUUID)
	for i := 0; i < j.Count && err == nil; i++ {
		at := i % sampleCount
		err = encoder.Encode(streamed{ids[at], owners[at], events[at]})
	}
	return errors.Join(err, buffered.Flush(), file.Close())
}

func decodeStream(j job) error {
	file, err := os.Open(j.Place)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := jsonx.NewDecoder(bufio.NewReader(file))
	for count := 0; ; count++ {
		var one streamed
		switch err := decoder.Decode(&one); {
		case errors.Is(err, io.EOF) && count == j.Count:
			return nil
		case err != nil:
			return fmt.Errorf("after %d records of %d: %w", count, j.Count, err)
		}
	}
}
