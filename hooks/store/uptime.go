package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"onceover/hooks/platform/sqlite"
)

// Ending is what ended a period of up-time, and so caused an outage.
type Ending string

// The endings. A kill or a power cut leaves no time to record one.
const (
	EndedByKill    Ending = ""
	EndedByStop    Ending = "stop"
	EndedByStorage Ending = "storage"
	EndedByRestore Ending = "restore"
	// EndedByWAL is a kill after which the write-ahead log was damaged.
	EndedByWAL Ending = "wal"
	// EndedByClock is a step of the clock. One forward is also how a host that slept looks.
	EndedByClock Ending = "clock"
)

// ClockStep is the least change of the clock that ends a period.
const ClockStep = time.Minute

// Outage is a period in which no event could be stored.
type Outage struct {
	From, To time.Time
	Cause    Ending
	Fault    sqlite.FaultKind // with EndedByStorage
	// Unmeasured means that the clock was set back meanwhile, so only To is known.
	Unmeasured bool
}

// Lost reports whether events were acknowledged in the period, and then taken away.
func (o Outage) Lost() bool { return o.Cause == EndedByRestore || o.Cause == EndedByWAL }

// StartUptime opens a period of up-time and returns its id.
func (s *Store) StartUptime(now time.Time) (id int64, err error) {
	err = s.write(func(tx *sql.Tx) error {
		row := tx.QueryRow(`INSERT INTO uptime (started_at, seen_at) VALUES (?1, ?1) RETURNING id`, millis(now))
		if err := row.Scan(&id); err != nil {
			return err
		}
		return errors.Join(beginEpoch(tx, now.UnixMicro(), id-1), undoClockStep(tx, id-1))
	})
	return id, err
}

// gap is the time from the end of a period to the start of the next.
type gap struct {
	period int64
	length time.Duration // negative when the clock went back
	cause  Ending
}

// undoClockStep sees whether the gap after a period takes back an earlier step
// of the clock. That step was then no outage, and the times since it are corrected.
func undoClockStep(tx *sql.Tx, period int64) error {
	find := func(where string, args ...any) (gap, error) {
		columns := func(g *gap) []any { return []any{&g.period, span{&g.length}, &g.cause} }
		return one(context.Background(), tx, columns, `
			SELECT before.id, after.started_at - before.seen_at, before.ended_by
			FROM uptime before JOIN uptime after ON after.id = before.id + 1
			WHERE `+where+` ORDER BY before.id DESC LIMIT 1`, args...)
	}
	last, lastErr := find(`before.id = ?`, period)
	step, stepErr := find(`before.id < ? AND before.ended_by = 'clock' AND after.started_at != before.seen_at`, period)
	err := errors.Join(lastErr, stepErr)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	left := last.length + step.length
	whileUp := last.cause == EndedByClock && left.Abs() < ClockStep
	whileDown := last.cause != EndedByClock && last.length < 0 && left >= 0
	if !whileUp && !whileDown {
		return nil
	}
	_, err = tx.Exec(`UPDATE uptime SET started_at = started_at - ?1, seen_at = seen_at - ?1 WHERE id > ?2 AND id <= ?3`,
		step.length.Milliseconds(), step.period, period)
	if err == nil && whileUp {
		_, err = tx.Exec(`UPDATE uptime SET seen_at = (SELECT started_at FROM uptime WHERE id = ?1 + 1) WHERE id = ?1`, period)
	}
	return err
}

// Heartbeat records that the period has lasted until now.
func (s *Store) Heartbeat(id int64, now time.Time) error {
	_, err := s.exec(`UPDATE uptime SET seen_at = ? WHERE id = ?`, millis(now), id)
	return err
}

// ExtendUptime records that the period lasted until seen, and what ended it.
func (s *Store) ExtendUptime(id int64, seen time.Time, ending Ending) error {
	_, err := s.exec(`UPDATE uptime SET seen_at = ?, ended_by = ? WHERE id = ?`, millis(seen), string(ending), id)
	return err
}

// EndUptimeAt records that the period lasted until a fault.
func (s *Store) EndUptimeAt(id int64, fault *sqlite.Fault) error {
	_, err := s.exec(`UPDATE uptime SET seen_at = ?, ended_by = 'storage', fault = ? WHERE id = ?`,
		millis(fault.Since), string(fault.Kind), id)
	return err
}

// MarkRestored makes a restore the ending of the latest period. A backup is made
// under this mark, so that the gap before its restore has the right cause.
func (s *Store) MarkRestored() error {
	_, err := s.exec(`UPDATE uptime SET ended_by = 'restore' WHERE id = (SELECT max(id) FROM uptime)`)
	return err
}

// UnmarkRestored takes the mark back, once the backup is made.
func (s *Store) UnmarkRestored() error {
	_, err := s.exec(`UPDATE uptime SET ended_by = '' WHERE id = (SELECT max(id) FROM uptime) AND ended_by = 'restore'`)
	return err
}

// MarkWALDamaged makes a damaged log the ending of the latest period of up-time,
// and empties the log so that its dropped frames are not found again.
func (s *Store) MarkWALDamaged() error {
	if _, err := s.exec(`UPDATE uptime SET ended_by = 'wal' WHERE id = (SELECT max(id) FROM uptime)`); err != nil {
		return err
	}
	return s.TruncateWAL()
}

// Outages returns the outages that touch a period, newest first. Those that
// are Lost come before all others, so that no limit hides events that are gone.
func (s *Store) Outages(ctx context.Context, from, to time.Time, limit int) ([]Outage, error) {
	columns := func(o *Outage) []any { return []any{when{&o.From}, when{&o.To}, &o.Cause, &o.Fault, &o.Unmeasured} }
	return all(ctx, s.reader, columns, `
		SELECT min(before.seen_at, after.started_at) AS began, after.started_at, before.ended_by, before.fault,
			after.started_at < before.seen_at
		FROM uptime before JOIN uptime after ON after.id = before.id + 1
		WHERE after.started_at >= ? AND began <= ?
			AND (before.ended_by != 'clock' OR after.started_at > before.seen_at)
		ORDER BY before.ended_by IN ('restore', 'wal') DESC, before.id DESC LIMIT ?`,
		millis(from), millis(to), limit)
}

// FirstStart returns when this data folder was first served.
func (s *Store) FirstStart(ctx context.Context) (time.Time, error) {
	return one(ctx, s.reader, func(t *time.Time) []any { return []any{when{t}} },
		`SELECT started_at FROM uptime ORDER BY id LIMIT 1`)
}
