package store

import (
	"database/sql"
	"errors"
)

// A job's step that leaves out an event may write nothing to the table that the event failed on. So before an event
// is blamed, these write to the job's tables for the seq 0, which no event has. Each is a [worker.Job]'s Rehearse.

// RehearseIndex is for the jobs that make search entries.
func (s *Store) RehearseIndex() error {
	return s.rehearse(`INSERT INTO event_references (seq, about) VALUES (0, '');
		REPLACE INTO search (rowid, words) VALUES (0, 'rehearsal')`)
}

// RehearseExamination is for the job that opens attention entries.
func (s *Store) RehearseExamination() error {
	return s.rehearse(`INSERT INTO attention (seq, kind, source, state, check_at, announce)
		VALUES (0, 'problem', '', 'open', 1, TRUE)`)
}

// RehearseTriage is for the job that ranks pending summaries.
func (s *Store) RehearseTriage() error {
	return s.rehearse(`INSERT INTO summary_ranks (rank, seq) VALUES (1, 0);
		INSERT INTO wording_requests (source, type) SELECT id, char(0) FROM sources LIMIT 1`)
}

var errRehearsed = errors.New("it was only a rehearsal")

// rehearse runs statements and rolls them back.
func (s *Store) rehearse(statements string) error {
	err := s.writeUnsynced(func(tx *sql.Tx) error {
		if _, err := tx.Exec(statements); err != nil {
			return err
		}
		return errRehearsed
	})
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return err
}
