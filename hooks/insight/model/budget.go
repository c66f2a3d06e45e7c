package model

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"onceover/hooks/store"
)

const day = 24 * time.Hour

var errSpent = errors.New("the day's calls are spent")

// Budget keeps calls within the limits for a minute and a day. A call is counted
// on disk before it goes out, so no kill or restart can overspend the day.
type Budget struct {
	store  *store.Store
	perDay int64
	minute *rate.Limiter // spaces calls evenly: a burst would double the rate in its minute
	day    sync.Mutex    // held from reading the day's count to adding to it
}

// NewBudget returns the budget that the config sets.
func NewBudget(s *store.Store, config Config) *Budget {
	limit := rate.Inf
	if config.CallsPerMinute > 0 {
		limit = rate.Limit(float64(config.CallsPerMinute) / 60)
	}
	return &Budget{store: s, perDay: int64(config.CallsPerDay), minute: rate.NewLimiter(limit, 1)}
}

// Renews returns when the next day's calls begin.
func (b *Budget) Renews(now time.Time) time.Time { return nextMidnight(now, time.UTC) }

// Share is how much of the day's calls a kind of work may use.
type Share int

// The shares.
const (
	// UrgentShare is all of the calls. It is for what a person waits for, and for problems.
	UrgentShare Share = iota
	// WordingShare is for wordings. It leaves a tenth, so that a sender with endless types cannot take every call.
	WordingShare
	// OrdinaryShare is for every other event. It leaves the reserved calls (see [Budget.Reserved]) until shortly before
	// the day ends.
	OrdinaryShare
)

// reserveEnds is how long before the day's end the reserved calls are given to any work.
const reserveEnds = 30 * time.Minute

// Reserved returns how many of a day's calls are reserved, so that ordinary events cannot use them: half of a
// small budget, and a tenth of a large one.
func (b *Budget) Reserved() int64 { return min(b.perDay/2, max(25, b.perDay/10)) }

// NextCall returns when a share next has a call, on a day with this use. It is zero if it has one now.
func (b *Budget) NextCall(share Share, usage store.ModelUsage, now time.Time) time.Time {
	end := b.Renews(now)
	left, freed := b.perDay-usage.Calls, end.Add(-reserveEnds)
	switch {
	case b.perDay == 0:
	case left <= 0:
		return end
	case now.Before(freed) && left <= b.leftAlone(share):
		return freed
	}
	return time.Time{}
}

// leftAlone is how many of the day's calls a share must leave to others.
func (b *Budget) leftAlone(share Share) int64 {
	switch share {
	case WordingShare:
		return b.perDay / 10
	case OrdinaryShare:
		return b.Reserved()
	}
	return 0
}

// AllowsProblem reports whether a type of problem, which has had so many calls today and has so many events waiting,
// may have a reserved call. It leaves to other types as many as it has had, up to a tenth of the reserve, or half
// in a burst that the calls could not finish.
func (b *Budget) AllowsProblem(usage store.ModelUsage, had, waiting int64) bool {
	left, toOthers := b.perDay-usage.Calls, b.Reserved()/10
	if waiting > left {
		toOthers = b.Reserved() / 2
	}
	return left > min(had, toOthers)
}

// Take runs count, which must add a call to the day's use, if one may go out
// now. If not, it returns when to ask again.
func (b *Budget) Take(ctx context.Context, now time.Time, count func() error) (later time.Time, err error) {
	turn := b.minute.ReserveN(now, 1)
	if delay := turn.DelayFrom(now); delay > 0 {
		turn.CancelAt(now)
		return now.Add(delay), nil
	}
	if err = b.withinDay(ctx, now, count); err != nil {
		turn.CancelAt(now)
	}
	if errors.Is(err, errSpent) {
		return b.Renews(now), nil
	}
	return time.Time{}, err
}

func (b *Budget) withinDay(ctx context.Context, now time.Time, count func() error) error {
	b.day.Lock()
	defer b.day.Unlock()
	usage, err := b.store.ModelUsage(ctx, now)
	if err != nil {
		return err
	}
	if !b.NextCall(UrgentShare, usage, now).IsZero() {
		return errSpent
	}
	return count()
}

// Await waits for the turn of a further call by a running task, and counts it.
func (b *Budget) Await(ctx context.Context, use store.Use) error {
	now := b.store.Clock.Now()
	turn := b.minute.ReserveN(now, 1)
	select {
	case <-time.After(turn.DelayFrom(now)):
	case <-ctx.Done():
	}
	now = b.store.Clock.Now()
	if err := ctx.Err(); err != nil {
		turn.CancelAt(now)
		return err
	}
	return b.withinDay(ctx, now, func() error { return b.Count(now, use) })
}

// Force counts a test call, which goes out whatever the limits say.
func (b *Budget) Force(context.Context) error {
	now := b.store.Clock.Now()
	b.minute.AllowN(now, 1)
	return b.Count(now, store.Use{Purpose: store.ForTest})
}

// Count adds a call to the day's use.
func (b *Budget) Count(now time.Time, use store.Use) error {
	return b.store.AddModelUsage(now, use, store.ModelUsage{Calls: 1})
}

// Settle gives back the tries that no provider charges for, and counts the tokens of all. It returns how many were
// paid.
func (b *Budget) Settle(use store.Use, tries []store.Try) (paid int) {
	for _, try := range tries {
		usage := store.ModelUsage{Tokens: try.InputTokens + try.OutputTokens}
		if try.Free {
			usage.Calls = -1
		} else {
			paid++
		}
		if usage != (store.ModelUsage{}) {
			logFailure(b.store.AddModelUsage(try.StartedAt, use, usage))
		}
	}
	return paid
}

// LongestWait bounds [Budget.Await] when every task is in line.
func (c Config) LongestWait() time.Duration {
	if c.CallsPerMinute == 0 {
		return 0
	}
	return time.Duration(c.CallsAtOnce) * time.Minute / time.Duration(c.CallsPerMinute)
}

func nextMidnight(now time.Time, zone *time.Location) time.Time {
	year, month, date := now.In(zone).Date()
	return time.Date(year, month, date+1, 0, 0, 0, 0, zone).UTC()
}

// AfterFirst wraps an admit function so that the first call, which was counted when its work was claimed,
// goes out at once.
func AfterFirst(admit func(context.Context) error) func(context.Context) error {
	first := true
	return func(ctx context.Context) error {
		if first {
			first = false
			return nil
		}
		return admit(ctx)
	}
}
