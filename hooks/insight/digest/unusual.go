package digest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

const (
	comparedDays = 7
	// A count is unusual when it is off by this factor from every one of the
	// compared days, so a quiet weekend is not. Below fewEvents, chance explains it.
	unusualFactor = 3
	fewEvents     = 10
	// A restart takes less than shortOutage, and senders retry across it.
	shortOutage = time.Minute
	namedTypes  = 3
)

// unusual lists the gravest first.
func (s *Service) unusual(ctx context.Context, p period, days []sourceDay) ([]string, error) {
	outages, err := s.Store.Outages(ctx, p.from, p.to, 1000)
	if err != nil {
		return nil, err
	}
	lines := downtime(p, outages)
	for _, title := range s.Alerts() {
		lines = append(lines, "Open alert: "+payload.Line(title, 100))
	}
	whole := !s.Store.Clock.Now().Before(p.to)
	for _, d := range days {
		if line := d.volume(whole); line != "" {
			lines = append(lines, line)
		}
		if d.Refusals > 0 {
			lines = append(lines, d.title()+": "+wording.Count(d.Refusals, "request")+" refused")
		}
		if d.Duplicates >= fewEvents && d.Duplicates > d.Events {
			lines = append(lines, d.title()+": more duplicates ("+humanize.Comma(d.Duplicates)+") than events")
		}
	}
	for _, d := range days {
		if d.Events == 0 || slices.Max(d.before[:]) == 0 { // to a new source, every type is new
			continue
		}
		types, err := s.Store.NewTypes(ctx, d.ID, p.from, p.to, namedTypes+1)
		if err != nil {
			return nil, err
		}
		if len(types) > namedTypes {
			types[namedTypes] = "others"
		}
		if len(types) > 0 {
			lines = append(lines, d.title()+" sent for the first time: "+payload.Line(strings.Join(types, ", "), 80))
		}
	}
	return lines, nil
}

// volume says whether the day was far busier or, once it is over, far quieter than the week before.
func (d sourceDay) volume(whole bool) string {
	least, most := slices.Min(d.before[:]), slices.Max(d.before[:])
	var sum int64
	for _, events := range d.before {
		sum += events
	}
	busy := most > 0 && d.Events >= 2*fewEvents && d.Events >= unusualFactor*most
	quiet := whole && !d.Archived && least > 0 && sum >= comparedDays*fewEvents/2 && d.Events*unusualFactor <= least
	if !busy && !quiet {
		return ""
	}
	usual := humanize.Comma(least)
	if most > least {
		usual += " to " + humanize.Comma(most)
	}
	return fmt.Sprintf("%s sent %s, against %s a day in the week before",
		d.title(), wording.Count(d.Events, "event"), usual)
}

func downtime(p period, outages []store.Outage) (lines []string) {
	if slices.ContainsFunc(outages, store.Outage.Lost) {
		lines = append(lines, "Events that had been stored were lost, to a restore or to damage. The status page has the period")
	}
	var down time.Duration
	for _, o := range outages {
		from := max(o.From.UnixMilli(), p.from.UnixMilli())
		to := min(o.To.UnixMilli(), p.to.UnixMilli())
		if !o.Unmeasured && to > from {
			down += time.Duration(to-from) * time.Millisecond
		}
	}
	switch {
	case down >= 2*time.Hour:
		lines = append(lines, "The inbox was down for "+wording.Count(int64(down.Round(time.Hour).Hours()), "hour"))
	case down >= shortOutage:
		lines = append(lines, "The inbox was down for "+wording.Count(int64(down.Round(time.Minute).Minutes()), "minute"))
	}
	return lines
}
