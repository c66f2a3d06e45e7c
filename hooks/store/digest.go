package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// Digest is where and when the daily digest goes, and how the last one fared.
type Digest struct {
	DestinationID string // or else
	Mailto        string
	Minute        int // of the day
	Zone          string
	SetAt         time.Time

	SentDay string // the day that the last one was about, as 2026-03-31
	SentAt  time.Time
	Failure string // why the one that is due has not gone out
}

// On reports whether it has somewhere to go.
func (d Digest) On() bool { return d.DestinationID != "" || d.Mailto != "" }

// Digest returns its settings and state.
func (s *Store) Digest(ctx context.Context) (Digest, error) {
	return one(ctx, s.reader, func(d *Digest) []any {
		return []any{&d.DestinationID, &d.Mailto, &d.Minute, &d.Zone, when{&d.SetAt}, &d.SentDay, when{&d.SentAt}, &d.Failure}
	}, `SELECT destination, mailto, minute, zone, set_at, sent_day, sent_at, failure FROM digest`)
}

// SetDigest saves its settings. A digest that has failed stays due, so that putting the settings right sends it.
func (s *Store) SetDigest(d Digest) error {
	return s.write(func(tx *sql.Tx) error { return s.setDigest(tx, d) })
}

// SetDigestIn is [Store.SetDigest] within a transaction of PocketBase's.
func (s *Store) SetDigestIn(txApp core.App, d Digest) error { return s.setDigest(executorOf(txApp), d) }

func (s *Store) setDigest(tx execer, d Digest) error {
	_, err := tx.Exec(`UPDATE digest SET destination = ?1, mailto = ?2, minute = ?3, zone = ?4,
		set_at = iif(failure = '', ?5, set_at), failure = iif(?6, failure, '')`,
		d.DestinationID, d.Mailto, d.Minute, d.Zone, millis(s.Clock.Now()), d.On())
	return err
}

// DigestSent records that a day's digest went out.
func (s *Store) DigestSent(day string) error {
	_, err := s.exec(`UPDATE digest SET sent_day = ?, sent_at = ?, failure = ''`, day, millis(s.Clock.Now()))
	return err
}

// DigestFailed records why the digest did not go out, or with "" that it is no longer due.
func (s *Store) DigestFailed(why string) error {
	_, err := s.exec(`UPDATE digest SET failure = iif(destination || mailto = '', '', ?)`, why)
	return err
}

// NewTypes returns the types whose first stored event of a source arrived in a period.
func (s *Store) NewTypes(ctx context.Context, sourceID string, from, to time.Time, limit int) ([]string, error) {
	return all(ctx, s.reader, value[string], `SELECT t.name FROM types t CROSS JOIN events e INDEXED BY events_seq
		ON e.seq = (SELECT min(seq) FROM event_types WHERE type = t.id)
		WHERE t.source = ? AND e.created_at >= ? AND e.created_at < ? ORDER BY t.name LIMIT ?`,
		sourceID, date(from), date(to), limit)
}
