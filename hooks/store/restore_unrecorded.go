package store

import (
	"context"
	"errors"
	"slices"
	"time"
)

// An erased event is its own record, and releases 1 and 2 wrote no tombstones at all. The steps in this file
// write the tombstones for such removals, from what the databases show of them.

func (m *merger) unrecordedRemovals() []func(context.Context) error {
	steps := []func(context.Context) error{m.findErased, m.findAudited, m.findEmptied}
	for _, table := range mergedTables {
		if table.born != "" {
			steps = append(steps,
				func(ctx context.Context) error { return m.findAbsent(ctx, table, m.present, m.backup) },
				func(ctx context.Context) error { return m.findAbsent(ctx, table, m.backup, m.present) })
		}
	}
	return steps
}

func (m *merger) findErased(ctx context.Context) error {
	return m.pipe(ctx, `SELECT id, source, event_id FROM events WHERE removed = 'erased'`,
		`REPLACE INTO removals (kind, key, source, event_id) VALUES ('erased', ?, ?, ?)`)
}

// findAudited reads the audit trail, whose subjects begin with the event's record id. A deleted
// event that is here again was brought back on purpose, by a restore under release 2.
func (m *merger) findAudited(ctx context.Context) error {
	return m.pipe(ctx, `
		WITH named AS (SELECT action, substr(subject, 1, instr(subject, ' ') - 1) AS id FROM audit WHERE kind = 'erase')
		SELECT 'erased', id FROM named WHERE action = 'Erased the event'
		UNION SELECT 'events', id FROM named WHERE action = 'Deleted the event' AND id NOT IN (SELECT id FROM events)`,
		`INSERT OR IGNORE INTO removals (kind, key) VALUES (?, ?)`)
}

// findEmptied covers the events that were there when the dashboard emptied their collection.
func (m *merger) findEmptied(ctx context.Context) error {
	if m.OtherInbox {
		return nil
	}
	return m.pipe(ctx, `
		SELECT strftime('%Y-%m-%d %H:%M:%fZ', at / 1000.0, 'unixepoch') AS emptied FROM audit
		WHERE kind = 'erase' AND action = 'Emptied the collection'
			AND subject IN ('events', (SELECT id FROM _collections WHERE name = 'events'))
			AND at <= (SELECT up_to FROM removals WHERE kind = 'unrecorded' AND key = (`+inboxSQL+`))
			AND NOT EXISTS (SELECT 1 FROM events WHERE created_at < emptied)`,
		`INSERT OR IGNORE INTO removals (kind, key, source) SELECT 'events', id, source FROM events WHERE created_at < ?`)
}

// findAbsent takes a row for removed if one database holds it, and another of the same inbox lacks it
// although it was made in a time that this one has seen.
func (m *merger) findAbsent(ctx context.Context, t mergedTable, lacking, holding *Store) error {
	inbox, err := one(ctx, holding.reader, value[string], inboxSQL)
	if err != nil {
		return err
	}
	upTo, err := one(ctx, lacking.reader, value[int64],
		`SELECT coalesce(max(up_to), 0) FROM removals WHERE kind = 'unrecorded' AND key = ?`, inbox)
	if err != nil || upTo == 0 {
		return err
	}
	outages, outagesErr := lacking.Outages(ctx, time.Time{}, time.UnixMilli(upTo), 1000)
	keys, keysErr := all(ctx, lacking.reader, value[string], `SELECT `+t.key+` FROM `+t.name)
	type row struct {
		key  string
		born time.Time
	}
	rows, err := all(ctx, holding.reader, func(r *row) []any { return []any{&r.key, when{&r.born}} },
		`SELECT `+t.key+`, `+t.born+` FROM `+t.name+` WHERE `+t.born+` <= ?`, upTo)
	if err := errors.Join(outagesErr, keysErr, err); err != nil {
		return err
	}
	for _, r := range rows {
		unseen := slices.ContainsFunc(outages, func(o Outage) bool {
			return o.Lost() && r.born.After(o.From) && r.born.Before(o.To)
		})
		if unseen || slices.Contains(keys, r.key) {
			continue
		}
		if _, err := m.backup.exec(`INSERT OR IGNORE INTO removals (kind, key) VALUES (?, ?)`, t.name, r.key); err != nil {
			return err
		}
	}
	return nil
}
