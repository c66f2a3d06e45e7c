package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/pocketbase/pocketbase/core"
)

// WordingState says whether a wording is in use.
type WordingState string

// The values of a wording's state.
const (
	WordingProposed WordingState = "proposed"
	WordingActive   WordingState = "active"
	WordingRejected WordingState = "rejected"
)

// Wording is a row of the wordings collection.
type Wording struct {
	ID, SourceID string
	Type         string // a final * stands for any ending
	Template     string
	State        WordingState
	By           string // a model's name, or ByAdmin
	NewOnly      bool
	UpdatedAt    time.Time
}

// Wordings returns every wording, by source and type.
func (s *Store) Wordings(ctx context.Context) ([]Wording, error) {
	return s.wordings(ctx, `1`)
}

// Wording returns the wording with this record id.
func (s *Store) Wording(ctx context.Context, id string) (Wording, error) {
	list, err := s.wordings(ctx, `id = ?`, id)
	if len(list) == 0 {
		return Wording{}, cmp.Or(err, ErrNotFound)
	}
	return list[0], nil
}

// ActiveWordings returns the wordings that a source uses.
func (s *Store) ActiveWordings(ctx context.Context, sourceID string) ([]Wording, error) {
	return s.wordings(ctx, `source = ? AND state = 'active'`, sourceID)
}

func (s *Store) wordings(ctx context.Context, where string, args ...any) ([]Wording, error) {
	return all(ctx, s.reader, func(w *Wording) []any {
		return []any{&w.ID, &w.SourceID, &w.Type, &w.Template, &w.State, &w.By, &w.NewOnly, when{&w.UpdatedAt}}
	}, `SELECT id, source, type, template, state, "by", new_only, updated_at FROM wordings WHERE `+where+` ORDER BY source, type, updated_at DESC`, args...)
}

// Rewording is the progress of giving the stored events of a type their lines anew.
type Rewording struct {
	SourceID, Type string
	Below          int64 // the events before this place in the log are still to do
	Changed        int64

	restarts int64
}

// StartRewording begins at the newest event, in the transaction that changes a wording.
func (s *Store) StartRewording(txApp core.App, sourceID, eventType string) error {
	return startRewording(executorOf(txApp), sourceID, eventType)
}

// RewordAgain is StartRewording in a transaction of its own.
func (s *Store) RewordAgain(sourceID, eventType string) error {
	return s.write(func(tx *sql.Tx) error { return startRewording(tx, sourceID, eventType) })
}

func startRewording(tx execer, sourceID, eventType string) error {
	_, err := tx.Exec(`
		INSERT INTO rewordings (source, type, below) SELECT id, ?1, ?2 FROM sources WHERE id = ?3
		ON CONFLICT DO UPDATE SET below = ?2, changed = 0, restarts = restarts + 1`,
		eventType, int64(math.MaxInt64), sourceID)
	return err
}

// RejectOtherWordings leaves one wording for its source and type, in the transaction that makes it active.
func (s *Store) RejectOtherWordings(txApp core.App, w Wording) error {
	_, err := executorOf(txApp).Exec(
		`UPDATE wordings SET state = 'rejected' WHERE source = ? AND type = ? COLLATE NOCASE AND id != ?`,
		w.SourceID, w.Type, w.ID)
	return err
}

// Rewordings returns those that are under way.
func (s *Store) Rewordings(ctx context.Context) ([]Rewording, error) {
	return all(ctx, s.reader, func(r *Rewording) []any {
		return []any{&r.SourceID, &r.Type, &r.Below, &r.Changed, &r.restarts}
	}, `SELECT source, type, below, changed, restarts FROM rewordings ORDER BY changed, source, type`)
}

// OfType returns a source's newest events of a wording's type that lie before a place in the
// log, or anywhere with 0: at most limit, and no more once their bodies pass maxBytes.
func (s *Store) OfType(
	ctx context.Context, sourceID, eventType string, before int64, limit, maxBytes int,
) ([]EventWithBody, error) {
	filter := Filter{SourceID: sourceID, Before: before}
	if eventType != "*" {
		filter.Type = eventType
	}
	events, err := s.Events(ctx, filter, limit)
	if err != nil {
		return nil, err
	}
	seqs := make(seqList, len(events))
	for i, event := range events {
		seqs[i] = event.Seq
	}
	return s.readWithBodies(ctx, maxBytes, `WHERE e.seq IN `+listed+` ORDER BY e.seq DESC`, seqs)
}

// NewLine is an event's built-in line, made anew.
type NewLine struct {
	Seq    int64
	Line   string
	Worded bool // by one of the source's own wordings
}

// Reword stores one step of a rewording, which goes on below next. No event is below 0, so that ends it.
// A step of one that has begun again since it was read is dropped.
func (s *Store) Reword(r Rewording, lines []NewLine, next int64) error {
	return s.writeUnsynced(func(tx *sql.Tx) error {
		moved, err := affected(tx.Exec(
			`UPDATE rewordings SET below = ?, changed = changed + ? WHERE source = ? AND type = ? AND restarts = ?`,
			next, len(lines), r.SourceID, r.Type, r.restarts))
		if err != nil || moved == 0 {
			return err
		}
		if _, err := tx.Exec(`DELETE FROM rewordings WHERE below = 0`); err != nil {
			return err
		}
		return reword(tx, lines, s.Clock.Now())
	})
}

// TypeVolume counts the events of one type.
type TypeVolume struct {
	SourceID, Type string
	Events         int64
	Newest         int64 // the seq of the latest that has its body, or 0
}

// TypeVolumes counts the types among the latest so many events, and returns the limit most frequent.
func (s *Store) TypeVolumes(ctx context.Context, latest, limit int) ([]TypeVolume, error) {
	return all(ctx, s.reader, func(v *TypeVolume) []any { return []any{&v.SourceID, &v.Type, &v.Events, &v.Newest} }, `
		SELECT source, type, count(*), max(iif(removed = '', seq, 0))
		FROM (SELECT source, type, seq, removed FROM events INDEXED BY events_seq WHERE seq > 0
		ORDER BY seq DESC LIMIT ?) AS latest
		GROUP BY source, type ORDER BY 3 DESC, 4 DESC LIMIT ?`, latest, limit)
}
