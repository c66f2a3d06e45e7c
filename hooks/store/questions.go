package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/http"
	"time"

	"onceover/hooks/event/inbound"
)

// AnswerHold is how long the forward of a request is left to the call that its sender waits for. It is longer than
// any sender waits.
const AnswerHold = 20 * time.Second

// AppAnswer is what an app said to a request. Only its sender is ever given it.
type AppAnswer struct {
	Status int // 0 for none
	Header http.Header
	Body   []byte
}

// Question is a stored request whose sender waited for an app's answer.
type Question struct {
	Name    string
	AskedAt time.Time
	Answer  AppAnswer
}

func (q *Question) columns() []any {
	return []any{&q.Name, when{&q.AskedAt}, &q.Answer.Status, decoded[http.Header]{&q.Answer.Header}, &q.Answer.Body}
}

const questionColumns = `name, asked_at, status, headers, body`

// insertQuestion is for the log's last event.
func (a *acceptance) insertQuestion(arrival *inbound.Arrival, q *inbound.Question) error {
	var staleAt time.Time
	if !q.NeverStale {
		staleAt = arrival.ReceivedAt.Add(q.Fresh)
	}
	_, err := a.tx.Exec(`INSERT INTO questions (seq, source, name, live, asked_at, stale_at) VALUES (?, ?, ?, ?, ?, ?)`, a.logEnd, arrival.SourceID, q.Name, q.Live,
		millis(arrival.ReceivedAt), millis(staleAt))
	return err
}

// LiveQuestion returns an event's question, if an app was to answer it and its content is kept.
func (s *Store) LiveQuestion(ctx context.Context, seq int64) (Question, error) {
	return one(ctx, s.reader, (*Question).columns, `SELECT `+questionColumns+` FROM questions WHERE seq = ? AND live`, seq)
}

// LastUnanswered returns a source's latest question that came while it had no destination that answers.
func (s *Store) LastUnanswered(ctx context.Context, sourceID string) (Question, error) {
	return one(ctx, s.reader, (*Question).columns, `SELECT `+questionColumns+` FROM questions
		INDEXED BY questions_unanswered WHERE source = ? AND NOT live ORDER BY seq DESC LIMIT 1`, sourceID)
}

// holdQuestionsSQL leaves some events' new forwards to their senders' calls, and has them go stale.
const holdQuestionsSQL = `
	UPDATE forwards SET stale_at = q.stale_at, not_before = q.asked_at + ?3, due = max(due, q.asked_at + ?3)
	FROM questions q WHERE forwards.seq IN ` + listed + ` AND +outbox = ?2 AND +again = 0 AND tries = 0
		AND q.seq = forwards.seq AND q.live`

// beginLiveResult readies the forward of a call for its result, since the router may not have added it yet, and
// stores the app's answer.
func beginLiveResult(tx *sql.Tx, r ForwardResult) error {
	added, err := affected(tx.Exec(`INSERT OR IGNORE INTO forwards (seq, outbox, due, stale_at)
		SELECT q.seq, o.id, 0, q.stale_at FROM questions q, outboxes o
		WHERE q.seq = ?1 AND o.id = ?2 AND o.destination IS NOT NULL`, r.Seq, r.Outbox))
	if err != nil {
		return err
	}
	if added > 0 {
		_, err = tx.Exec(countForwardsSQL, added, r.Outbox)
	} else {
		_, err = tx.Exec(`UPDATE forwards SET state = 'pending' WHERE seq = ? AND outbox = ? AND again = 0 AND +state = 'stale'`,
			r.Seq, r.Outbox)
	}
	if err != nil || r.Live.Status == 0 {
		return err
	}
	header, _ := json.Marshal(r.Live.Header) // texts always encode
	_, err = tx.Exec(`UPDATE questions SET status = ?2, headers = ?3, body = ?4 WHERE seq = ?1`,
		r.Seq, r.Live.Status, string(header), r.Live.Body)
	return err
}
