package store

import (
	"context"
	"database/sql"
	"time"
)

// Alert is a trouble that has started and not ended.
type Alert struct {
	Key    string // its kind and subject
	Title  string // one sentence
	Detail string // the latest figures, and what to do
	Since  time.Time
	Causes string // those that it has had, one on each line

	Relapsed  bool // it started soon after it last ended
	Announced bool // its start was queued for the alert URL
	// Recovering means that all is well again, but not yet for long enough. It is not stored.
	Recovering bool
}

// Alerts is all that is remembered about alerts.
type Alerts struct {
	Open   []Alert  // oldest first
	Unsent []string // messages, oldest first
}

// Alerts returns what SaveAlerts last saved.
func (s *Store) Alerts(ctx context.Context) (alerts Alerts, err error) {
	alerts.Open, err = all(ctx, s.reader, func(a *Alert) []any {
		return []any{&a.Key, &a.Title, &a.Detail, when{&a.Since}, &a.Causes, &a.Relapsed, &a.Announced}
	}, `SELECT key, title, detail, since, causes, relapsed, announced FROM alerts ORDER BY since, key`)
	if err != nil {
		return alerts, err
	}
	alerts.Unsent, err = all(ctx, s.reader, value[string], `SELECT text FROM alert_messages ORDER BY id`)
	return alerts, err
}

// SaveAlerts replaces everything, so one save makes up for any that a full disk refused.
func (s *Store) SaveAlerts(alerts Alerts) error {
	return s.write(func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM alerts; DELETE FROM alert_messages`); err != nil {
			return err
		}
		for _, a := range alerts.Open {
			if _, err := tx.Exec(`INSERT INTO alerts (key, title, detail, since, causes, relapsed, announced) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				a.Key, a.Title, a.Detail, millis(a.Since), a.Causes, a.Relapsed, a.Announced); err != nil {
				return err
			}
		}
		for _, text := range alerts.Unsent {
			if _, err := tx.Exec(`INSERT INTO alert_messages (text) VALUES (?)`, text); err != nil {
				return err
			}
		}
		return nil
	})
}
