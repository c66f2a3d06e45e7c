package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// Expectation is a row of the expectations collection: an event of one kind
// should be followed in time by one of another, in the same story.
type Expectation struct {
	ID, Name      string
	SourceID      string // empty for any
	Types         []string
	ThenSourceID  string
	ThenTypes     []string
	Within        time.Duration
	Alert, Paused bool
	CreatedAt     time.Time
}

// Expectations returns every expectation, oldest first.
func (s *Store) Expectations(ctx context.Context) ([]Expectation, error) {
	return all(ctx, s.reader, func(x *Expectation) []any {
		return []any{&x.ID, &x.Name, &x.SourceID, decoded[[]string]{&x.Types},
			&x.ThenSourceID, decoded[[]string]{&x.ThenTypes},
			span{&x.Within}, &x.Alert, &x.Paused, when{&x.CreatedAt}}
	}, `SELECT id, name, source, types, then_source, then_types, within_minutes * 60000, alert, paused, created_at FROM expectations ORDER BY rowid`)
}

// ExpectationTotals counts the events that an expectation has applied to.
type ExpectationTotals struct{ Met, Waiting, Open, Unchecked, Handled, Late int64 }

// TotalsOfExpectation counts its entries.
func (s *Store) TotalsOfExpectation(ctx context.Context, id string) (ExpectationTotals, error) {
	return one(ctx, s.reader, func(t *ExpectationTotals) []any {
		return []any{&t.Met, &t.Waiting, &t.Open, &t.Unchecked, &t.Handled, &t.Late}
	}, `
		SELECT coalesce((SELECT met FROM expectation_totals WHERE expectation = ?1), 0),
			count(*) FILTER (WHERE state = 'waiting'),
			count(*) FILTER (WHERE state = 'open' AND NOT unchecked), count(*) FILTER (WHERE state = 'open' AND unchecked),
			count(*) FILTER (WHERE state = 'handled'), count(*) FILTER (WHERE state = 'settled')
		FROM attention WHERE kind = 'expectation' AND about = ?1`, id)
}

// ProblemRule is what an admin has said about one source's problems.
type ProblemRule struct {
	SourceID string
	Types    []string // problems beyond its preset's; one that starts with ! is never a problem
	Alert    bool
}

// ProblemRules returns each source's rule, by its id.
func (s *Store) ProblemRules(ctx context.Context) (map[string]ProblemRule, error) {
	list, err := all(ctx, s.reader, func(r *ProblemRule) []any {
		return []any{&r.SourceID, decoded[[]string]{&r.Types}, &r.Alert}
	}, `SELECT id, problem_types, alert_problems FROM sources`)
	rules := make(map[string]ProblemRule, len(list))
	for _, rule := range list {
		rules[rule.SourceID] = rule
	}
	return rules, err
}

// Unexamined returns the first events after the attention cursor, up to a place in
// the log: at most limit, and no more once their bodies pass maxBytes.
func (s *Store) Unexamined(ctx context.Context, upTo int64, limit, maxBytes int) ([]EventWithBody, error) {
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq > (SELECT seq FROM cursors WHERE name = 'attention') AND e.seq <= ? ORDER BY e.seq LIMIT ?`, upTo, limit)
}

// UnexaminedPast is Unexamined for the events that were stored before there was such a cursor, newest first.
// They wait until those of release 1 are converted, and so have their references.
func (s *Store) UnexaminedPast(ctx context.Context, limit, maxBytes int) ([]EventWithBody, error) {
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq <= (SELECT iif(below, 0, seq) FROM cursors, conversion WHERE name = 'attention_past') ORDER BY e.seq DESC LIMIT ?`, limit)
}

// ExaminedUntil returns a time before which every event that arrived has been examined. It is never after now.
func (s *Store) ExaminedUntil(ctx context.Context) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} }, `SELECT min(?1, coalesce((
		SELECT created_at FROM events WHERE seq > (SELECT seq FROM cursors WHERE name = 'attention') ORDER BY seq LIMIT 1
	), ?1))`, date(s.Clock.Now()))
}

// NewEntry is an entry that an event gets when it is examined.
type NewEntry struct {
	EntryKey
	State EntryState
	// Check asks for its story to be read. An alert waits for that.
	Check, Announce bool
}

// Examination is what was found in a range of the log.
type Examination struct {
	Range
	Past    bool
	Entries []NewEntry
	// Recheck are events in the story of one that may settle their entries.
	Recheck []int64
}

// SaveExamination stores the findings and moves their cursor.
func (s *Store) SaveExamination(x Examination) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		for _, e := range x.Entries {
			// The event may have been erased since it was read, or the expectation deleted.
			if _, err := tx.Exec(`
				INSERT OR IGNORE INTO attention (seq, kind, about, source, state, opened_at, check_at, announce)
				SELECT seq, ?2, ?3, source, ?4, iif(?4 = 'open', ?5, 0), ?6, ?7 FROM events WHERE seq = ?1 AND removed != 'erased'
					AND (?2 != 'expectation' OR EXISTS (SELECT 1 FROM expectations WHERE id = ?3))`,
				e.Seq, string(e.Kind), e.CauseID, string(e.State), millis(s.Clock.Now()), e.Check, e.Announce); err != nil {
				return err
			}
		}
		if x.Past {
			_, err := tx.Exec(`
				INSERT OR IGNORE INTO attention (seq, kind, about, source, state, opened_at)
				SELECT f.seq, 'forward', f.outbox, e.source, 'open', f.tried_at FROM forwards f CROSS JOIN events e ON e.seq = f.seq
				WHERE f.seq BETWEEN ?1 AND ?2 AND +f.state = 'failed' AND NOT EXISTS (
					SELECT 1 FROM forwards later WHERE later.seq = f.seq AND later.outbox = f.outbox AND later.again > f.again
					AND +later.state = 'delivered');
				UPDATE cursors SET seq = ?1 - 1 WHERE name = 'attention_past'`, x.First, x.Last)
			return err
		}
		_, err := tx.Exec(recheckSQL+`;
			UPDATE cursors SET seq = max(seq, ?2) WHERE name = 'attention'`, seqList(x.Recheck), x.Last)
		return err
	})
}

