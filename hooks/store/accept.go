package store

import (
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
)

const (
	// keptDeliveries is how many deliveries are kept besides the latest, so that
	// a storm of duplicates cannot fill the disk.
	keptDeliveries = 20
	// keptDifferingBodies bounds the differing bodies kept for one event.
	keptDifferingBodies = 3
)

// ErrSourceGone reports an arrival whose source was deleted on the way.
var ErrSourceGone = errors.New("the source no longer exists")

// Arrival is one verified request. It is stored whole or not at all.
type Arrival struct {
	SourceID       string
	ReceivedAt     time.Time
	ContentType    string
	Headers        string // the allow-listed headers, a line each
	PreviousSecret bool   // signed with the secret that is being rotated out
	ReplayedBy     string // the admin who sent it again; empty for a sender
	RequestID      string // set by an edge; an arrival that was stored before changes nothing
	Events         []Incoming
}

// Incoming is one event of an arrival, as its preset read it.
type Incoming struct {
	EventID     string
	Type        string
	Summary     string
	Body        []byte
	HappenedAt  time.Time
	Test        bool
	Flag        string
	Fingerprint int64
	Retry       string
}

// Receipt says what became of an arrival. With Err nil, it is on disk.
type Receipt struct {
	Deliveries []DeliveryKey // one for each of the arrival's events
	Err        error
}

// DeliveryKey names one delivery. Number 1 stored the event.
type DeliveryKey struct {
	Seq    int64
	Number int64
}

// Duplicates counts the deliveries whose event was known already.
func (r Receipt) Duplicates() int {
	n := 0
	for _, d := range r.Deliveries {
		if d.Number > 1 {
			n++
		}
	}
	return n
}

// Accept stores a group of arrivals with one sync, and returns a receipt for
// each. New events wait for the model when withModel is set. An arrival that
// cannot be stored fails alone; a fault fails them all.
func (s *Store) Accept(group []*Arrival, withModel bool) []Receipt {
	s.accepting.Lock()
	defer s.accepting.Unlock()

	receipts := make([]Receipt, len(group))
	for {
		culprit, err := s.acceptOnce(group, receipts, withModel)
		if err == nil {
			return receipts
		}
		if culprit >= 0 && !isFault(err) {
			receipts[culprit] = Receipt{Err: err}
			continue
		}
		for i := range receipts {
			receipts[i] = Receipt{Err: err}
		}
		return receipts
	}
}

// acceptOnce writes the arrivals that have not failed yet. When one of them
// breaks the transaction, culprit is its index; otherwise it is -1.
func (s *Store) acceptOnce(group []*Arrival, receipts []Receipt, withModel bool) (culprit int, err error) {
	if s.statements == nil {
		statements, err := prepareAccept(s.writer)
		if err != nil {
			return -1, fmt.Errorf("prepare to accept: %w", s.checkWrite(err))
		}
		s.statements = statements
	}
	culprit = -1
	stored := false
	err = s.write(func(tx *sql.Tx) error {
		a := &acceptance{tx: tx, statements: s.statements, withModel: withModel}
		if err := a.queryRow(a.statements.lastSeq).Scan(&a.lastSeq); err != nil {
			return err
		}
		for i, arrival := range group {
			if receipts[i].Err != nil {
				continue
			}
			deliveries, err := a.arrival(arrival)
			if err != nil {
				culprit = i
				return err
			}
			receipts[i].Deliveries, stored = deliveries, true
		}
		return errors.Join(a.saveTallies(), a.countForwards())
	})
	if err == nil && stored {
		s.noteStored()
	}
	return culprit, err
}

// acceptance is the state of one accepting transaction.
type acceptance struct {
	tx         *sql.Tx
	statements *acceptStatements
	bound      []boundStatement
	withModel  bool
	lastSeq    int64 // the highest seq in use
	tallies    []*tally
	outbox     outbox
}

