package main

import (
	"context"
	"math/rand"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/snowflake"
	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
	"github.com/rs/xid"
	"github.com/segmentio/ksuid"

	"github.com/idmint/idmint/types"
)

func init() {
	uuid.EnableRandPool()
	ksuid.SetRand(ksuid.FastRander)
}

// generator makes n IDs. Each has a loop of its own, to keep its call direct.
type generator struct {
	name string
	make func(n int) error
}

// keep stops the compiler from dropping the work that made a value.
//
//go:noinline
func keep[T any](value T) { runtime.KeepAlive(value) }

var newSnowflake44 = generator{"NewSnowflake44", func(n int) error {
	var id types.Snowflake44
	for range n {
		id = types.NewSnowflake44()
	}
	keep(id)
	return nil
}}

var newRONUUID = generator{"NewRONUUID", func(n int) error {
	var id types.RONUUID
	for range n {
		id = types.NewRONUUID()
	}
	keep(id)
	return nil
}}

// memoryBlocks is a source with no I/O, so that only the generator is measured.
type memoryBlocks struct{ last atomic.Int64 }

func (m *memoryBlocks) ReserveBlocks(_ context.Context, n int) (blocks []types.Suid, err error) {
	blocks = make([]types.Suid, n)
	for i := 0; i < n && err == nil; i++ {
		blocks[i], err = types.SuidFromParts(m.last.Add(1), 0, 0)
	}
	return blocks, err
}

func nextSuid(ctx context.Context) generator {
	suids := types.NewSuidGenerator(new(memoryBlocks))
	return generator{"SuidGenerator.Next", func(n int) (err error) {
		var id types.Suid
		for i := 0; i < n && err == nil; i++ {
			id, err = suids.Next(ctx)
		}
		keep(id)
		return err
	}}
}

var timeSince = generator{"one time.Since", func(n int) error {
	var elapsed time.Duration
	start := time.Now()
	for range n {
		elapsed = time.Since(start)
	}
	keep(elapsed)
	return nil
}}

var newUUIDv4 = generator{"uuid.NewRandom", func(n int) (err error) {
	var id uuid.UUID
	for i := 0; i < n && err == nil; i++ {
		id, err = uuid.NewRandom()
	}
	keep(id)
	return err
}}

var newUUIDv7 = generator{"uuid.NewV7", func(n int) (err error) {
	var id uuid.UUID
	for i := 0; i < n && err == nil; i++ {
		id, err = uuid.NewV7()
	}
	keep(id)
	return err
}}

// A goroutine with entropy of its own takes no lock, and an increment of 1 draws
// one random number a millisecond. That is faster than ulid.Make.
var ulidEntropy = sync.Pool{New: func() any { return ulid.Monotonic(rand.New(rand.NewSource(rand.Int63())), 1) }}

var newULID = generator{"ulid.New", func(n int) (err error) {
	entropy := ulidEntropy.Get().(*ulid.MonotonicEntropy)
	defer ulidEntropy.Put(entropy)
	var id ulid.ULID
	for i := 0; i < n && err == nil; i++ {
		id, err = ulid.New(ulid.Now(), entropy)
	}
	keep(id)
	return err
}}

var newXID = generator{"xid.New", func(n int) error {
	var id xid.ID
	for range n {
		id = xid.New()
	}
	keep(id)
	return nil
}}

var newKSUID = generator{"ksuid.New", func(n int) error {
	var id ksuid.KSUID
	for range n {
		id = ksuid.New()
	}
	keep(id)
	return nil
}}

var nextInKSUIDSequence = generator{"ksuid.Sequence", func(n int) (err error) {
	sequence := ksuid.Sequence{Seed: ksuid.New()}
	var id ksuid.KSUID
	for i := 0; i < n && err == nil; i++ {
		id, err = sequence.Next()
	}
	keep(id)
	return err
}}

// The snowflake package splits 22 bits between the node and the step.
const (
	defaultStepBits = 12
	mostStepBits    = 22
)

func generateSnowflake(stepBits uint8) generator {
	snowflake.NodeBits, snowflake.StepBits = mostStepBits-stepBits, stepBits
	node := must(snowflake.NewNode(0))
	return generator{"snowflake.Generate", func(n int) error {
		var id snowflake.ID
		for range n {
			id = node.Generate()
		}
		keep(id)
		return nil
	}}
}

// must is for calls whose arguments are fixed and known to be good.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
