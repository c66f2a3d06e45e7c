package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"
)

// itemTime is how long a step or a task may work on the items that it has taken.
const itemTime = 2 * time.Minute

var errTooSlow = errors.New("it took more than 2 minutes")

// Verdict is what to do with an item.
type Verdict int

const (
	// Work on it.
	Work Verdict = iota
	// Skip it, without reading it, and move the cursor past it: it is a dead letter.
	Skip
	// Later means that the step ends before it. A step's first item never gets this.
	Later
)

// Take must come before a step or a task reads an item, such as an event by its seq. If the step then fails, panics,
// runs out of time or ends the process, its items are taken one at a time, and one that does so twice is skipped.
// Outside a loop the verdict is always Work.
func Take(ctx context.Context, item int64) (Verdict, error) { return TakeFor(ctx, "", item) }

// TakeFor is [Take] for a job that comes to one item several times, such as once for each destination.
func TakeFor(ctx context.Context, whom string, item int64) (Verdict, error) {
	h, guarded := ctx.Value(handKey{}).(*hand)
	if !guarded {
		return Work, nil
	}
	return h.take(ctx, itemKey{Job: h.job.Name, For: whom, Item: item})
}

// Release says that the work on the items went well. Call it once that work is committed and the step goes on to
// other work, and before waiting for a peer, whose delay or whose coinciding with a kill is no item's fault.
func Release(ctx context.Context) {
	if h, guarded := ctx.Value(handKey{}).(*hand); guarded {
		h.settle(nil)
	}
}

// Pause is for a wait in the middle of the work on an item, such as for a child process. Until resume is called, the
// end of this process is not put down to the item.
func Pause(ctx context.Context) (resume func()) {
	h, guarded := ctx.Value(handKey{}).(*hand)
	if !guarded || len(h.items) != 1 || h.skipsFirst() {
		return func() {}
	}
	h.note(h.first, h.stillAlone())
	return h.presumeDeath
}

func (l *Loop) retrying() (item int64, found bool) {
	if l.Strikes == nil || l.Job.Retry == nil {
		return 0, false
	}
	return l.Strikes.dead.Retrying(l.Job.Name)
}

// retry gives a dead letter the same two tries as any item.
func (l *Loop) retry(ctx context.Context, item int64) error {
	if verdict, err := Take(ctx, item); verdict == Skip {
		return err
	}
	if err := l.Job.Retry(ctx, item); err != nil {
		return err
	}
	return l.Strikes.dead.Remove(l.Job.Name, item)
}

type handKey struct{}

// hand is the items that one step or task has taken. It is used by one goroutine.
type hand struct {
	strikes *Strikes
	job     *Job
	cancel  context.CancelCauseFunc

	items    []itemKey
	first    strike // as it stood before this attempt
	alone    bool   // the first item is to be the only one
	hasTurn  bool
	timer    *time.Timer
	took     bool // any item, released or not
	deferred bool // an item was told Later
	struck   bool // the first item got its last strike
}

func (l *Loop) newHand(ctx context.Context) (context.Context, *hand) {
	h := &hand{strikes: l.Strikes, job: &l.Job}
	if l.Strikes == nil {
		return ctx, h
	}
	ctx, h.cancel = context.WithCancelCause(ctx)
	return context.WithValue(ctx, handKey{}, h), h
}

// skipsFirst reports whether this is the attempt that shows if the job gets on without its first item.
func (h *hand) skipsFirst() bool { return h.first.Count >= maxStrikes }

func (h *hand) take(ctx context.Context, key itemKey) (Verdict, error) {
	s := h.strikes
	s.mu.Lock()
	before, careful := s.of(key), s.state.Alone[key.Job] > 0
	s.mu.Unlock()

	switch {
	case h.skipsFirst() && key == h.first.itemKey:
		return Skip, nil
	case slices.Contains(h.items, key), before.inHand: // another attempt's strike stands for this one too
		return Work, nil
	case before.Count < maxStrikes && s.dead.Has(key.Job, key.Item):
		return Skip, nil
	case len(h.items) == 0:
		return h.takeFirst(ctx, before, careful)
	case h.alone || before.Count > 0:
		h.deferred = true
		return Later, nil
	}
	h.items = append(h.items, key)
	if len(h.items) == 2 { // from here on, a failure cannot be put down to one item
		h.note(h.first, aloneFor)
	}
	return Work, nil
}

