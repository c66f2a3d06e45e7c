package store

import (
	"database/sql"
	"encoding/hex"
	"errors"
	"time"

	"github.com/google/uuid"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/sqlite"
)

const (
	// keptDeliveries is how many deliveries are kept besides the latest, so that
	// a storm of duplicates cannot fill the disk.
	keptDeliveries = 20
	// KeptDifferingBodies bounds the differing bodies kept for one event.
	KeptDifferingBodies = 3
)

// ErrSourceGone reports an arrival whose source was deleted on the way.
var ErrSourceGone = errors.New("the source no longer exists")

// Receipt says what became of an arrival. With Err nil, it is on disk.
type Receipt struct {
	Deliveries []DeliveryKey // one for each of the arrival's events
	// Copies counts the new events whose id was known, and which the source's window did not merge.
	Copies int64
	Err    error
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
// each. It writes only what the answers need; the log's readers do the rest. New
// events wait for the model when withModel is set. An arrival that cannot be
// stored fails alone; a fault fails them all.
//
// worked is the time that the statements took, without the waits for the writer and the disk.
func (s *Store) Accept(group []*Packed, withModel bool) (receipts []Receipt, worked time.Duration) {
	receipts = make([]Receipt, len(group))
	// If one arrival breaks the transaction, it gets the error and the rest are written again without it.
	for {
		a := &acceptance{withModel: withModel, culprit: -1}
		err := s.acceptOnce(a, group, receipts)
		worked += a.worked
		if err == nil {
			return receipts, worked
		}
		if a.culprit >= 0 && !sqlite.IsFault(err) {
			receipts[a.culprit] = Receipt{Err: err}
			continue
		}
		for i := range receipts {
			receipts[i] = Receipt{Err: err}
		}
		return receipts, worked
	}
}

// acceptance is the state of one accepting transaction.
type acceptance struct {
	tx        *sql.Tx
	withModel bool
	now       time.Time
	logEnd    int64
	tallies   []*tally
	copies    int64 // of the arrival that is being written

	culprit int // the arrival that broke the transaction, or -1
	worked  time.Duration
}

// acceptOnce writes the arrivals that have not failed yet.
func (s *Store) acceptOnce(a *acceptance, group []*Packed, receipts []Receipt) error {
	a.now = s.Clock.Now()
	stored := false
	err := s.Transact(sqlite.Urgent, func(tx *sql.Tx) error {
		stopwatch := clock.Start()
		defer func() { a.worked = stopwatch.Elapsed() }()
		a.tx = tx
		if err := a.tx.QueryRow(logEndSQL).Scan(&a.logEnd); err != nil {
			return err
		}
		for i, arrival := range group {
			if receipts[i].Err != nil {
				continue
			}
			a.copies = 0
			deliveries, err := a.arrival(arrival)
			if err != nil {
				a.culprit = i
				return err
			}
			receipts[i], stored = Receipt{Deliveries: deliveries, Copies: a.copies}, true
		}
		return a.saveTallies()
	})
	if err == nil && stored {
		s.NoteStored()
	}
	return err
}

// arrival writes one request: a row for each new event, and a further delivery for each known one. It
// returns no deliveries for a relayed or held request that has been stored already.
func (a *acceptance) arrival(arrival *Packed) ([]DeliveryKey, error) {
	if stored, err := a.relayedBefore(arrival.RequestID); err != nil || stored {
		return []DeliveryKey{}, err
	}
	if arrival.HeldID != 0 {
		released, err := affected(a.tx.Exec(`DELETE FROM held_requests WHERE id = ? AND NOT pasted`, arrival.HeldID))
		if err != nil || released == 0 {
			return []DeliveryKey{}, err
		}
	}
	t, err := a.tally(arrival.Arrival)
	if err != nil {
		return nil, err
	}
	deliveries := make([]DeliveryKey, len(arrival.Events))
	first := a.logEnd + 1
	receivedAt := date(arrival.ReceivedAt)
	for i := range arrival.Events {
		id, err := a.knownID(arrival.Arrival, &arrival.Events[i])
		if err != nil {
			return nil, err
		}
		isNew, err := a.insertEvent(arrival, i, id, t.state, receivedAt)
		// At a source with a duplicate window, a known id may still be a new event. An admin's replay never is.
		if err == nil && !isNew && arrival.Window != 0 && arrival.ReplayedBy == "" {
			id, err = a.idOfRepeat(arrival.Arrival, id)
			if err == nil {
				isNew, err = a.insertEvent(arrival, i, id, t.state, receivedAt)
			}
			if isNew {
				a.copies++
			}
		}
		switch {
		case err != nil:
		case isNew:
			a.logEnd++
			t.addEvent(a.logEnd, arrival.Events[i].Worded)
			deliveries[i] = DeliveryKey{Seq: a.logEnd, Number: 1}
			err = a.insertBody(arrival, i, first)
			if q := arrival.Events[i].Question; q != nil && err == nil {
				err = a.insertQuestion(arrival.Arrival, q)
			}
		case arrival.Fetched == "":
			deliveries[i], err = a.duplicate(arrival, i, id, t)
		}
		if err != nil {
			return nil, err
		}
	}
	if arrival.envelope == nil || a.logEnd < first {
		return deliveries, nil
	}
	return deliveries, a.insertEnvelope(arrival, first, deliveries)
}

// insertEvent adds a new event at the end of the log. The unique index alone decides that it is new.
func (a *acceptance) insertEvent(
	arrival *Packed, i int, eventID string, state SummaryState, receivedAt string,
) (bool, error) {
	id, err := uuid.NewV7()
	if err != nil {
		return false, err
	}
	in, by := &arrival.Events[i], ""
	if in.Worded {
		state, by = SummaryDone, ByWording
	}
	inserted, err := affected(a.tx.Exec(`
		INSERT INTO events (id, seq, event_id, source, type, summary, summary_state, summary_by,
			created_at, happened_at, test, flag)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (event_id, source) DO NOTHING`,
		hex.EncodeToString(id[:]), a.logEnd+1, eventID, arrival.SourceID, in.Type, in.Summary, string(state), by,
		receivedAt, date(in.HappenedAt), in.Test, in.Flag))
	return inserted > 0, err
}

const insertBodySQL = `
	INSERT INTO bodies (seq, fingerprint, line, content_type, headers, body, size, checked, envelope)
	VALUES (?, ?, ?, ?, '', ?, ?, ?, ?)`

// insertBody stores what the log's last event carried. first is the seq of its request's first new event.
func (a *acceptance) insertBody(arrival *Packed, i int, first int64) error {
	in := &arrival.Events[i]
	envelope := sql.NullInt64{Int64: first, Valid: arrival.envelope != nil}
	_, err := a.tx.Exec(insertBodySQL, a.logEnd, in.Fingerprint, in.Summary, arrival.ContentType,
		arrival.bodies[i], int64(len(in.Body)), arrival.Checked, envelope)
	if err == nil && arrival.Fetched != "" {
		return a.keepFetched(arrival)
	}
	if err == nil && (in.Retry != "" || arrival.ReplayedBy != "" || arrival.HeldID != 0) {
		err = a.keepDelivery(arrival, i, DeliveryKey{Seq: a.logEnd, Number: 1}, false)
	}
	return err
}

// insertEnvelope stores a batch's envelope with the seq of each item, negated for a duplicate.
func (a *acceptance) insertEnvelope(arrival *Packed, first int64, deliveries []DeliveryKey) error {
	items := make(seqList, len(deliveries))
	for i, d := range deliveries {
		items[i] = d.Seq
		if d.Number > 1 {
			items[i] = -d.Seq
		}
	}
	_, err := a.tx.Exec(`INSERT INTO envelopes (id, last_seq, size, body, items) VALUES (?, ?, ?, ?, ?)`, first, a.logEnd, len(arrival.Envelope), arrival.envelope, items)
	return err
}

// findEventSQL gives a known event's next delivery number, and whether a body
// differs from the first. With the first body gone, nothing differs, so an
// erased event's content cannot come back with a retry.
const findEventSQL = `
	SELECT e.seq, e.duplicate_count + 2, coalesce(b.fingerprint != ?, 0)
	FROM events e LEFT JOIN bodies b ON b.seq = e.seq
	WHERE e.event_id = ? AND e.source = ?`

// duplicate counts one more delivery of a known event. The first body wins.
func (a *acceptance) duplicate(arrival *Packed, i int, eventID string, t *tally) (key DeliveryKey, err error) {
	in := &arrival.Events[i]
	var differs bool
	known := a.tx.QueryRow(findEventSQL, in.Fingerprint, eventID, arrival.SourceID)
	if err := known.Scan(&key.Seq, &key.Number, &differs); err != nil {
		return key, err
	}
	replayed := arrival.ReplayedBy != ""
	if _, err := a.tx.Exec(`
		UPDATE events SET duplicate_count = duplicate_count + 1,
			replay_count = replay_count + ?, differing_count = differing_count + ?
		WHERE seq = ?`, replayed, differs, key.Seq); err != nil {
		return key, err
	}
	t.addDuplicate(arrival.ReceivedAt)
	if replayed {
		t.replays++
	}
	if differs {
		t.differing++
		if err := a.keepDiffering(arrival, i, key); err != nil {
			return key, err
		}
	}
	return key, a.keepDelivery(arrival, i, key, differs)
}

// keepDiffering takes two statements, since one that also reads the table copies the body several times.
func (a *acceptance) keepDiffering(arrival *Packed, i int, key DeliveryKey) error {
	in, room := &arrival.Events[i], false
	err := a.tx.QueryRow(`SELECT count(*) < ? AND NOT coalesce(max(fingerprint = ?), 0) FROM differing_bodies WHERE seq = ?`, KeptDifferingBodies, in.Fingerprint, key.Seq).Scan(&room)
	if room {
		_, err = a.tx.Exec(`INSERT INTO differing_bodies (seq, fingerprint, number, content_type, body, size) VALUES (?, ?, ?, ?, ?, ?)`, key.Seq, in.Fingerprint,
			key.Number, arrival.ContentType, arrival.bodies[i], len(in.Body))
	}
	if room && err == nil {
		err = reindex(a.tx, seqList{key.Seq})
	}
	return err
}

func (a *acceptance) keepDelivery(arrival *Packed, i int, key DeliveryKey, differs bool) error {
	_, err := a.tx.Exec(`
		REPLACE INTO deliveries (seq, slot, number, received_at, retry, replayed_by, differs, held)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, key.Seq, key.slot(), key.Number,
		millis(arrival.ReceivedAt), arrival.Events[i].Retry, arrival.ReplayedBy, differs, arrival.HeldID != 0)
	return err
}

// slot is the row that a delivery takes. All past keptDeliveries share the last, which so holds the latest.
func (k DeliveryKey) slot() int64 { return min(k.Number, keptDeliveries+1) }
