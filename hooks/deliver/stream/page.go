package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// pageBytes ends a page after the event that passes it.
const pageBytes = 1 << 20

// page is one answer.
type page struct {
	body    *memory.Spooled
	events  int
	reached int64 // the reader has now seen the log up to here
	next    string
	more    bool // the log goes on
}

// writer makes an answer of events, which it is given one request's worth at a time.
type writer interface {
	add(ctx context.Context, events []store.Outgoing) error
	size() int
	finish(next string) ([]byte, error)
}

func (s *Service) page(ctx context.Context, q query) (p page, err error) {
	ctx = store.WithScope(ctx, q.scope)
	done, err := s.takeTurn(ctx)
	if err != nil {
		return p, err
	}
	defer done()

	// The end is read first: every event up to it is committed, so none can turn up behind the cursor.
	end, err := s.store.LogEnd(ctx)
	if err == nil {
		err = s.store.AwaitReplica(ctx, end)
	}
	if err != nil {
		return p, err
	}
	if p.reached, err = s.startOf(ctx, q, end); err != nil {
		return p, err
	}
	var gap *Gap
	err = s.Loop.Do(ctx, func(ctx context.Context) (err error) {
		if p, err = s.write(ctx, q, p.reached, end); errors.As(err, &gap) {
			return nil // an answer, and no failure
		}
		return err
	})
	if gap != nil {
		return p, gap
	}
	return p, err
}

// write makes the page that follows a place in the log.
func (s *Service) write(ctx context.Context, q query, after, end int64) (p page, err error) {
	p.reached = after
	var w writer = &messages{reader: q.reader}
	if q.original != nil {
		if w, err = s.newOriginals(ctx, q, p.reached); err != nil {
			return p, err
		}
	}
	if err := s.fill(ctx, q, end, &p, w); err != nil {
		return p, err
	}
	if p.next, err = s.cursorAt(ctx, p.reached); err != nil {
		return p, err
	}
	text, err := w.finish(p.next)
	if err != nil {
		return p, err
	}
	p.more = p.reached < end
	p.body, err = memory.Spool(s.store.Dir(), text)
	return p, err
}

// startOf returns the place after which to read. A reader with no cursor starts past the pruned events,
// and is not told of a gap.
func (s *Service) startOf(ctx context.Context, q query, end int64) (after int64, err error) {
	switch {
	case q.after == fromEnd:
		return end, nil
	case q.after != fromStart:
		return s.placeOf(ctx, q.after, end)
	case !q.since.IsZero():
		if after, err = s.store.PlaceBefore(ctx, q.since, end); err != nil {
			return 0, err
		}
	}
	first, err := s.store.ListLog(ctx, after, end, 1)
	if err != nil || len(first) == 0 || !first[0].Pruned {
		return after, err
	}
	return s.store.PastPruned(ctx, first[0].Seq, end)
}

// fill writes the events after p.reached, and moves that past each. A page ends
// before a pruned event or a dead letter, so that the next request is told about it.
func (s *Service) fill(ctx context.Context, q query, end int64, p *page, w writer) error {
	listed, complete, err := s.list(ctx, q, p.reached, end)
	if err != nil {
		return err
	}
	through := end
	if !complete {
		through = listed[len(listed)-1].Seq
	}
	listed = slices.DeleteFunc(listed, func(l store.Listed) bool { return !filter.ChoosesType(q.types, l.Type) })
	for len(listed) > 0 {
		switch first := listed[0]; {
		case w.size() >= pageBytes, first.Pruned && p.events > 0:
			return nil
		case first.Pruned:
			return s.prunedGap(ctx, first.Seq, end)
		}
		n := 1
		if q.original != nil {
			n = batchLength(listed)
		}
		events, err := s.read(ctx, listed[:n])
		if err == nil {
			err = w.add(ctx, events)
		}
		switch {
		case errors.Is(err, store.ErrNotFound):
			return nil // it has just been pruned, erased or deleted; the next page tells which
		case errors.Is(err, errDeadLetter) && p.events > 0:
			return nil
		case errors.Is(err, errDeadLetter):
			return s.gap(ctx, Unreadable, listed[n-1].Seq,
				"The next event is stored, but reading it has failed twice. The status page lists it under dead letters.")
		case err != nil:
			return err
		}
		p.events += n
		p.reached = listed[n-1].Seq
		listed = listed[n:]
	}
	p.reached = through
	return nil
}

// batchLength counts the events at the start of a list that came in one request.
func batchLength(listed []store.Listed) int {
	n := 1
	for n < len(listed) && listed[n].Envelope != 0 && listed[n].Envelope == listed[0].Envelope {
		n++
	}
	return n
}

// list returns a page's events, and whether they are all up to end. A batch that is to go in one request is not cut.
func (s *Service) list(ctx context.Context, q query, after, end int64) ([]store.Listed, bool, error) {
	listed, err := s.store.ListLog(ctx, after, end, q.limit)
	if err != nil || len(listed) < q.limit {
		return listed, true, err
	}
	last := listed[len(listed)-1]
	if q.original == nil || last.Envelope == 0 {
		return listed, false, nil
	}
	batchEnd, err := s.store.BatchEnd(ctx, last.Seq)
	if err != nil {
		return nil, false, err
	}
	rest, err := s.store.ListLog(ctx, last.Seq, batchEnd, -1)
	return append(listed, rest...), false, err
}

var errDeadLetter = errors.New("the stream passes over this event")

func (s *Service) read(ctx context.Context, listed []store.Listed) (events []store.Outgoing, err error) {
	var size int64
	for _, l := range listed {
		size += l.Size
	}
	if len(listed) > 1 && size >= memory.Large { // its items are each too small to ask for room
		if err := s.store.Memory.Hold(ctx, size); err != nil {
			return nil, err
		}
	}
	for _, l := range listed {
		worker.Release(ctx) // so that a failure is put down to one event at once
		if verdict, err := worker.Take(ctx, l.Seq); verdict != worker.Work {
			return nil, cmp.Or(err, errDeadLetter)
		}
		event, err := s.store.Outgoing(ctx, l.Seq, true)
		if err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, nil
}

// readAgain retries a dead letter. Once it can be read, it is there for any cursor before it.
func (s *Service) readAgain(ctx context.Context, seq int64) error {
	if _, err := s.store.Outgoing(ctx, seq, true); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}

func (s *Service) prunedGap(ctx context.Context, seq, end int64) error {
	first, err := s.store.EventAt(ctx, seq)
	if err != nil {
		return err
	}
	resume, err := s.store.PastPruned(ctx, seq, end)
	if err != nil {
		return err
	}
	return s.gap(ctx, Pruned, resume, fmt.Sprintf(
		"This cursor is behind retention: events that were not read with it have been pruned. The first of them arrived at %s.",
		first.CreatedAt.UTC().Format(time.RFC3339)))
}
