// Package stream lets programs pull events by cursor, in the order of the log.
// The server keeps nothing about a reader, so one that is slow or gone holds nothing up.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// writeTime is how long a reader has to take a page.
const writeTime = 5 * time.Minute

// Deps is what the stream needs of the rest of the program.
type Deps struct {
	Store     *store.Store
	Sources   *source.Set
	Forwarder *forward.Forwarder
	Gate      *token.Gate
	PublicURL *url.URL
	// Busy reports whether intake is busy.
	Busy func() bool
	// MostReaders bounds the open requests, which take connections from senders.
	MostReaders int
}

// Service answers the stream's routes.
type Service struct {
	// Loop wakes the readers for whom there is news, and guards the making of pages. Wake it after each commit.
	Loop *worker.Loop

	inbox   Deps
	store   *store.Store
	readers chan struct{}
	turns   chan struct{}
	waiters waiters
}

// New returns the stream of an inbox. Its loop is made by loop, and run by the caller.
func New(in Deps, loop func(worker.Job) *worker.Loop) *Service {
	s := &Service{inbox: in, store: in.Store,
		readers: make(chan struct{}, in.MostReaders), turns: make(chan struct{}, 2)}
	job := worker.Step("stream", worker.Yielding, s.wakeWaiters)
	job.Retry = s.readAgain
	s.Loop = loop(job)
	return s
}

// Events answers GET /stream.
func (s *Service) Events(e *core.RequestEvent) error { return s.serve(e, false) }

// Originals answers GET /stream/original.
func (s *Service) Originals(e *core.RequestEvent) error { return s.serve(e, true) }

func (s *Service) serve(e *core.RequestEvent, original bool) error {
	e.Response.Header().Set("Cache-Control", "no-store")
	q, err := s.readQuery(e, original)
	if err != nil {
		return err
	}
	select {
	case s.readers <- struct{}{}:
		defer func() { <-s.readers }()
	default:
		e.Response.Header().Set("Retry-After", "5")
		full := fmt.Sprintf("The stream has %d readers already. Try again in a moment.", cap(s.readers))
		return e.TooManyRequestsError(full, nil)
	}
	body, err := s.poll(e, q)
	if gap, ok := errors.AsType[*Gap](err); ok {
		return e.JSON(gap.Status, gap)
	}
	switch {
	case errors.Is(err, errCursor):
		return e.BadRequestError("The value of "+err.Error(), nil)
	case errors.Is(err, context.Canceled):
		return e.Error(http.StatusServiceUnavailable, "The inbox is stopping. Ask again with the same cursor.", nil)
	case err != nil:
		return err
	}
	defer body.Close()
	_ = http.NewResponseController(e.Response).SetWriteDeadline(clock.Deadline(writeTime)) // else the server's own holds
	e.Response.Header().Set("Content-Length", strconv.FormatInt(body.Size(), 10))
	_ = e.Stream(http.StatusOK, "application/json", body) // a reader that has gone asks again
	return nil
}

// poll returns the first page that has events, or an empty one when the wait is over.
func (s *Service) poll(e *core.RequestEvent, q query) (*memory.Spooled, error) {
	ctx := e.Request.Context()
	waiting, cancel := context.WithTimeout(ctx, q.wait)
	defer cancel()
	recheck := func() error { return s.inbox.Gate.Recheck(e) }
	for {
		p, err := s.page(ctx, q)
		if err != nil || p.events > 0 || !p.more && waiting.Err() != nil {
			return p.body, err
		}
		if !p.more {
			news, err := s.await(waiting, q.scope, p.reached, recheck)
			if !news {
				return p.body, err // the body is too small to need closing
			}
		}
		if err := cmp.Or(ctx.Err(), recheck()); err != nil {
			return nil, err
		}
		q.after = p.next
	}
}
