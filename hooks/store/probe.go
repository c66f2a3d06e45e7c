package store

import (
	"crypto/rand"
	"database/sql"

	"onceover/hooks/event/inbound"
)

// trialBytes is as much as a few events take. A smaller write proves nothing: it can fit in space that the
// files already hold.
const trialBytes = 256 << 10

// trial is the write by which the database's health is judged. It stores a made-up request with the statements
// that store senders' requests, takes that back, and commits as many bytes of filler.
func (s *Store) trial(tx *sql.Tx) error {
	if _, err := tx.Exec(`SAVEPOINT trial`); err != nil {
		return err
	}
	if err := s.acceptTrial(&acceptance{tx: tx}); err != nil {
		return err
	}
	_, err := tx.Exec(`
		ROLLBACK TO trial;
		INSERT INTO write_probe (filler) VALUES (zeroblob(?1));
		DELETE FROM write_probe`, trialBytes)
	return err
}

// acceptTrial stores two new events and a duplicate.
func (s *Store) acceptTrial(a *acceptance) error {
	first, second := inbound.Event{ID: rand.Text()}, inbound.Event{ID: rand.Text()}
	arrival := &Packed{
		Arrival: &inbound.Arrival{ReceivedAt: s.Clock.Now(), Events: []inbound.Event{first, second, second}},
		bodies:  [][]byte{make([]byte, trialBytes), {0}, {0}},
	}
	row := a.tx.QueryRow(`SELECT id, (`+logEndSQL+`) FROM sources WHERE slug = ?`, DefaultSlug)
	if err := row.Scan(&arrival.SourceID, &a.logEnd); err != nil {
		return err
	}
	if _, err := a.arrival(arrival); err != nil {
		return err
	}
	return a.saveTallies()
}
