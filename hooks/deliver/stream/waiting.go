package stream

import (
	"context"
	"slices"
	"sync"
	"time"

	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
)

// While intake is busy, a page is followed by a rest of restRatio times its work, up to maxRest.
const (
	restRatio = 30
	maxRest   = time.Second
)

// checkGap is how long a waiting request may outlive its token or session. The database has to be asked,
// since a command in another process can end either.
const checkGap = time.Second

// waiter is a request that has read its sources up to a place in the log.
type waiter struct {
	scope store.Scope
	after int64
	woken chan struct{}
}

// waiters are woken by one job, and only for their own sources. So a commit
// costs the same with any number of them.
type waiters struct {
	mu   sync.Mutex
	list []*waiter
}

func (s *Service) wakeWaiters(ctx context.Context) (time.Time, error) {
	if s.waiters.count() == 0 {
		return time.Time{}, nil
	}
	ends, err := s.store.SourceEnds(ctx)
	s.waiters.wake(ends)
	return time.Time{}, err
}

func (ws *waiters) add(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.list = append(ws.list, w)
}

func (ws *waiters) remove(w *waiter) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if i := slices.Index(ws.list, w); i >= 0 {
		ws.list = slices.Delete(ws.list, i, i+1)
	}
}

func (ws *waiters) count() int {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	return len(ws.list)
}

func (ws *waiters) wake(ends []store.SourceEnd) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.list = slices.DeleteFunc(ws.list, func(w *waiter) bool {
		news := slices.ContainsFunc(ends, func(end store.SourceEnd) bool {
			return end.Seq > w.after && w.scope.Allows(end.SourceID)
		})
		if news {
			close(w.woken)
		}
		return news
	})
}

// await reports whether an event in the scope came after a place before ctx ended. It ends early with
// the error of check, which it calls every so often.
func (s *Service) await(ctx context.Context, scope store.Scope, after int64, check func() error) (bool, error) {
	w := &waiter{scope, after, make(chan struct{})}
	s.waiters.add(w)
	defer s.waiters.remove(w)
	s.Loop.Wake() // one may have come since the page was read
	ticks := time.Tick(checkGap)
	for {
		select {
		case <-w.woken:
			return true, nil
		case <-ctx.Done():
			return false, nil
		case <-ticks:
			if err := check(); err != nil {
				return false, err
			}
		}
	}
}

// takeTurn bounds the pages that are made at once, and so their memory and their
// database connections. While intake is busy, all readers together get a small share of the time.
func (s *Service) takeTurn(ctx context.Context) (done func(), err error) {
	select {
	case s.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	work := clock.Start()
	return func() {
		if !s.inbox.Busy() {
			<-s.turns
			return
		}
		rest := min(time.Duration(cap(s.turns))*restRatio*work.Elapsed(), maxRest)
		time.AfterFunc(rest, func() { <-s.turns })
	}, nil
}
