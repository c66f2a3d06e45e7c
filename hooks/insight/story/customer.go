package story

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

const (
	// A page of a customer ends at so many stories, or after so many events.
	storiesPerPage = 20
	eventsPerPage  = 200
	maxAccounts    = 10
)

// Customer is an e-mail address or, where events give none, one sender's id for a customer.
type Customer struct{ ID, Name string }

// Path is the customer's page.
func (c Customer) Path() string { return "/customers/" + c.ID }

func (c Customer) hasAddress() bool { return strings.Contains(c.Name, "@") }

// CustomerIn returns the customer that an event names, or the zero Customer.
func CustomerIn(facts wording.StoryFacts, sourceID string) Customer {
	for _, kind := range []string{wording.KindEmail, wording.KindCustomer} {
		for _, r := range facts.References {
			if r.Kind == kind {
				return Customer{customerID(r, sourceID), r.Value}
			}
		}
	}
	return Customer{}
}

// customerOf prefers the order's own word to a payment's or a message's, and an address to an id.
func customerOf(entries []Entry) (best Customer) {
	most := 0
	for _, e := range entries {
		c := CustomerIn(e.Facts, e.SourceID)
		if n := score(c.hasAddress(), e.Facts.OwnsOrder(), true); c.ID != "" && n > most {
			best, most = c, n
		}
	}
	return best
}

// CustomerNamed returns the customer with this address or unique id, or [store.ErrNotFound].
func (f Finder) CustomerNamed(ctx context.Context, name string) (Customer, error) {
	r := wording.Reference{Kind: wording.KindCustomer, Value: name}
	if strings.Contains(name, "@") {
		r.Kind = wording.KindEmail
	}
	customer, _, err := f.identify(ctx, customerID(r, ""), 1)
	return customer, err
}

// History is a page of a customer's stories, the latest first.
type History struct {
	Customer
	Stories []Story
	Loose   []Entry // events that are in no story, such as a change of address
	// Next is where the following page begins, or 0.
	Next int64
}

// History returns what a customer's events before a place in the log belong to; 0 is its end. An unknown id is
// [store.ErrNotFound].
func (f Finder) History(ctx context.Context, id string, before int64) (h History, err error) {
	id = strings.ToLower(id)
	if !validID.MatchString(id) {
		return h, store.ErrNotFound
	}
	var ids []string
	if h.Customer, ids, err = f.identify(ctx, id, eventsPerPage); err != nil {
		return h, err
	}
	entries, err := f.entriesOf(ctx, ids, before)
	if err != nil {
		return h, err
	}
	isTheirs := func(e Entry) bool {
		c := CustomerIn(e.Facts, e.SourceID)
		return c.ID == id || slices.Contains(ids, c.ID) || c.ID != "" && !h.hasAddress() && names(e, id)
	}
	listed := map[int64]bool{}
	for i, e := range entries {
		if len(h.Stories) == storiesPerPage && !listed[e.Seq] || i == eventsPerPage {
			h.Next = e.Seq + 1
			break
		}
		if listed[e.Seq] || !isTheirs(*e) {
			continue
		}
		s, err := f.around(ctx, e)
		if errors.Is(err, store.ErrNotFound) {
			h.Loose = append(h.Loose, *e)
			continue
		} else if err != nil {
			return h, err
		}
		for _, member := range s.Entries {
			listed[member.Seq] = true
		}
		// A story is on the page that has its latest event of this customer's.
		if before == 0 || !slices.ContainsFunc(s.Entries, func(o Entry) bool { return o.Seq >= before && isTheirs(o) }) {
			h.Stories = append(h.Stories, s)
		}
	}
	slices.SortStableFunc(h.Stories, func(a, b Story) int { return b.Latest().Compare(a.Latest()) })
	return h, nil
}

func names(e Entry, id string) bool {
	return slices.ContainsFunc(e.Facts.References, func(r wording.Reference) bool {
		return r.IsCustomer() && customerID(r, e.SourceID) == id
	})
}

// identify returns a customer, and their id followed by senders' ids for the accounts with their address.
func (f Finder) identify(ctx context.Context, id string, limit int) (customer Customer, ids []string, err error) {
	events, err := f.Store.Referring(ctx, customerWord+id, false, 0, limit)
	if err != nil {
		return customer, nil, fmt.Errorf("look a customer up: %w", err)
	}
	ids = []string{id}
	for _, event := range events {
		references := event.Facts.References
		at := slices.IndexFunc(references, func(r wording.Reference) bool {
			return r.IsCustomer() && customerID(r, event.SourceID) == id
		})
		if at < 0 {
			continue
		}
		customer = Customer{id, references[at].Value}
		for _, r := range references {
			if r.Kind == wording.KindCustomer && references[at].Kind == wording.KindEmail && len(ids) <= maxAccounts {
				if account := customerID(r, event.SourceID); !slices.Contains(ids, account) {
					ids = append(ids, account)
				}
			}
		}
	}
	if customer.ID == "" {
		return customer, nil, store.ErrNotFound
	}
	return customer, ids, nil
}

// entriesOf returns one more than a page of the events with any of a customer's ids, the latest first.
func (f Finder) entriesOf(ctx context.Context, ids []string, before int64) (entries []*Entry, err error) {
	for _, id := range ids {
		events, err := f.Store.Referring(ctx, customerWord+id, false, before, eventsPerPage+1)
		if err != nil {
			return nil, fmt.Errorf("read a customer's events: %w", err)
		}
		for _, event := range events {
			entries = append(entries, f.entry(event))
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return cmp.Compare(b.Seq, a.Seq) })
	return slices.CompactFunc(entries, func(a, b *Entry) bool { return a.Seq == b.Seq }), nil
}
