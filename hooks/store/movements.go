package store

import (
	"context"
	"database/sql"
	"math"
	"strings"
	"time"

	"onceover/hooks/event/wording"
)

// Doubt is why a movement is left out of totals. The values are stored, and the API gives them.
type Doubt string

// The doubts.
const (
	NoAmount    Doubt = "no_amount"    // its sender gave none that can be read
	UnknownUnit Doubt = "unknown_unit" // it may or may not be in cents
	NoID        Doubt = "no_id"        // it cannot be told from another report about its order
	MayRepeat   Doubt = "may_repeat"   // its payer's payment of the same amount is counted, and may be the same
	NoDate      Doubt = "no_date"      // it was first seen in a later update
	Uncaptured  Doubt = "uncaptured"   // it is authorised, and its sender need not report the capture
	Pending     Doubt = "pending"
)

// Movement is one payment, refund or dispute, however many events report it.
type Movement struct {
	Report, Account int64 // Report is the first that told of it
	SourceID        string
	Kind            string // wording.Paid, Refunded or Disputed
	State           string // a step of that kind
	Units           int64  // see [wording.Money.Units]; 0 if the amount is not known
	Currency        string
	At              time.Time // when it happened
	ChangedAt       time.Time // when it came to its state
	Doubt           Doubt
	Test            bool
}

// Stands is false for money that did not move after all, as when a refund fails or a dispute is won.
func (m Movement) Stands() bool {
	switch m.State {
	case wording.PaymentFailed, wording.RefundFailed, wording.DisputeWon, wording.DisputeClosed:
		return false
	}
	return true
}

// Counted reports whether the movement is in totals.
func (m Movement) Counted() bool { return m.tally() == counted }

// Money is the zero Money if the amount is not known.
func (m Movement) Money() wording.Money {
	if m.Units == 0 {
		return wording.Money{}
	}
	return wording.MoneyOf(m.Units, m.Currency)
}

const counted = "counted"

func (m Movement) tally() string {
	switch {
	case m.Test || !m.Stands():
		return ""
	case m.Doubt != "":
		return string(m.Doubt)
	}
	return counted
}

const movementColumns = `m.report, m.account, m.source, m.kind, m.state, m.amount, m.currency, m.at, m.changed_at,
	m.doubt, m.test`

func (m *Movement) columns() []any {
	return []any{&m.Report, &m.Account, &m.SourceID, &m.Kind, &m.State, &m.Units, &m.Currency,
		when{&m.At}, when{&m.ChangedAt}, &m.Doubt, &m.Test}
}