func (a *acceptance) arrival(arrival *Arrival) ([]DeliveryKey, error) {
	if stored, err := a.storedBefore(arrival); err != nil || stored {
		return []DeliveryKey{}, err
	}
	deliveries := make([]DeliveryKey, len(arrival.Events))
	from := arrival.ReceivedAt.UnixMicro()
	for i := range arrival.Events {
		seq, err := a.freeSeq(from)
		if err != nil {
			return nil, err
		}
		from = seq // a duplicate leaves it free, and the search is not made again
		in := &arrival.Events[i]
		isNew, err := a.insert(arrival, in, seq)
		if err != nil {
			return nil, err
		}
		if isNew {
			deliveries[i] = DeliveryKey{Seq: seq, Number: 1}
			a.lastSeq, from = max(a.lastSeq, seq), seq+1
		} else if deliveries[i], err = a.duplicate(arrival, in); err != nil {
			return nil, err
		}
	}
	return deliveries, nil
}

// freeSeq returns an unused seq at or just after from. Requests that overtook
// each other go last; only an event from long ago, held by an edge or dated
// before the clock was set back, has to look for a gap.
func (a *acceptance) freeSeq(from int64) (int64, error) {
	if a.lastSeq-from < time.Second.Microseconds() {
		return max(from, a.lastSeq+1), nil
	}
	for seq := from; ; seq++ {
		var taken bool
		if err := a.queryRow(a.statements.seqTaken, seq).Scan(&taken); err != nil || !taken {
			return seq, err
		}
	}
}

// insert stores a new event. The unique index alone decides that it is one.
func (a *acceptance) insert(arrival *Arrival, in *Incoming, seq int64) (bool, error) {
	t, err := a.tally(arrival, time.UnixMicro(seq))
	if err != nil {
		return false, err
	}
	id, err := uuid.NewV7()
	if err != nil {
		return false, err
	}
	inserted, err := affected(a.exec(a.statements.insertEvent,
		hex.EncodeToString(id[:]), seq, in.EventID, arrival.SourceID, in.Type, in.Summary, string(t.state),
		date(arrival.ReceivedAt), date(in.HappenedAt), in.Test, in.Flag))
	if err != nil || inserted == 0 {
		return false, err
	}
	t.events++
	if _, err := a.exec(a.statements.insertBody, seq, in.Fingerprint, in.Summary, arrival.ContentType, arrival.Headers, in.Body); err != nil {
		return false, err
	}
	if _, err := a.exec(a.statements.queueSearch, seq); err != nil {
		return false, err
	}
	if err := a.queueForwards(arrival, in, seq, t.state); err != nil {
		return false, err
	}
	if in.Retry != "" || arrival.ReplayedBy != "" {
		err = a.keepDelivery(arrival, in, DeliveryKey{Seq: seq, Number: 1}, false)
	}
	return true, err
}

// duplicate counts one more delivery of a known event. The first body wins.
func (a *acceptance) duplicate(arrival *Arrival, in *Incoming) (key DeliveryKey, err error) {
	t, err := a.tally(arrival, arrival.ReceivedAt)
	if err != nil {
		return key, err
	}
	var differs bool
	if err := a.queryRow(a.statements.findEvent, in.Fingerprint, in.EventID, arrival.SourceID).Scan(&key.Seq, &key.Number, &differs); err != nil {
		return key, err
	}
	replayed := arrival.ReplayedBy != ""
	if _, err := a.exec(a.statements.countDuplicate, replayed, differs, key.Seq); err != nil {
		return key, err
	}
	t.duplicates++
	if replayed {
		t.replays++
	}
	if differs {
		t.differing++
		if _, err := a.exec(a.statements.keepDiffering, key.Seq, in.Fingerprint, key.Number, arrival.ContentType, in.Body, keptDifferingBodies); err != nil {
			return key, err
		}
	}
	return key, a.keepDelivery(arrival, in, key, differs)
}

func (a *acceptance) keepDelivery(arrival *Arrival, in *Incoming, key DeliveryKey, differs bool) error {
	_, err := a.exec(a.statements.keepDelivery, key.Seq, key.slot(), key.Number,
		millis(arrival.ReceivedAt), in.Retry, arrival.ReplayedBy, differs)
	return err
}

func (k DeliveryKey) slot() int64 { return min(k.Number, keptDeliveries+1) }
