package catchup

import (
	"context"
	"slices"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// An event can enter a list late. So a listing vouches only up to listLag before it began, and the next one
	// goes back over the last overlap of it.
	listLag, overlap = time.Minute, 15 * time.Minute
	// An event is not asked for while it may be on its way: from an edge once the sender has tried, and otherwise
	// from the sender. An admin who asks is kept waiting less.
	fromEdge, fromSender, fromSenderOnRequest = 3 * time.Second, 2 * time.Minute, 10 * time.Second
	// An outage explains an event of this much before or after it. Only events of the last day need explaining.
	nearOutage, recent = 10 * time.Second, 24 * time.Hour

	maxGaps = 20
)

// plan finds the endpoint, and returns the progress with a new listing that has read nothing yet. A count and a
// check both start here. With an error, the progress still has the endpoint if that was found.
func (s *Service) plan(
	ctx context.Context, c *client, source *source.Source, known store.CatchUp,
) (store.CatchUpProgress, error) {
	p := known.Progress
	all, err := listEndpoints(ctx, c)
	if err != nil {
		return p, err
	}
	endpoint, err := choose(c, all, s.homeOf(source), p.Endpoint.ID)
	if err != nil {
		return p, err
	}
	now := c.now()
	adopt(&p, endpoint, c.sender, source.CreatedAt, now)
	if err := s.confirmURL(ctx, c, source, &p); err != nil {
		return p, err
	}

	since := later(p.From, p.To.Add(-overlap))
	if known.Requested() {
		if known.RequestSince.IsZero() {
			since = p.From
		} else if known.RequestSince.Before(since) {
			since = known.RequestSince
		}
	}
	p.Listing = store.Listing{
		Began: now, Since: since, From: later(since, now.Add(-c.sender.Window)), Requested: known.Requested(),
	}
	p.Request = known.Request
	return p, nil
}

// adopt puts the endpoint, as it is now, into the progress. When it was changed is only known to lie
// between two checks.
func adopt(p *store.CatchUpProgress, e store.Endpoint, sender *Sender, sourceAdded, now time.Time) {
	before, unchecked := p.Endpoint, later(p.From, p.To)
	p.Endpoint = e
	replaced := e.ID != before.ID
	switch {
	case replaced && p.To.IsZero():
		p.From, p.Gaps = later(sourceAdded, e.CreatedAt).Truncate(time.Second), nil
		before, unchecked, replaced = store.Endpoint{Types: e.Types}, p.From, false
	case replaced: // its own list is read from its beginning
		p.To = earlier(p.To, later(p.From, e.CreatedAt))
	}
	if !slices.Equal(before.Types, e.Types) {
		p.TypesChanged = now
	}
	// Only a list of the whole account has the events of a time without a working endpoint.
	if (e.Disabled || before.Disabled || replaced) && !sender.listsAccount {
		p.Gaps = withGap(p.Gaps, store.Gap{From: unchecked, To: now, Disabled: true})
	}
}

// readPage compares the listing's next page, and moves the listing on. After the last page it ends the listing.
func (s *Service) readPage(
	ctx context.Context, c *client, sourceID string, p *store.CatchUpProgress,
) (missing []listed, err error) {
	l := &p.Listing
	read, err := c.sender.list(ctx, c, p.Endpoint, l.From, l.Cursor)
	if TroubleOf(err) == declined && l.Cursor != "" { // it may have expired, which is nothing for an admin to mend
		return nil, &trouble{kind: Unreachable, message: err.Error()}
	}
	if err != nil {
		return nil, needed(err, c)
	}
	unnamed := func(e listed) bool { return e.id == "" || e.ref == "" || e.at.Unix() <= 0 }
	if read.next == noCursor || read.next != "" && read.next == l.Cursor || slices.ContainsFunc(read.events, unnamed) {
		return nil, errUnreadable
	}
	if missing, err = s.missingOf(ctx, sourceID, read.since(l.From)); err != nil {
		return nil, err
	}
	if l.Cursor = read.next; l.Cursor == "" {
		endListing(p)
	}
	return missing, nil
}

// endListing adds what a listing has covered to the progress. What it should have and could not is a gap, unless an
// earlier one covered that.
func endListing(p *store.CatchUpProgress) {
	l := p.Listing
	p.Gaps = withGap(p.Gaps, store.Gap{From: l.Since, To: earlier(p.From, l.From)})
	p.Gaps = withGap(p.Gaps, store.Gap{From: later(p.From, p.To), To: l.From})
	p.From, p.To, p.Listing = earlier(p.From, l.Since), l.Began.Add(-listLag), store.Listing{}
}

// withGap keeps gaps in order, and joins those that touch. Past maxGaps the oldest two become one, which claims less.
func withGap(gaps []store.Gap, gap store.Gap) []store.Gap {
	if !gap.From.Before(gap.To) {
		return gaps
	}
	all := append(slices.Clone(gaps), gap)
	slices.SortFunc(all, func(a, b store.Gap) int { return a.From.Compare(b.From) })
	joined := []store.Gap{all[0]}
	for i, next := range all[1:] {
		last := &joined[len(joined)-1]
		if last.Disabled == next.Disabled && !next.From.After(last.To) || i == 0 && len(all) > maxGaps {
			last.To = later(last.To, next.To)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// since returns the events from a time on. Senders give whole seconds.
func (p page) since(from time.Time) []listed {
	return slices.DeleteFunc(slices.Clone(p.events), func(e listed) bool { return e.at.Unix() < from.Unix() })
}

// missingOf returns those of the events that have never arrived.
func (s *Service) missingOf(ctx context.Context, sourceID string, events []listed) ([]listed, error) {
	ids := make([]string, len(events))
	for i, e := range events {
		ids[i] = e.id
	}
	never, err := s.Store.NeverCame(ctx, sourceID, ids)
	return slices.DeleteFunc(slices.Clone(events), func(e listed) bool { return !slices.Contains(never, e.id) }), err
}

// schedule says when to ask for each missing event, and whether its absence is a surprise.
func (s *Service) schedule(
	ctx context.Context, source *source.Source, p store.CatchUpProgress, events []listed,
) (missing []store.MissingEvent, err error) {
	if len(events) == 0 {
		return nil, nil
	}
	now := s.Store.Clock.Now()
	outages, err := s.Store.Outages(ctx, now.Add(-recent), now, 10_000)
	expectedFrom := slices.MaxFunc([]time.Time{source.CreatedAt, p.Endpoint.CreatedAt, p.TypesChanged, now.Add(-recent)},
		time.Time.Compare).Truncate(time.Second)
	for _, e := range events {
		down := slices.ContainsFunc(outages, func(o store.Outage) bool {
			return e.at.After(o.From.Add(-nearOutage)) && e.at.Before(o.To.Add(time.Second))
		})
		wait := fromSender
		if e.tried || down {
			wait = fromEdge
		} else if p.Listing.Requested {
			wait = fromSenderOnRequest
		}
		missing = append(missing, store.MissingEvent{
			EventID: e.id, Type: payload.Line(e.eventType, 120), At: e.at, Ref: e.ref,
			Due:         earlier(e.at, now).Add(wait),
			Unexplained: !down && !p.Endpoint.Disabled && !e.at.Before(expectedFrom),
		})
	}
	return missing, err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