// HasLiveEntries reports whether any entry of a problem, or of one expectation, could still be settled.
func (s *Store) HasLiveEntries(ctx context.Context, kind EntryKind, about string) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT EXISTS (SELECT 1 FROM attention WHERE kind = ? AND about = ? AND state IN ('waiting', 'open'))`, string(kind), about)
}

// HasProblemEntry reports whether any of the events is listed as a problem, in whatever state.
func (s *Store) HasProblemEntry(ctx context.Context, seqs []int64) (bool, error) {
	return one(ctx, s.reader, value[bool],
		`SELECT EXISTS (SELECT 1 FROM attention WHERE seq IN `+listed+` AND +kind = 'problem')`, seqList(seqs))
}

// longestCheckWait is how long an entry goes unread at most, so that no clock can put it off for longer.
const longestCheckWait = 24 * time.Hour

var checkWait = wait{due: `check_at`, began: fmt.Sprintf(`max(since, check_at - %d)`, longestCheckWait.Milliseconds())}

// DueEntries returns the entries whose stories were to be read by a time, longest due first.
func (s *Store) DueEntries(ctx context.Context, by time.Time, limit int) ([]AttentionEntry, error) {
	due, err := s.entries(ctx, `attention a INDEXED BY attention_check`,
		`WHERE a.check_at > 0 AND a.check_at <= ? ORDER BY a.check_at LIMIT ?`, millis(by), limit)
	if err != nil || len(due) == limit {
		return due, err
	}
	begunAhead := checkWait.begunAhead(`attention INDEXED BY attention_check WHERE check_at > 0`, `?1`)
	ahead, err := s.entries(ctx, begunAhead+` a`, `LIMIT ?2`, millis(s.Clock.Now()), limit-len(due))
	return append(due, ahead...), err
}

// Check is what came of reading an entry's story.
type Check struct {
	Entry AttentionEntry // as it was read; if a person has changed it since, it is left alone
	// State is its new one. Empty removes the entry.
	State     EntryState
	Met       bool // it is removed because its expectation was met in time
	SettledBy int64
	Since     time.Time
	Unchecked bool
	Next      time.Time // when to read the story again, at the latest; zero for never
	Announce  bool
}

// SaveChecks applies the results.
func (s *Store) SaveChecks(checks []Check) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		for _, c := range checks {
			if err := saveCheck(tx, c, s.Clock.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

func saveCheck(tx *sql.Tx, c Check, now time.Time) error {
	const unchanged = ` WHERE ` + entryKeySQL + ` AND +state = ?4`
	args := []any{c.Entry.Seq, string(c.Entry.Kind), c.Entry.CauseID, string(c.Entry.State)}
	if c.State != "" {
		_, err := tx.Exec(`UPDATE attention SET state = ?5, settled_by = ?6, check_at = ?7, announce = announce OR ?8,
			opened_at = iif(?5 = 'open' AND state != 'open', ?9, opened_at), since = ?10, unchecked = ?11`+unchanged,
			append(args, string(c.State), c.SettledBy, min(millis(c.Next), millis(now.Add(longestCheckWait))), c.Announce,
				millis(now), millis(c.Since), c.Unchecked)...)
		return err
	}
	removed, err := affected(tx.Exec(`DELETE FROM attention`+unchanged, args...))
	if err == nil && removed > 0 && c.Met {
		_, err = tx.Exec(`INSERT INTO expectation_totals VALUES (?, 1) ON CONFLICT DO UPDATE SET met = met + 1`, c.Entry.CauseID)
	}
	return err
}

// TypeNames returns some types of the stored events, those of one source or with "" of any, in order.
func (s *Store) TypeNames(ctx context.Context, sourceID string, limit int) ([]string, error) {
	return all(ctx, s.reader, value[string], `
		SELECT name FROM types WHERE ?1 IN ('', source)
		UNION SELECT type FROM events INDEXED BY events_seq
		WHERE seq > (SELECT seq - 1000 FROM log_end) AND type != '' AND ?1 IN ('', source)
		ORDER BY 1 LIMIT ?2`, sourceID, limit)
}

// Examining reports whether any event that arrived over a few seconds ago has yet to be examined.
func (s *Store) Examining(ctx context.Context) (bool, error) {
	until, err := s.ExaminedUntil(ctx)
	if err != nil || s.Clock.Now().Sub(until) > 5*time.Second {
		return true, err
	}
	return one(ctx, s.reader, value[bool], `SELECT EXISTS (SELECT 1 FROM events WHERE seq <= (SELECT seq FROM cursors WHERE name = 'attention_past'))`)
}

// RecheckExpectation has the stories of an expectation's waiting and open entries read again, in the
// transaction that changes it.
func (s *Store) RecheckExpectation(txApp core.App, id string) error {
	_, err := executorOf(txApp).Exec(`UPDATE attention SET check_at = 1
		WHERE kind = 'expectation' AND about = ? AND state IN ('waiting', 'open')`, id)
	return err
}

const recheckSQL = `UPDATE attention SET check_at = 1
	WHERE seq IN ` + listed + ` AND +kind != 'forward' AND +state IN ('waiting', 'open')`

// Recheck makes an event's entries due.
func (s *Store) Recheck(seq int64) error {
	_, err := s.exec(recheckSQL, seqList{seq})
	return err
}
