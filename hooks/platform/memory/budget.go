// Package memory is the one budget for the bodies that a process holds, whether
// they are arriving, being forwarded, indexed or shown.
package memory

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// Large is the size above which stored bodies are read one at a time, and arriving ones cannot use the spare room.
	Large = 1 << 20
	// Huge is the size above which an arriving body takes turns with those readers.
	Huge = 4 * Large
	// spare is the part of the budget that large bodies cannot take.
	spare = 8 * Large
	// patience is how long a sender waits for the turn.
	patience = 3 * time.Second
)

// Budget has room for two bodies of the largest size. Arriving requests may use all of it, and a reader of a
// stored body at most half. Working on a body takes about three times its size, so that is done in turns.
type Budget struct {
	maxBody int64
	held    atomic.Int64
	turn    chan struct{}
	// reader lets only one reader ask for the turn, so that a sender never queues behind several.
	reader chan struct{}
}

// New returns the budget of a process that accepts bodies of up to maxBody bytes.
func New(maxBody int64) *Budget {
	return &Budget{maxBody: maxBody, turn: make(chan struct{}, 1), reader: make(chan struct{}, 1)}
}

// MaxBody is the largest body that is accepted.
func (b *Budget) MaxBody() int64 { return b.maxBody }

// Grow makes room for an arriving body that needs more than it holds, or reports that there is none. It never waits.
func (b *Budget) Grow(held, size int64) bool {
	limit := 2*b.maxBody + 2 // a buffer has a byte to spare
	if size <= Large {
		limit += spare
	}
	// The count never passes the limit, even for a moment, or a refused body could get one that fits refused too.
	for {
		before := b.held.Load()
		if before+size-held > limit {
			return false
		}
		if b.held.CompareAndSwap(before, before+size-held) {
			return true
		}
	}
}

// Release gives back what Grow took.
func (b *Budget) Release(held int64) {
	if held > 0 {
		b.held.Add(-held)
	}
}

// SendersTurn waits until a [Huge] arriving body may be worked on. A sender is neither refused nor kept for long:
// when its patience ends, it goes on without the turn.
func (b *Budget) SendersTurn() (end func()) {
	waiting, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if b.takeTurn(waiting) != nil {
		return func() {}
	}
	return func() { <-b.turn }
}

func (b *Budget) takeTurn(ctx context.Context) error {
	select {
	case b.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	// The last turn's copies are garbage by now. Left to its own pace, the collector would let the heap grow
	// around them, and a host that caps address space never gets that back.
	runtime.GC()
	return nil
}

// scope is one piece of work on stored bodies, in one goroutine.
type scope struct {
	budget *Budget // set while it has the turn
	held   int64
}

type scopeKey struct{}

// Scope returns a context under which Hold keeps room, until Release or end.
func Scope(ctx context.Context) (_ context.Context, end func()) {
	ctx = context.WithValue(ctx, scopeKey{}, &scope{})
	return ctx, func() { Release(ctx) }
}

// Release gives back what ctx's scope holds. Call it before waiting for anything slow.
func Release(ctx context.Context) {
	if s, scoped := ctx.Value(scopeKey{}).(*scope); scoped && s.budget != nil {
		s.budget.Release(s.held)
		<-s.budget.turn
		<-s.budget.reader
		*s = scope{}
	}
}

// Hold waits until a large stored body may be read, for the rest of ctx's scope.
// Outside a scope, Hold does nothing.
func (b *Budget) Hold(ctx context.Context, size int64) error {
	s, scoped := ctx.Value(scopeKey{}).(*scope)
	if !scoped {
		return nil
	}
	if s.budget == nil {
		select {
		case b.reader <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := b.takeTurn(ctx); err != nil {
			<-b.reader
			return err
		}
		s.budget = b
	}
	// The body may have been stored under a higher limit. Count at most maxBody, so that half is left for senders.
	more := min(size, b.maxBody-s.held)
	s.held += more
	b.held.Add(more)
	return nil
}
