package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// A batch ends past either size, since senders to the main node wait behind it.
	batchEvents = 256
	batchBytes  = 4 << 20
	// clockSlack is how far an edge's time of receipt may be from the broker's.
	clockSlack = 2 * publishLimit
)

// Storer stores the messages that a broker or the replica's bucket has brought.
type Storer struct {
	store      *store.Store
	committer  *intake.Committer
	sources    *source.Set
	clockWrong rate.Sometimes
}

// NewStorer returns a storer for these sources.
func NewStorer(s *store.Store, committer *intake.Committer, sources *source.Set) *Storer {
	return &Storer{store: s, committer: committer, sources: sources, clockWrong: rate.Sometimes{Interval: time.Hour}}
}

// entry is a message on its way into the database. Without an arrival it has a Reason.
type entry struct {
	store.RelayDeadLetter
	arrival *inbound.Arrival
	slug    string
}

// batch is what one commit stores.
type batch struct {
	entries       []*entry
	messages      []jetstream.Msg // to acknowledge afterwards
	events, bytes int
}

func (b *batch) add(e *entry) {
	b.entries = append(b.entries, e)
	b.bytes += len(e.Message)
	if e.arrival != nil {
		b.events += len(e.arrival.Events)
	}
}

func (b *batch) full() bool {
	return max(b.events, len(b.entries), len(b.messages)) >= batchEvents || b.bytes >= batchBytes
}

// entryOf decodes a message. It keeps the edge's time of receipt, unless that
// clock is plainly wrong: an event dated 1970 would be pruned at once, and one
// dated next year would be in no period that anybody looks at.
func (s *Storer) entryOf(message store.RelayDeadLetter) *entry {
	e := &entry{RelayDeadLetter: message}
	if e.Reason == "" {
		e.arrival, e.slug, e.Reason = decode(e.Message)
	}
	if e.arrival == nil {
		return e
	}
	if off := e.arrival.ReceivedAt.Sub(e.QueuedAt); off.Abs() > clockSlack {
		s.clockWrong.Do(func() {
			slog.Warn("an edge's clock is wrong; its events get the broker's time", "off_by", off.Round(time.Second))
		})
		e.arrival.ReceivedAt = e.QueuedAt
	}
	e.arrival.ReceivedAt = s.notAfterNow(e.arrival.ReceivedAt)
	return e
}

func (s *Storer) notAfterNow(t time.Time) time.Time {
	if now := s.store.Clock.Now(); t.After(now) {
		return now
	}
	return t
}

// storeAll returns nil once each entry is an event or a dead letter, so that its message may be deleted.
func (s *Storer) storeAll(entries []*entry) error {
	if err := s.accept(entries); err != nil {
		return err
	}
	var rejected []store.RelayDeadLetter
	for _, entry := range entries {
		if entry.Reason != "" {
			rejected = append(rejected, entry.RelayDeadLetter)
		}
	}
	if len(rejected) > 0 {
		if err := s.store.SaveRelayDeadLetters(rejected); err != nil {
			return fmt.Errorf("save dead letters: %w", err)
		}
		if s.committer.Suspended() { // they may be in a database that is being replaced
			return errRestoring
		}
		if err := s.store.AwaitReplica(context.Background(), math.MaxInt64); err != nil {
			return err
		}
		slog.Warn("set messages from the relay aside; see the status page",
			"count", len(rejected), "reason", rejected[0].Reason)
	}
	return nil
}

// accept stores the entries that have no Reason, and gives one to those
// that can never be stored as things stand. An error means "try them all later".
func (s *Storer) accept(entries []*entry) error {
	var tried []*entry
	var arrivals []*inbound.Arrival
	for _, e := range entries {
		if e.Reason != "" {
			continue
		}
		source := s.sources.ByID(e.arrival.SourceID)
		if source == nil {
			// Left to the committer, each of these would restart its transaction.
			e.Reason = e.goneReason()
			continue
		}
		if e.arrival.Head.Method == "" { // a waiting message of release 1 does not say
			e.arrival.Checked = !source.Unchecked()
		}
		tried = append(tried, e)
		arrivals = append(arrivals, e.arrival)
	}
	if len(arrivals) == 0 {
		return nil
	}
	for i, receipt := range s.committer.AcceptAll(arrivals) {
		switch {
		case receipt.Err == nil:
		case errors.Is(receipt.Err, store.ErrSourceGone):
			tried[i].Reason = tried[i].goneReason()
		case store.Rejected(receipt.Err):
			tried[i].Reason = fmt.Sprintf(reasonRejected, payload.Line(receipt.Err.Error(), 200))
		default:
			return receipt.Err
		}
	}
	return nil
}

func (e *entry) goneReason() string { return fmt.Sprintf(reasonSourceGone, payload.Line(e.slug, 64)) }
