package story

import (
	"context"
	"slices"

	"onceover/hooks/event/wording"
	"onceover/hooks/store"
)

// Trace is an event that has to do with a customer.
type Trace struct {
	// Why is a sentence.
	Why string
	// Unsure is set for an event that may as well be somebody else's.
	Unsure bool
	// Leads is set for one that names the customer, and so leads to the others.
	Leads bool
}

// CustomerByID returns the customer of a page, or [store.ErrNotFound].
func (f Finder) CustomerByID(ctx context.Context, id string) (Customer, error) {
	if !validID.MatchString(id) {
		return Customer{}, store.ErrNotFound
	}
	customer, _, err := f.identify(ctx, id, 1)
	return customer, err
}

// tracer follows a customer's address to their accounts, and both to their stories. A step is sure only while it
// leads to nobody else's address.
type tracer struct {
	Finder
	customer Customer
	limit    int
	traces   map[int64]Trace
	theirs   []*Entry
	accounts map[string]bool // by id
}

// Traces returns a customer's events by seq. It reads at most limit events for each of the customer's ids.
func (f Finder) Traces(ctx context.Context, customer Customer, limit int) (map[int64]Trace, error) {
	t := tracer{Finder: f, customer: customer, limit: limit, traces: map[int64]Trace{},
		accounts: map[string]bool{customer.ID: true}}
	named, err := t.naming(ctx, customer.ID)
	if err != nil {
		return nil, err
	}
	for _, e := range named {
		if other := t.stranger(e); other != "" {
			t.traces[e.Seq] = Trace{Why: "Names them, and also " + other + "."}
		} else {
			t.add(e, "Names them as its customer.", false)
		}
	}
	if err := t.followAccounts(ctx, t.theirs, false); err != nil {
		return nil, err
	}
	inStories, err := t.followStories(ctx)
	if err != nil {
		return nil, err
	}
	// Whoever paid for their order need not be them.
	return t.traces, t.followAccounts(ctx, inStories, true)
}

// add never makes a sure trace unsure.
func (t *tracer) add(e *Entry, why string, unsure bool) {
	if known, isKnown := t.traces[e.Seq]; isKnown && (unsure || !known.Unsure) {
		return
	}
	t.traces[e.Seq] = Trace{Why: why, Unsure: unsure, Leads: names(*e, t.customer.ID)}
	if !unsure {
		t.theirs = append(t.theirs, e)
	}
}

func (t *tracer) naming(ctx context.Context, id string) (entries []*Entry, err error) {
	events, err := t.Store.Referring(ctx, customerWord+id, false, 0, t.limit)
	for _, event := range events {
		entries = append(entries, t.entry(event))
	}
	return entries, err
}

// stranger returns an address other than the customer's that one of the events names, or "". For a customer who is
// known by an id, an address beside that id is their own.
func (t *tracer) stranger(entries ...*Entry) string {
	for _, e := range entries {
		for _, r := range e.Facts.References {
			isOwn := customerID(r, e.SourceID) == t.customer.ID || !t.customer.hasAddress() && names(*e, t.customer.ID)
			if r.Kind == wording.KindEmail && !isOwn {
				return r.Value
			}
		}
	}
	return ""
}

func (t *tracer) followAccounts(ctx context.Context, from []*Entry, unsure bool) error {
	for _, e := range from {
		for _, r := range e.Facts.References {
			id := customerID(r, e.SourceID)
			if r.Kind != wording.KindCustomer || t.accounts[id] {
				continue
			}
			t.accounts[id] = true
			events, err := t.naming(ctx, id)
			if err != nil {
				return err
			}
			why, other := "Names their account "+r.Value+".", t.stranger(events...)
			if other != "" {
				why = "Names the account " + r.Value + ", which is also used with " + other + "."
			} else if unsure {
				why = "Names the account " + r.Value + ", which is in one of their stories."
			}
			for _, of := range events {
				t.add(of, why, unsure || other != "")
			}
		}
	}
	return nil
}

// followStories returns the events that it is sure of.
func (t *tracer) followStories(ctx context.Context) ([]*Entry, error) {
	from, read := slices.Clone(t.theirs), map[int64]bool{}
	for _, e := range from {
		if read[e.Seq] || len(e.marks) == 0 {
			continue
		}
		r := t.newReader()
		r.keep(e)
		g, err := r.groupOf(ctx, e)
		if err != nil {
			return nil, err
		}
		if g.lead == "" {
			continue
		}
		why, other := "In the story of "+g.heading().Title, t.stranger(g.entries...)
		if other != "" {
			why += ", which also names " + other
		}
		for _, member := range g.entries {
			read[member.Seq] = true
			// Many people write in a thread or an issue, and none need give an address.
			t.add(member, why+".", other != "" || !wording.IsPurchase(g.lead) && g.lead != "subscription")
		}
	}
	return t.theirs[len(from):], nil
}
