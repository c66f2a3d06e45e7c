package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/sqlite"
)

// A restore takes the data back, but undoes no removal. Whatever is removed leaves a tombstone in the table
// removals. A restore joins the tombstones of both databases, applies them to the backup, and adds the present
// people, invitations and tokens to it. The result knows all that either knew, so a chain of restores forgets
// nothing, and a new inbox, which has removed nothing, takes nothing away.

// Merged is what [Store.MergeInto] found and did.
type Merged struct {
	// OtherInbox says that the two databases have no history in common.
	OtherInbox bool
	// Of what the backup held, so many accounts were removed, and so many events erased or deleted.
	RemovedAccounts, RemovedEvents int64
	// BackupAdmins counts those of the backup alone, and Admins those of the result.
	BackupAdmins, Admins int64
	// Incomplete says that damage kept some of the present database from being read.
	Incomplete bool
}

// merger is one run of MergeInto.
type merger struct {
	Merged
	present, backup *Store
}

// MergeInto readies a migrated backup to take this database's place. Doing so again does no harm.
func (s *Store) MergeInto(ctx context.Context, backup *Store, filter EnvelopeFilter) (Merged, error) {
	m := &merger{present: s, backup: backup}
	steps := append([]func(context.Context) error{m.compareInboxes}, m.unrecordedRemovals()...)
	steps = append(steps, m.joinTombstones) // only now, since those go by what each database knew alone
	steps = append(steps, m.accessSteps()...)
	steps = append(steps, m.dropHeld, m.keepPrunedIDs)
	steps = append(steps, func(ctx context.Context) error { return m.removeEvents(ctx, filter) })

	var err error
	if m.BackupAdmins, err = backup.admins(ctx); err != nil {
		return m.Merged, err
	}
	for _, step := range steps {
		err := step(ctx)
		// A restore is the cure for a database that is damaged or gone, and so cannot depend on reading it.
		if sqlite.IsDamage(err) || err != nil && s.CheckFiles() != nil {
			m.Incomplete = true
		} else if err != nil {
			return m.Merged, err
		}
	}
	m.Admins, err = backup.admins(ctx)
	return m.Merged, err
}

func (s *Store) admins(ctx context.Context) (int64, error) {
	return one(ctx, s.reader, value[int64],
		`SELECT count(*) FROM _superusers WHERE email != ?`, core.DefaultInstallerEmail)
}

// inboxSQL names an inbox by its first start, which all of its backups share.
const inboxSQL = `SELECT coalesce((SELECT CAST(started_at AS TEXT) FROM uptime ORDER BY id LIMIT 1), '')`

func (m *merger) compareInboxes(ctx context.Context) error {
	present, presentErr := one(ctx, m.present.reader, value[string], inboxSQL)
	backup, backupErr := one(ctx, m.backup.reader, value[string], inboxSQL)
	err := errors.Join(presentErr, backupErr)
	m.OtherInbox = err == nil && present != backup
	return err
}

func (m *merger) joinTombstones(ctx context.Context) error {
	return m.pipe(ctx, `SELECT kind, key, source, event_id, up_to FROM removals`, `
		INSERT INTO removals (kind, key, source, event_id, up_to) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET source = max(source, excluded.source), event_id = max(event_id, excluded.event_id),
			up_to = max(up_to, excluded.up_to)`)
}

// pipe runs a statement on the backup for each row of a query of the present database. It keeps
// what it could read before an error.
func (m *merger) pipe(ctx context.Context, query, statement string) error {
	rows, err := m.present.reader.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return err
	}
	row := make([]any, len(names))
	targets := make([]any, len(names))
	for i := range row {
		targets[i] = &row[i]
	}
	err = m.backup.write(func(tx *sql.Tx) error {
		prepared, err := tx.Prepare(statement)
		for err == nil && rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			_, err = prepared.Exec(row...)
		}
		return err
	})
	return errors.Join(err, rows.Err())
}

// LastSeen is when the database was last known to be served. For a backup, that is when it was made, to
// within a heartbeat. It is zero for one that was never served.
func (s *Store) LastSeen(ctx context.Context) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} },
		`SELECT (SELECT seen_at FROM uptime ORDER BY id DESC LIMIT 1)`)
}

// LostEvents is how many events of a source a backup lacks.
type LostEvents struct {
	Source string // its name
	Events int64
}

// LostTo counts the events that restoring a backup would lose, by their sources' names.
func (s *Store) LostTo(ctx context.Context, backup *Store) (lost []LostEvents, err error) {
	rows, err := s.reader.QueryContext(ctx, `
		SELECT e.id, e.event_id, e.source, coalesce(nullif(s.name, ''), s.slug, e.source)
		FROM events e INDEXED BY events_seq LEFT JOIN sources s ON s.id = e.source ORDER BY e.seq DESC`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	places := map[string]int{} // in lost, by source
	for rows.Next() {
		var id, eventID, source, name string
		if err := rows.Scan(&id, &eventID, &source, &name); err != nil {
			return nil, err
		}
		kept, err := one(ctx, backup.reader, value[string],
			`SELECT id FROM events WHERE event_id = ? AND source = ?`, eventID, source)
		switch {
		case errors.Is(err, ErrNotFound):
			if _, known := places[source]; !known {
				places[source] = len(lost)
				lost = append(lost, LostEvents{Source: name})
			}
			lost[places[source]].Events++
		case err != nil:
			return nil, err
		case kept == id:
			return lost, nil // the two logs are one up to here
		}
	}
	return lost, rows.Err()
}
