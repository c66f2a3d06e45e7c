package store

import (
	"context"
	"database/sql"
	"slices"
	"time"
)

// Delivery is one arrival of an event.
type Delivery struct {
	Number     int64
	ReceivedAt time.Time
	Retry      string // what the sender said about this attempt
	ReplayedBy string
	Differs    bool
	AnswerTook time.Duration // zero when the answer went out at once
	HungUp     bool          // the sender had gone before the answer
	Held       bool          // it was refused, and passed when it was checked again
	Fetched    string        // what catch-up says of an event that it got from the sender's API
}

func (d *Delivery) columns() []any {
	return []any{
		&d.Number, when{&d.ReceivedAt}, &d.Retry, &d.ReplayedBy, &d.Differs, span{&d.AnswerTook}, &d.HungUp, &d.Held,
		&d.Fetched,
	}
}

// Deliveries returns the first deliveries of an event and its latest, in order.
func (s *Store) Deliveries(ctx context.Context, event Event) ([]Delivery, error) {
	list, err := all(ctx, s.reader, (*Delivery).columns, `
		SELECT number, received_at, retry, replayed_by, differs, answer_ms, hung_up, held, fetched
		FROM deliveries WHERE seq = ? ORDER BY slot`, event.Seq)
	if len(list) == 0 || list[0].Number != 1 {
		list = slices.Insert(list, 0, Delivery{Number: 1, ReceivedAt: event.CreatedAt})
	}
	return list, err
}

// LateAnswer is an answer that was slow or found its sender gone. That is known
// only after the commit, so it is written afterwards, and only when it happens.
type LateAnswer struct {
	Deliveries []DeliveryKey
	ReceivedAt time.Time
	Took       time.Duration
	HungUp     bool
}

// NoteLateAnswers adds late answers to their deliveries.
func (s *Store) NoteLateAnswers(answers []LateAnswer) error {
	return s.write(func(tx *sql.Tx) error {
		for _, a := range answers {
			for _, d := range a.Deliveries {
				_, err := tx.Exec(`
				INSERT INTO deliveries (seq, slot, number, received_at, answer_ms, hung_up)
				SELECT seq, ?, ?, ?, ?, ? FROM events WHERE seq = ?
				ON CONFLICT DO UPDATE SET answer_ms = excluded.answer_ms, hung_up = excluded.hung_up
				WHERE number = excluded.number`,
					d.slot(), d.Number, millis(a.ReceivedAt), a.Took.Milliseconds(), a.HungUp, d.Seq)
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}
