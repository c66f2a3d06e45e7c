package store

import (
	"context"
	"fmt"
	"time"
)

// Every time zone is a whole number of quarter hours from UTC.
const quarter = 15 * time.Minute

func quarterOf(t time.Time) int64 { return t.Unix() / int64(quarter.Seconds()) }

// DayStart returns the first moment of the day that is so many days after t's, in t's zone.
func DayStart(t time.Time, days int) time.Time {
	start := time.Date(t.Year(), t.Month(), t.Day()+days, 0, 0, 0, 0, t.Location())
	if start.Hour() > 12 { // the clocks skipped midnight
		_, start = start.ZoneBounds()
	}
	return start
}

// Traffic is [Store.Hours] for counting by the days of from's zone. Where a day starts within
// an hour, as in India, that hour comes in two parts. Only the first part has its refusals.
func (s *Store) Traffic(ctx context.Context, sourceID string, from, to time.Time) (parts []Hour, err error) {
	hours, err := s.Hours(ctx, sourceID, from, to)
	if err != nil {
		return nil, err
	}
	for _, hour := range hours {
		split := []Hour{hour}
		if midnight := DayStart(hour.Start.In(from.Location()), 1); midnight.Sub(hour.Start) < time.Hour {
			late, err := s.restOfHour(ctx, sourceID, hour, midnight)
			if err != nil {
				return nil, err
			}
			hour.Events -= late.Events
			hour.Duplicates -= late.Duplicates
			split = []Hour{hour, late}
		}
		for _, part := range split {
			if !part.Start.Before(from) && part.Events+part.Duplicates+part.Refusals > 0 {
				parts = append(parts, part)
			}
		}
	}
	return parts, nil
}

// keptSplitHours holds a month of days for over a hundred charts.
const keptSplitHours = 4096

// splitHour is a whole hour's traffic with its later part, which holds for as long as the whole is the same.
type splitHour struct{ whole, rest Hour }

// restOfHour counts an hour's traffic from a quarter within it. The events are counted
// as the feed's filter finds them, which in a busy hour is too slow to do on every refresh.
func (s *Store) restOfHour(ctx context.Context, sourceID string, whole Hour, from time.Time) (Hour, error) {
	sources := `?1 IN ('', source) AND ` + visible(ctx, "source")
	key := fmt.Sprint(from.Unix(), " ", sourceID, " ", sources)
	if known, ok := s.splitHours.Get(key); ok && known.whole == whole {
		return known.rest, nil
	}
	rest, err := one(ctx, s.reader, func(h *Hour) []any { return []any{&h.Events, &h.Duplicates} }, `SELECT
		(SELECT count(*) FROM events INDEXED BY events_created_at
			WHERE created_at >= ?2 AND created_at < ?3 AND `+sources+`),
		(SELECT coalesce(sum(min(duplicates,
				CASE ?5 WHEN 15 THEN duplicates_15 WHEN 30 THEN duplicates_30 ELSE duplicates_45 END)), 0)
			FROM hourly_totals WHERE hour = ?4 AND `+sources+`)`,
		sourceID, date(from), date(whole.Start.Add(time.Hour)), hourOf(from), from.UTC().Minute())
	if err != nil {
		return rest, err
	}
	rest.Start = from
	rest.Events = min(rest.Events, whole.Events)
	rest.Duplicates = min(rest.Duplicates, whole.Duplicates)
	s.splitHours.Add(key, splitHour{whole, rest})
	return rest, nil
}

// HoursBySource returns each source's hours with traffic since a time, oldest first.
func (s *Store) HoursBySource(ctx context.Context, from time.Time) (map[string][]Hour, error) {
	type row struct {
		Hour
		sourceID string
	}
	columns := func(r *row) []any { return []any{&r.sourceID, when{&r.Start}, &r.Events, &r.Duplicates, &r.Refusals} }
	rows, err := all(ctx, s.reader, columns, `
		SELECT source, hour * 3600000, events, duplicates, refusals FROM hourly_totals
		WHERE hour >= ? AND `+visible(ctx, "source")+` ORDER BY hour`, hourOf(from))
	hours := map[string][]Hour{}
	for _, r := range rows {
		hours[r.sourceID] = append(hours[r.sourceID], r.Hour)
	}
	return hours, err
}
