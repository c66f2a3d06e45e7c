package views

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/event/wording"
)

// Count gives "1 event" or "1,200 events".
func Count(n int64, noun string) string { return wording.Count(n, noun) }

func plural(noun string) string { return wording.Plural(noun) }

// Comma gives "1,200".
func Comma(n int64) string { return humanize.Comma(n) }

// Times gives "once" or "3 times".
func Times(n int64) string {
	if n == 1 {
		return "once"
	}
	return Count(n, "time")
}

// Span words a duration in the one unit that suits it.
func Span(d time.Duration) string {
	in := func(unit time.Duration, name string) string { return Count(int64(d.Round(unit)/unit), name) }
	d = d.Abs()
	switch {
	case d < time.Second:
		return "less than a second"
	case d < 2*time.Minute:
		return in(time.Second, "second")
	case d < 2*time.Hour:
		return in(time.Minute, "minute")
	case d < 48*time.Hour:
		return in(time.Hour, "hour")
	}
	return in(24*time.Hour, "day")
}

// Gap is Span, but exact where copies came at once.
func Gap(d time.Duration) string {
	d = d.Abs()
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return Span(d)
}

// Took words how long a machine needed.
func Took(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// Sentence gives an error's text a capital and a full stop.
func Sentence(text string) string {
	if text == "" {
		return ""
	}
	if word, _, _ := strings.Cut(text, " "); !strings.ContainsAny(word, "_./:") {
		text = wording.Capitalise(text)
	}
	if strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// ExactTime gives a time to the second, in the reader's zone.
func ExactTime(ctx context.Context, t time.Time) string {
	return t.In(ReaderOf(ctx).Zone).Format("2 Jan 2006, 15:04:05 MST")
}

// shortTime leaves out what the reader can assume.
func shortTime(ctx context.Context, t time.Time) string {
	r := ReaderOf(ctx)
	t = t.In(r.Zone)
	now := r.Now.In(r.Zone)
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006, 15:04")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan, 15:04")
	}
	return t.Format("Today, 15:04")
}

// RelativeTime gives "5 minutes ago" or "in 2 hours".
func RelativeTime(ctx context.Context, t time.Time) string {
	switch d := ReaderOf(ctx).Now.Sub(t); {
	case d < -time.Second:
		return "in " + Span(d)
	case d < 5*time.Second:
		return "just now"
	case d >= time.Minute && d < 2*time.Minute:
		return "a minute ago"
	default:
		return Span(d) + " ago"
	}
}

// NextTime words something that is still to come, even if it is overdue.
func NextTime(ctx context.Context, t time.Time) string {
	if t.Sub(ReaderOf(ctx).Now) <= time.Second {
		return "due now"
	}
	return RelativeTime(ctx, t)
}

// Allowance words a time that someone chose, in the largest unit that leaves it exact.
func Allowance(d time.Duration) string {
	switch {
	case d%(24*time.Hour) == 0:
		return Count(int64(d/(24*time.Hour)), "day")
	case d%time.Hour == 0:
		return Count(int64(d/time.Hour), "hour")
	}
	return Count(int64(d/time.Minute), "minute")
}
