package events

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
	"onceover/hooks/store"
	view "onceover/views/events"
)

const (
	shownShared = 4
	// orderLead is how long before its payment a shop may have sent an order.
	orderLead = 24 * time.Hour
)

func (p *Pages) story(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	notes, err := p.storyNotes(e)
	if err != nil {
		return err
	}
	stories, err := p.Stories.ByID(ctx, e.Request.PathValue("id"))
	switch {
	case err != nil:
		return err
	case len(stories) == 0:
		return noEventsLeft(e, "story", notes)
	case len(stories) > 1:
		return p.Show(e, view.Stories(stories, notes))
	}
	var seqs []int64
	for _, entry := range stories[0].Entries {
		seqs = append(seqs, entry.Seq)
	}
	if notes.Attention, err = p.attentionBySeq(e, seqs); err != nil {
		return err
	}
	if shops := stories[0].Shops; len(shops) > 0 {
		since := store.Filter{From: stories[0].Entries[0].At.Add(-orderLead)}
		if notes.Shops, err = p.coverage(ctx, since, shops...); err != nil {
			return err
		}
	}
	return p.Show(e, view.Story(stories[0], notes))
}

func (p *Pages) customer(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	notes, err := p.storyNotes(e)
	if err != nil {
		return err
	}
	before, _ := strconv.ParseInt(e.Request.URL.Query().Get("before"), 10, 64) // a damaged link leads to the first page
	history, err := p.Stories.History(ctx, e.Request.PathValue("id"), max(0, before))
	if errors.Is(err, store.ErrNotFound) {
		return noEventsLeft(e, "customer", notes)
	} else if err != nil {
		return err
	}
	return p.Show(e, view.Customer(history, before <= 0, notes))
}

// noEventsLeft says the same whether the events are gone, hidden from this reader, or never came.
func noEventsLeft(e *core.RequestEvent, of string, notes view.StoryNotes) error {
	message := "No event of this " + of + " is here. Its events may have been erased or removed for their age, or the link may be incomplete."
	if notes.Indexing {
		message += " The search index is catching up, so try again later."
	}
	return e.NotFoundError(message, nil)
}

// storyNotes is asked first: an index that catches up after a story is read must not hide that it was behind.
func (p *Pages) storyNotes(e *core.RequestEvent) (notes view.StoryNotes, err error) {
	ctx := e.Request.Context()
	notes.Back = p.lastFeed(e)
	if p.Retention != nil {
		notes.RetentionDays = p.Retention.Days()
	}
	notes.Indexing, err = p.Store.IndexBehind(ctx)
	return notes, err
}

// eventStory is empty for an event that has no references, or none yet.
func (p *Pages) eventStory(ctx context.Context, event store.Event) (shown view.EventStory, err error) {
	stored, err := p.Store.ReferringAt(ctx, event.Seq)
	if errors.Is(err, store.ErrNotFound) {
		return shown, nil
	} else if err != nil {
		return shown, err
	}
	shown.Customer = story.CustomerIn(stored.Facts, event.SourceID)
	for _, r := range stored.Facts.References {
		if r.Role == wording.Shared && !r.IsCustomer() && len(shown.Shared) < shownShared {
			shown.Shared = append(shown.Shared, r)
		}
	}
	found, err := p.Stories.Of(ctx, event.Seq)
	if errors.Is(err, store.ErrNotFound) {
		return shown, nil
	}
	shown.Story = &found
	return shown, err
}
