package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strconv"
	"time"
)

// Resend names one occasion on which an admin had stored events forwarded again: one event, or a backfill. It tells
// apart the forwards of one event to one destination. The zero value marks the forward that the router added.
//
// The column again holds Number, negated for KeepsIDs. The text in a URL is the same.
type Resend struct {
	// Number is positive. It is taken from the clock, so that a restored backup does not give it twice.
	Number int64
	// KeepsIDs means that the receiver sees the ids of the router's forwards, and not new ones.
	KeepsIDs bool
}

// IsZero reports whether this is the router's forward, and no resend.
func (r Resend) IsZero() bool { return r.Number == 0 }

func (r Resend) encoded() int64 {
	if r.KeepsIDs {
		return -r.Number
	}
	return r.Number
}

func decodeResend(again int64) Resend { return Resend{Number: max(again, -again), KeepsIDs: again < 0} }

func (r Resend) String() string { return strconv.FormatInt(r.encoded(), 10) }

// ParseResend reads what String wrote.
func ParseResend(text string) (Resend, error) {
	again, err := strconv.ParseInt(text, 10, 64)
	return decodeResend(again), err
}

// Value gives the column again.
func (r Resend) Value() (driver.Value, error) { return r.encoded(), nil }

// Scan reads the column again.
func (r *Resend) Scan(column any) error {
	again, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a %T does not name a resend", column)
	}
	*r = decodeResend(again)
	return nil
}

// ResendEvent adds a forward under a new id, due at once. If the event has one that is owed, it retries that
// instead, and reports so. It returns ErrNotFound when the event's body or the destination is gone.
func (s *Store) ResendEvent(seq, outbox int64, now time.Time) (wasOwed bool, err error) {
	err = s.write(func(tx *sql.Tx) (err error) {
		wasOwed, err = one(context.Background(), tx, value[bool], `SELECT EXISTS (SELECT 1 FROM forwards`+owedToSQL+`)`,
			seqList{seq}, outbox)
		if err != nil {
			return err
		}
		if wasOwed {
			return retryOwed(tx, outbox, seqList{seq}, now)
		}
		added, err := affected(tx.Exec(`
			INSERT INTO forwards (seq, outbox, again, due)
			SELECT b.seq, o.id, max(?3, (SELECT coalesce(max(again), 0) + 1 FROM forwards WHERE seq = ?1)), ?4
			FROM bodies b, outboxes o WHERE b.seq = ?1 AND o.id = ?2 AND o.destination IS NOT NULL`,
			seq, outbox, now.UnixMicro(), millis(now)))
		if err != nil {
			return err
		}
		if added == 0 {
			return ErrNotFound
		}
		_, err = tx.Exec(countForwardsSQL, added, outbox)
		return err
	})
	return wasOwed, err
}