func (h *hand) takeFirst(ctx context.Context, before strike, careful bool) (Verdict, error) {
	s := h.strikes
	switch {
	case before.Count >= maxStrikes && h.job.Retry != nil:
		if err := h.addDeadLetter(before); err != nil {
			h.note(strike{itemKey: before.itemKey}, h.stillAlone()) // other writes fail too, so the item was not the cause
			return Skip, err
		}
	case before.Count == 1, careful && before.Count == 0: // if this ends the process, no other suspect is at work
		select {
		case s.turn <- struct{}{}:
			h.hasTurn = true
		case <-ctx.Done():
			return Skip, ctx.Err()
		}
	}
	h.items, h.first, h.took = []itemKey{before.itemKey}, before, true
	h.alone = careful || before.Count > 0
	if h.skipsFirst() {
		return Skip, nil
	}
	h.timer = time.AfterFunc(itemTime, func() { h.cancel(errTooSlow) })
	h.presumeDeath()
	return Work, nil
}

func (h *hand) addDeadLetter(of strike) error {
	if h.job.Rehearse != nil {
		if err := h.job.Rehearse(); err != nil {
			return fmt.Errorf("it fails on any event: %w", err)
		}
	}
	if err := h.strikes.dead.Add(of.Job, of.Item, of.Cause); err != nil {
		return fmt.Errorf("add a dead letter: %w", err)
	}
	return nil
}

// presumeDeath gives the first item the strike that stands if the process ends now.
func (h *hand) presumeDeath() {
	presumed := h.first.oneMore(Died)
	presumed.inHand = true
	h.note(presumed, h.stillAlone())
}

// note stores an item's strikes, and how many items the job is to take one at a time.
func (h *hand) note(first strike, alone int) {
	s := h.strikes
	s.mu.Lock()
	defer s.mu.Unlock()
	s.set(first)
	s.setAlone(h.job.Name, alone)
	s.save()
}

// close ends the attempt.
func (h *hand) close(err error) {
	if h.strikes == nil {
		return
	}
	defer h.cancel(nil)
	// With nothing left to take, no item of a failed step is left either.
	if !h.took && err == nil && h.stillAlone() > 0 {
		h.note(strike{}, 0)
	}
	h.settle(err)
}

func (h *hand) stillAlone() int {
	h.strikes.mu.Lock()
	defer h.strikes.mu.Unlock()
	return h.strikes.state.Alone[h.job.Name]
}

// settle takes the strike back after a success, and lets it stand after a failure.
func (h *hand) settle(err error) {
	if len(h.items) == 0 {
		return
	}
	cleared := strike{itemKey: h.first.itemKey}
	switch {
	case len(h.items) > 1 && err == nil:
		h.note(cleared, 0)
	case len(h.items) > 1: // the second item has noted it
	case h.skipsFirst():
		h.settleSkip(err)
		h.note(cleared, h.stillAlone())
	case err == nil:
		h.note(cleared, h.stillAlone()-1)
	default:
		h.struck = h.first.Count+1 == maxStrikes
		h.note(h.first.oneMore(causeOf(err)), h.stillAlone())
	}
	if h.timer != nil {
		h.timer.Stop()
	}
	if h.hasTurn {
		<-h.strikes.turn
	}
	h.items, h.first, h.alone, h.hasTurn = nil, strike{}, false, false
}

// settleSkip takes a dead letter back if the job fails without it too, since then the item was not the cause.
func (h *hand) settleSkip(err error) {
	key := h.first.itemKey
	if err == nil {
		slog.Error("a job has passed over an event", "job", key.Job, "seq", key.Item, "cause", h.first.Cause)
	} else if err := h.strikes.dead.Remove(key.Job, key.Item); err != nil {
		slog.Error("could not take back a dead letter", "job", key.Job, "error", err)
	}
}
