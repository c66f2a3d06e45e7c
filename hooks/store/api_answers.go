package store

import (
	"context"
	"database/sql"
	"time"
)

// answerKept is how long a request with an Idempotency-Key is recognised.
const answerKept = 24 * time.Hour

// APIAnswer is what is kept of a request with an Idempotency-Key.
type APIAnswer struct {
	Request []byte // a hash
	// Answer is empty for a request that has not ended.
	Answer string
}

// ClaimAnswer notes that a request with this key has begun, unless an earlier one had. It then returns that one.
func (s *Store) ClaimAnswer(key, request []byte) (earlier *APIAnswer, err error) {
	now := s.Clock.Now()
	err = s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM api_answers WHERE at < ?`, millis(now.Add(-answerKept))); err != nil {
			return err
		}
		added, err := affected(tx.Exec(`INSERT OR IGNORE INTO api_answers (key, request, at) VALUES (?, ?, ?)`,
			key, request, millis(now)))
		if err != nil || added > 0 {
			return err
		}
		kept, err := one(context.Background(), tx, func(a *APIAnswer) []any { return []any{&a.Request, &a.Answer} },
			`SELECT request, answer FROM api_answers WHERE key = ?`, key)
		earlier = &kept
		return err
	})
	return earlier, err
}

// SaveAnswer ends a claim. An empty answer gives the key back, for a request that failed.
func (s *Store) SaveAnswer(key []byte, answer string) error {
	_, err := s.exec(`UPDATE api_answers SET answer = ?2 WHERE key = ?1; DELETE FROM api_answers WHERE key = ?1 AND ?2 = ''`,
		key, answer)
	return err
}
