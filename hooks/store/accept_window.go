package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"onceover/hooks/event/inbound"
)

// A repeat that counts as a new event is stored under the sender's id and its
// time of arrival, as in tr_1@2026-03-02T10:00:00.000Z. Further ones of that
// millisecond add #000002 and so on. Such ids sort by time, so the unique index
// finds the repeat in a window with one seek. A plain counter would start again
// after a restore, and receivers would drop the new events as ones they know.
// Receivers remember these ids, so the recipe must never change.

const (
	repeatTime = "2006-01-02T15:04:05.000Z"
	// longestRepeated leaves room for the suffix within an id's 512 bytes.
	longestRepeated = 512 - len("@"+repeatTime+"#000002")
)

var repeatSuffix = regexp.MustCompile(`@\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z(#\d{6})?$`)

// SenderID returns an event's id without what a repeat that counted as new adds to it.
func SenderID(eventID string) string { return repeatSuffix.ReplaceAllString(eventID, "") }

func repeatID(id string, at time.Time) string {
	if len(id) > longestRepeated {
		id = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(id)))
	}
	return id + "@" + at.UTC().Format(repeatTime)
}

const storedAtSQL = `SELECT created_at FROM events WHERE event_id = ? AND source = ?`

// idOfRepeat decides about a known id at a source with a window. It returns the
// id of the event that this one duplicates, or else an unused one. The window
// reaches both ways, since a held or relayed request is stored after later ones.
func (a *acceptance) idOfRepeat(arrival *inbound.Arrival, id string) (string, error) {
	at := arrival.ReceivedAt.Truncate(time.Millisecond)
	window := arrival.Window
	if window != inbound.NoDuplicates {
		near, err := a.lastBetween(arrival.SourceID,
			repeatID(id, at.Add(time.Millisecond-window)), repeatID(id, at.Add(window)))
		if err != nil || near != "" {
			return near, err
		}
		var first time.Time
		err = a.tx.QueryRow(storedAtSQL, id, arrival.SourceID).Scan(when{&first})
		if err != nil || at.Sub(first).Abs() < window {
			return id, err
		}
	}
	fresh := repeatID(id, at)
	taken, err := a.lastBetween(arrival.SourceID, fresh, fresh+"#:") // a colon sorts just after the digits
	if err != nil || taken == "" {
		return fresh, err
	}
	number, _ := strconv.Atoi(strings.TrimPrefix(taken, fresh+"#")) // the first has no number
	number = max(number, 1) + 1
	if number > 999_999 {
		return "", errors.New("a million repeats of one id arrived in one millisecond")
	}
	return fmt.Sprintf("%s#%06d", fresh, number), nil
}

// lastBetween returns the greatest of a source's ids from low up to high, or "".
func (a *acceptance) lastBetween(sourceID, low, high string) (id string, err error) {
	err = allowNoRow(a.tx.QueryRow(`SELECT event_id FROM events INDEXED BY events_event_id
		WHERE event_id >= ? AND event_id < ? AND +source = ? ORDER BY event_id DESC LIMIT 1`, low, high, sourceID).Scan(&id))
	return id, err
}

// ArrivalsAround returns when the stored events arrived that decide whether an event is a duplicate: the first with
// its id, and the repeats next to it in time.
func (s *Store) ArrivalsAround(
	ctx context.Context, arrival *inbound.Arrival, event inbound.Event,
) ([]time.Time, error) {
	const repeats = `SELECT created_at FROM events INDEXED BY events_event_id WHERE +source = ?1 AND event_id`
	return all(ctx, s.reader, func(at *time.Time) []any { return []any{when{at}} }, `
		SELECT created_at FROM events WHERE source = ?1 AND event_id IN (?2, ?3)
		UNION ALL SELECT * FROM (`+repeats+` BETWEEN ?4 AND ?5 ORDER BY event_id DESC LIMIT 1)
		UNION ALL SELECT * FROM (`+repeats+` BETWEEN ?5 AND ?6 ORDER BY event_id LIMIT 1)`,
		arrival.SourceID, event.ID, event.FormerID, repeatID(event.ID, time.Time{}),
		repeatID(event.ID, arrival.ReceivedAt), repeatID(event.ID, arrival.ReceivedAt.AddDate(1000, 0, 0)))
}
