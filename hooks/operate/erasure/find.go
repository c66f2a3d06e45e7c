// Package erasure finds all that is stored about one person, or under a filter, and exports or erases it.
//
// Finding is the dry run: [Service.Erase] and [Service.Export] act on exactly what they are given.
package erasure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/mail"
	"slices"
	"strings"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/payload"
	"onceover/hooks/insight/search"
	"onceover/hooks/insight/story"
	"onceover/hooks/operate/retention"
	"onceover/hooks/store"
)

const (
	// MaxEvents is the most that one erasure or export takes.
	MaxEvents = 10_000
	// A shorter id than distinctID also turns up as something else, so no text is searched for it.
	distinctID = 12
)

// Refusal says why nothing can be found, in words for the admin.
type Refusal string

func (r Refusal) Error() string { return string(r) }

var errTooMany = Refusal(fmt.Sprintf("That is more than %d events, which is the limit. Choose fewer at a time. An address in so many is probably your own.", MaxEvents))

// Service is safe for concurrent use.
type Service struct {
	Store     *store.Store
	Stories   story.Finder
	Retention *retention.Service
	Forwarder *forward.Forwarder
	Address   string // of the pages, for links
}

// Item is an event, with the reason why it was found.
type Item struct {
	store.Event
	story.Trace
}

// Found is what an erasure or an export would take, within the context's scope.
type Found struct {
	// Name is the person's address or id, and empty for a filter.
	Name string
	// Events are taken, and Unsure ones only once they are chosen. Both are oldest first.
	Events, Unsure []Item
	store.Mentions
	// Through is the end of the log when the search began.
	Through int64

	mention payload.Mention
	detail  string
}

// Choose returns what is left when exactly the events for which chosen is true are taken.
func (f Found) Choose(chosen func(Item) bool) Found {
	all := slices.Concat(f.Events, f.Unsure)
	f.Events = slices.DeleteFunc(slices.Clone(all), func(item Item) bool { return !chosen(item) })
	f.Unsure = slices.DeleteFunc(all, chosen)
	slices.SortFunc(f.Events, func(a, b Item) int { return cmp.Compare(a.Seq, b.Seq) })
	return f
}

// Filtered finds the events that pass a filter. description is for the audit trail.
func (s *Service) Filtered(ctx context.Context, filter store.Filter, description string) (Found, error) {
	found := Found{detail: description}
	for {
		events, err := s.Store.Events(ctx, filter, 1000)
		if err != nil || len(events) == 0 {
			slices.Reverse(found.Events)
			return found, err
		}
		for _, event := range events {
			if filter.Before = event.Seq; event.Removed != store.Erased {
				found.Events = append(found.Events, Item{Event: event})
			}
		}
		if len(found.Events) > MaxEvents {
			return Found{}, errTooMany
		}
	}
}

// Person finds what is stored about whoever has this e-mail address, or this id at a sender.
func (s *Service) Person(ctx context.Context, name string) (Found, error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), "mailto:")
	address, notAddress := mail.ParseAddress(name)
	if notAddress == nil {
		name = address.Address
	}
	customer, err := s.Stories.CustomerNamed(ctx, name)
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return Found{}, err
	case err != nil && notAddress != nil:
		return Found{}, Refusal("That is neither an e-mail address, nor an id that a sender gave to a customer.")
	}
	return s.Customer(ctx, story.Customer{ID: customer.ID, Name: name})
}

// Customer is [Service.Person] for a customer's page. One with no ID is only searched for in text.
func (s *Service) Customer(ctx context.Context, c story.Customer) (found Found, err error) {
	found = Found{Name: c.Name, detail: "one person"}
	if found.Through, err = s.Store.LogEnd(ctx); err != nil {
		return found, err
	}
	// This is refused while references are missing.
	results, err := search.ResolveAll(ctx, s.Stories, c.Name, store.Filter{})
	if errors.Is(err, search.ErrConverting) {
		return found, Refusal("Events from before the upgrade are still being read, so this would miss some. Try again later.")
	} else if err != nil {
		return found, err
	}
	traces := map[int64]story.Trace{}
	if c.ID != "" {
		if traces, err = s.Stories.Traces(ctx, c, MaxEvents+1); err != nil {
			return found, err
		}
	}
	if strings.Contains(c.Name, "@") || len(c.Name) >= distinctID {
		found.mention = payload.MentionOf(c.Name)
		if err := s.addMentions(ctx, &found, results.Filter, traces); err != nil {
			return found, err
		}
	}
	events, err := s.Store.EventsAt(ctx, slices.Collect(maps.Keys(traces)))
	for _, event := range slices.Backward(events) {
		if item := (Item{event, traces[event.Seq]}); item.Unsure {
			found.Unsure = append(found.Unsure, item)
		} else {
			found.Events = append(found.Events, item)
		}
	}
	if len(found.Events) > MaxEvents {
		return found, errTooMany
	}
	return found, err
}

func (s *Service) addMentions(
	ctx context.Context, found *Found, results store.Filter, traces map[int64]story.Trace,
) error {
	likely, err := s.Store.Seqs(ctx, results, MaxEvents)
	if err != nil {
		return err
	}
	seqs, err := s.Store.EventsMentioning(ctx, found.mention, likely, MaxEvents+1)
	if err != nil {
		return err
	}
	facts, err := s.Store.StoryFacts(ctx, seqs)
	if err != nil {
		return err
	}
	for _, seq := range seqs {
		if known, isKnown := traces[seq]; isKnown && !known.Unsure {
			continue
		}
		why := "Mentions them."
		if other := story.CustomerIn(facts[seq], "").Name; other != "" && !strings.EqualFold(other, found.Name) {
			why = "Mentions them, and is about " + other + "."
		}
		traces[seq] = story.Trace{Why: why}
	}
	found.Mentions, err = s.Store.MentionsOf(ctx, found.mention)
	return err
}
