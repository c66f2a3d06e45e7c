package digest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/platform/chat"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// These keep a digest near 2,000 characters, at which Discord cuts a message.
const (
	shownSources = 8
	shownEntries = 4
	shownOthers  = 5
	// countedEntries is where the count of what needs attention stops.
	countedEntries = 1_000_000
)

// period is one day, or as much of it as has passed.
type period struct{ from, to time.Time }

// sourceDay is one source's traffic on the day, and on each of the days before it.
type sourceDay struct {
	*source.Source
	store.Hour
	before [comparedDays]int64 // events, latest day first
}

func (d sourceDay) title() string { return payload.Line(d.Title(), 30) }

// Message writes the digest of the day that starts at day.
func (s *Service) Message(ctx context.Context, day time.Time) (chat.Message, error) {
	p := period{day, store.DayStart(day, 1)}
	title := "Onceover digest for " + day.Format("Monday 2 January")
	if s.Store.Clock.Now().Before(p.to) {
		title += ", so far"
	}
	behind, behindErr := s.isBehind(ctx, p)
	days, err := s.traffic(ctx, p)
	if err := errors.Join(behindErr, err); err != nil {
		return chat.Message{}, err
	}
	money, moneyErr := s.money(ctx, p, days)
	attention, attentionErr := s.attention(ctx)
	unusual, unusualErr := s.unusual(ctx, p, days)
	if behind {
		unusual = slices.Insert(unusual, 0, "Some events are still being read, so money and what needs attention may be missing")
	}
	parts := []string{title, counts(days), list("Money, as each sender reports it", money, shownSources), attention,
		cmp.Or(list("Unusual", unusual, shownOthers), "Nothing unusual.")}
	date := day.Format(time.DateOnly)
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	link := s.Address + "/?from=" + date + "&to=" + date
	message := chat.Message{Subject: title, Text: strings.Join(parts, "\n\n"), Link: link}
	return message, errors.Join(moneyErr, attentionErr, unusualErr)
}

// traffic returns every source's, the busiest first.
func (s *Service) traffic(ctx context.Context, p period) (days []sourceDay, err error) {
	for _, source := range s.Sources.All() {
		hours, err := s.Store.Traffic(ctx, source.ID, store.DayStart(p.from, -comparedDays), p.to.Add(-time.Millisecond))
		if err != nil {
			return nil, err
		}
		d := sourceDay{Source: source}
		for _, hour := range hours {
			if hour.Start.Before(p.from) {
				ago := 0
				for hour.Start.Before(store.DayStart(p.from, -1-ago)) {
					ago++
				}
				d.before[ago] += hour.Events
			} else if hour.Start.Before(p.to) {
				d.Events += hour.Events
				d.Duplicates += hour.Duplicates
				d.Refusals += hour.Refusals
			}
		}
		days = append(days, d)
	}
	slices.SortStableFunc(days, func(a, b sourceDay) int { return cmp.Compare(b.Events, a.Events) })
	return days, nil
}

func counts(days []sourceDay) string {
	var lines []string
	var events, duplicates int64
	for _, d := range days {
		events += d.Events
		duplicates += d.Duplicates
		if d.Events > 0 {
			lines = append(lines, d.title()+": "+humanize.Comma(d.Events))
		}
	}
	heading := wording.Count(events, "event")
	if duplicates > 0 {
		heading += ", and " + wording.Count(duplicates, "duplicate") + " stopped"
	}
	return cmp.Or(list(heading, lines, shownSources), heading+".")
}

func (s *Service) attention(ctx context.Context) (string, error) {
	count, err := s.Store.CountUnhandled(ctx, true, countedEntries)
	if err != nil || count == 0 {
		return "Nothing needs attention.", err
	}
	events, err := s.Store.Events(ctx, store.Filter{Attention: store.Unhandled, WithForwards: true}, shownEntries)
	if err != nil {
		return "", err
	}
	lines := []string{"Needs attention now: " + humanize.Comma(count)}
	for _, event := range events {
		entries, err := s.Store.Entries(ctx, []int64{event.Seq}, true)
		if err != nil {
			return "", err
		}
		text := "• "
		if event.Test {
			text += "[test] "
		}
		text += payload.Line(event.WithoutModel().Summary, 90)
		hasReason := func(e store.AttentionEntry) bool { return e.Open() && e.Kind != store.EntryProblem }
		if i := slices.IndexFunc(entries[event.Seq], hasReason); i >= 0 {
			text += " — " + payload.Line(entries[event.Seq][i].Reason(), 60)
		}
		lines = append(lines, text)
	}
	if more := count - int64(len(events)); more > 0 {
		lines = append(lines, "and "+humanize.Comma(more)+" more")
	}
	return strings.Join(lines, "\n"), nil
}

// list is empty when it has no lines.
func list(heading string, lines []string, most int) string {
	if len(lines) == 0 {
		return ""
	}
	text := heading + "\n• " + strings.Join(lines[:min(len(lines), most)], "\n• ")
	if len(lines) > most {
		text += fmt.Sprintf("\nand %d more", len(lines)-most)
	}
	return text
}
