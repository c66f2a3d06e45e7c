package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"onceover/hooks/event/wording"
)

// MoneyReport is a [wording.Report] as it is stored. It outlives its event's body.
type MoneyReport struct {
	ID, Seq, Account int64
	SourceID         string
	At               time.Time // when its event happened or, if the sender does not say, arrived
	// Twin is a hash of the payer and the amount, or 0. It is negative in a report that may repeat another.
	Twin int64
	// Object and Order are the sender's names, for people. Erasing the event clears them.
	Object, Order string
	Claim
	// HasTwin says that it may repeat another account's report of the same amount, payer and hour.
	HasTwin bool
}

// Claim is what a report says, whichever event made it. Each id is a hash that no other source or kind has.
type Claim struct {
	State     string             `json:"state"`
	Form      wording.ReportForm `json:"form,omitempty"`
	Units     int64              `json:"units,omitempty"`
	Currency  string             `json:"currency,omitempty"`
	Doubt     Doubt              `json:"doubt,omitempty"`
	IDs       []int64            `json:"ids,omitempty"`
	Of        []int64            `json:"of,omitempty"`
	Has       []int64            `json:"has,omitempty"`
	Date      time.Time          `json:"date,omitzero"`
	Earliest  time.Time          `json:"earliest,omitzero"`
	MayRepeat bool               `json:"may_repeat,omitempty"`
	Untimed   bool               `json:"untimed,omitempty"` // its sender does not say when the event happened
	Test      bool               `json:"test,omitempty"`
}

// HasAmount reports whether Units is what the sender said.
func (c Claim) HasAmount() bool { return c.Doubt != NoAmount && c.Doubt != UnknownUnit }

// Value stores the claim as JSON.
func (c Claim) Value() (driver.Value, error) {
	text, err := json.Marshal(c)
	return string(text), err
}

const reportColumns = `r.id, r.seq, r.account, r.source, r.at, r.twin, r.object, r.order_name, r.claim`

func (r *MoneyReport) columns() []any {
	return []any{&r.ID, &r.Seq, &r.Account, &r.SourceID, when{&r.At}, &r.Twin, &r.Object, &r.Order,
		decoded[Claim]{&r.Claim}}
}

// storeReports replaces the reports of the entries whose bodies were read, where they have changed.
func storeReports(tx *sql.Tx, entries []SearchEntry) error {
	var seqs, changed seqList
	for _, entry := range entries {
		seqs = append(seqs, entry.Of.Seq)
	}
	stored, err := all(context.Background(), tx, (*MoneyReport).columns,
		`SELECT `+reportColumns+` FROM money_reports r WHERE seq IN `+listed+` ORDER BY seq, id`, seqs)
	if err != nil {
		return err
	}
	before := map[int64][]MoneyReport{}
	for _, r := range stored {
		r.ID, r.Account = 0, 0
		before[r.Seq] = append(before[r.Seq], r)
	}
	var reports []MoneyReport
	for _, entry := range entries {
		same := slices.EqualFunc(before[entry.Of.Seq], entry.Reports,
			func(a, b MoneyReport) bool { return reflect.DeepEqual(a, b) })
		if entry.Read && !same {
			changed, reports = append(changed, entry.Of.Seq), append(reports, entry.Reports...)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if _, err := tx.Exec(`DELETE FROM money_reports WHERE seq IN `+listed, changed); err != nil {
		return err
	}
	for _, r := range reports {
		if _, err := tx.Exec(`
			INSERT INTO money_reports (seq, source, at, twin, claim, object, order_name) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			r.Seq, r.SourceID, millis(r.At), r.Twin, r.Claim, r.Object, r.Order); err != nil {
			return err
		}
	}
	return nil
}

// MoneyBehind reports whether totals may yet change through events that arrived before a time.
func (s *Store) MoneyBehind(ctx context.Context, before time.Time) (bool, error) {
	return one(ctx, s.reader, value[bool], `SELECT
		EXISTS (SELECT 1 FROM search_rules WHERE below > 0) OR EXISTS (SELECT 1 FROM conversion WHERE below > 0)
		OR EXISTS (SELECT 1 FROM money_queue)
		OR EXISTS (SELECT 1 FROM events INDEXED BY events_seq WHERE created_at <= ? AND seq IN (
			(SELECT min(seq) FROM events INDEXED BY events_seq WHERE seq > `+searchCursorSQL+`),
			(SELECT seq FROM money_reports WHERE account = 0 ORDER BY id LIMIT 1)))`, date(before))
}

// MoneyGap returns when the last event arrived that was pruned before movements were kept, or the zero time.
func (s *Store) MoneyGap(ctx context.Context) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} }, `SELECT max(until) FROM money_gap`)
}