func insertMovements(tx *sql.Tx, movements []Movement) error {
	for _, m := range movements {
		if _, err := tx.Exec(`INSERT INTO movements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			m.Report, m.Account, m.SourceID, m.Kind, m.State, m.Units, m.Currency,
			millis(m.At), millis(m.ChangedAt), string(m.Doubt), m.Test, m.tally()); err != nil {
			return err
		}
	}
	return nil
}

// AccountsOf returns the accounts in which events have reports, by seq.
func (s *Store) AccountsOf(ctx context.Context, seqs []int64) (map[int64][]int64, error) {
	rows, err := all(ctx, s.reader, func(row *[2]int64) []any { return []any{&row[0], &row[1]} }, `
		SELECT seq, account FROM money_reports INDEXED BY money_reports_seq
		WHERE seq IN `+listed+` AND account != 0 AND `+visible(ctx, "source"), seqList(seqs))
	accounts := map[int64][]int64{}
	for _, row := range rows {
		accounts[row[0]] = append(accounts[row[0]], row[1])
	}
	return accounts, err
}

// MovementsIn returns the movements of accounts, tests included.
func (s *Store) MovementsIn(ctx context.Context, accounts []int64) ([]Movement, error) {
	return all(ctx, s.reader, (*Movement).columns, `SELECT `+movementColumns+` FROM movements m
		INDEXED BY movements_account WHERE account IN `+listed+` AND `+visible(ctx, "source"), seqList(accounts))
}

// ReportedMovement is a movement with the event that first told of it.
type ReportedMovement struct {
	Movement
	Seq           int64
	RecordID      string // the event's
	Object, Order string // as in [MoneyReport]
}

const reportedColumns = movementColumns + `, r.seq, e.id, r.object, r.order_name`

func (m *ReportedMovement) columns() []any {
	return append(m.Movement.columns(), &m.Seq, &m.RecordID, &m.Object, &m.Order)
}

// MovementsFirstIn returns the movements of which these events were the first to tell.
func (s *Store) MovementsFirstIn(ctx context.Context, seqs []int64) ([]ReportedMovement, error) {
	return all(ctx, s.reader, (*ReportedMovement).columns, `SELECT `+reportedColumns+`
		FROM money_reports r INDEXED BY money_reports_seq CROSS JOIN movements m ON m.report = r.id
		CROSS JOIN events e INDEXED BY events_seq ON e.seq = r.seq
		WHERE r.seq IN `+listed+` AND `+visible(ctx, "m.source"), seqList(seqs))
}

// MoneyFilter chooses movements. Zero fields choose everything.
type MoneyFilter struct {
	SourceID string
	From, To time.Time // by when they happened; To is excluded
}

func (f MoneyFilter) bounds() (from, to int64) {
	if f.To.IsZero() {
		return max(0, millis(f.From)), math.MaxInt64
	}
	return max(0, millis(f.From)), millis(f.To)
}

// Movements returns those that follow one, or with the zero Movement the first, by when they happened.
// It leaves out tests.
func (s *Store) Movements(ctx context.Context, f MoneyFilter, after Movement, limit int) ([]ReportedMovement, error) {
	from, to := f.bounds()
	return all(ctx, s.reader, (*ReportedMovement).columns, `SELECT `+reportedColumns+`
		FROM movements m INDEXED BY movements_at CROSS JOIN money_reports r ON r.id = m.report
		CROSS JOIN events e INDEXED BY events_seq ON e.seq = r.seq
		WHERE m.at >= max(?1, ?3) AND m.at < ?2 AND (m.at > ?3 OR m.report > ?4) AND NOT m.test
			AND ?5 IN ('', m.source) AND `+visible(ctx, "m.source")+` ORDER BY m.at, m.report LIMIT ?6`,
		from, to, millis(after.At), after.Report, f.SourceID, limit)
}

// MoneyTotal is the sum of one source's movements of one kind and currency. With a Doubt, they are left out.
type MoneyTotal struct {
	SourceID, Kind, Currency string
	Doubt                    Doubt
	Major, Minor             int64 // whole units of the currency, and ten-thousandths of any number
	Count                    int64
}

// Money is the sum.
func (t MoneyTotal) Money() wording.Money { return wording.SumOf(t.Major, t.Minor, t.Currency) }

// Plus returns t with the sum and the count of another added.
func (t MoneyTotal) Plus(other MoneyTotal) MoneyTotal {
	t.Major += other.Major
	t.Minor += other.Minor
	t.Count += other.Count
	return t
}

// MoneyTotals adds up movements. It reads stored sums for the whole days and hours of the period, so its cost
// does not grow with the number of movements.
func (s *Store) MoneyTotals(ctx context.Context, f MoneyFilter) ([]MoneyTotal, error) {
	var parts []string
	var args []any
	// cover adds the whole spans between two times, and leaves what is over at each end to the next shorter span.
	var cover func(from, to int64, spans ...int64)
	cover = func(from, to int64, spans ...int64) {
		if from >= to {
			return
		}
		if len(spans) == 0 {
			parts = append(parts, `SELECT source, kind, currency, tally, amount / 10000 AS major,
				amount % 10000 AS minor, 1 AS count FROM movements INDEXED BY movements_at WHERE at >= ? AND at < ?`)
			args = append(args, from, to)
			return
		}
		span := spans[0]
		first, end := (from+span-1)/span*span, to/span*span
		if first >= end {
			cover(from, to, spans[1:]...)
			return
		}
		parts = append(parts, `SELECT source, kind, currency, tally, major, minor, count FROM money_totals
			WHERE span = ? AND start >= ? AND start < ?`)
		args = append(args, span, first, end)
		cover(from, first, spans[1:]...)
		cover(end, to, spans[1:]...)
	}
	from, to := f.bounds()
	cover(from, to, (24 * time.Hour).Milliseconds(), time.Hour.Milliseconds())
	if len(parts) == 0 {
		return nil, nil
	}
	return all(ctx, s.reader, func(t *MoneyTotal) []any {
		return []any{&t.SourceID, &t.Kind, &t.Currency, &t.Doubt, &t.Major, &t.Minor, &t.Count}
	}, `SELECT source, kind, currency, iif(tally = '`+counted+`', '', tally), sum(major), sum(minor), sum(count)
		FROM (`+strings.Join(parts, ` UNION ALL `)+`)
		WHERE tally != '' AND ? IN ('', source) AND `+visible(ctx, "source")+`
		GROUP BY source, kind, currency, tally HAVING sum(count) > 0`, append(args, f.SourceID)...)
}
