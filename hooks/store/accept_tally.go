package store

import (
	"cmp"
	"database/sql"
	"errors"
	"time"

	"onceover/hooks/event/inbound"
)

// tally is what one transaction adds to the totals of one source in one hour.
type tally struct {
	sourceID string
	hour     int64
	state    SummaryState // what this source's new events start as

	events, duplicates, replays, differing       int64
	worded                                       int64 // of the events; these start as done
	lastDelivery, secretUsed, previousSecretUsed int64
	added                                        Range // of the new events
	// Since the hour's 15th, 30th and 45th minute, for zones whose day starts within an hour.
	lateDuplicates [3]int64
}

func (t *tally) addEvent(seq int64, worded bool) {
	t.events++
	if worded {
		t.worded++
	}
	t.added = Range{First: cmp.Or(t.added.First, seq), Last: seq}
}

func (t *tally) addDuplicate(at time.Time) {
	t.duplicates++
	for i := range at.UTC().Minute() / 15 {
		t.lateDuplicates[i]++
	}
}

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

// tally returns the tally that an arrival counts toward.
func (a *acceptance) tally(arrival *inbound.Arrival) (*tally, error) {
	t, err := a.findTally(arrival.SourceID, hourOf(arrival.ReceivedAt))
	if err != nil || arrival.Fetched != "" { // fetching shows nothing about the sender's deliveries, or its secret
		return t, err
	}
	// An admin's replay does not count as a delivery from the sender.
	if arrival.ReplayedBy == "" {
		t.lastDelivery = max(t.lastDelivery, millis(arrival.ReceivedAt))
	}
	if arrival.PreviousSecret {
		t.previousSecretUsed = max(t.previousSecretUsed, millis(arrival.ReceivedAt))
	} else if arrival.ReplayedBy == "" {
		t.secretUsed = max(t.secretUsed, millis(arrival.ReceivedAt))
	}
	return t, nil
}

func (a *acceptance) findTally(sourceID string, hour int64) (*tally, error) {
	for _, t := range a.tallies {
		if t.sourceID == sourceID && t.hour == hour {
			return t, nil
		}
	}
	var skipModel bool
	err := a.tx.QueryRow(`SELECT skip_model FROM sources WHERE id = ?`, sourceID).Scan(&skipModel)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrSourceGone
	}
	if err != nil {
		return nil, err
	}
	t := &tally{sourceID: sourceID, hour: hour, state: SummarySkipped}
	if a.withModel && !skipModel {
		t.state = SummaryPending
	}
	a.tallies = append(a.tallies, t)
	return t, nil
}

var addSourceTotalsSQL = `
	INSERT INTO source_totals (source, events, duplicates, replays, differing, pending, done, skipped,
		last_delivery_at, secret_used_at, previous_secret_used_at)
	VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		events = events + excluded.events, duplicates = duplicates + excluded.duplicates,
		replays = replays + excluded.replays, differing = differing + excluded.differing,
		pending = pending + excluded.pending, done = done + excluded.done, skipped = skipped + excluded.skipped,
		` + latestSQL(`last_delivery_at`, `excluded.last_delivery_at`, `?12`) + `,
		` + latestSQL(`last_refusal_at`, `0`, `?12`) + `,
		` + latestSQL(`secret_used_at`, `excluded.secret_used_at`, `?12`) + `,
		` + latestSQL(`previous_secret_used_at`, `excluded.previous_secret_used_at`, `?12`)

const addHourlyTotalsSQL = `
	INSERT INTO hourly_totals (hour, source, events, duplicates,
		duplicates_15, duplicates_30, duplicates_45, first_seq, last_seq)
	VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), nullif(?, 0))
	ON CONFLICT DO UPDATE SET events = events + excluded.events, duplicates = duplicates + excluded.duplicates,
		duplicates_15 = duplicates_15 + excluded.duplicates_15, duplicates_30 = duplicates_30 + excluded.duplicates_30,
		duplicates_45 = duplicates_45 + excluded.duplicates_45,
		first_seq = coalesce(first_seq, excluded.first_seq), last_seq = coalesce(excluded.last_seq, last_seq)`

func (a *acceptance) saveTallies() error {
	for _, t := range a.tallies {
		var pending int64
		if t.state == SummaryPending {
			pending = t.events - t.worded
		}
		if _, err := a.tx.Exec(addSourceTotalsSQL, t.sourceID, t.events, t.duplicates, t.replays, t.differing,
			pending, t.worded, t.events-t.worded-pending, t.lastDelivery, t.secretUsed, t.previousSecretUsed,
			millis(a.now)); err != nil {
			return err
		}
		if _, err := a.tx.Exec(addHourlyTotalsSQL, t.hour, t.sourceID, t.events, t.duplicates,
			t.lateDuplicates[0], t.lateDuplicates[1], t.lateDuplicates[2], t.added.First, t.added.Last); err != nil {
			return err
		}
	}
	return nil
}
