package web

import (
	"context"
	"errors"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/wording"
	"onceover/hooks/insight/story"
	"onceover/hooks/store"
	"onceover/views"
)

const shownShared = 4

func (s *Site) storyRoutes() []route {
	return []route{
		{get, "/stories/{id}", viewer, s.story},
		{get, "/customers/{id}", viewer, s.customer},
		{post, "/searches", viewer, s.saveSearch},
		{post, "/searches/{id}/delete", viewer, s.deleteSearch},
	}
}

func (s *Site) story(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	notes, err := s.storyNotes(e)
	if err != nil {
		return err
	}
	stories, err := s.Stories.ByID(ctx, e.Request.PathValue("id"))
	switch {
	case err != nil:
		return err
	case len(stories) == 0:
		return noEventsLeft(e, "story", notes)
	case len(stories) > 1:
		return s.show(e, views.Stories(stories, notes))
	}
	var seqs []int64
	for _, entry := range stories[0].Entries {
		seqs = append(seqs, entry.Seq)
	}
	if notes.Attention, err = s.attentionBySeq(e, seqs); err != nil {
		return err
	}
	return s.show(e, views.Story(stories[0], notes))
}

func (s *Site) customer(e *core.RequestEvent) error {
	ctx := e.Request.Context()
	notes, err := s.storyNotes(e)
	if err != nil {
		return err
	}
	before, _ := strconv.ParseInt(e.Request.URL.Query().Get("before"), 10, 64) // a damaged link leads to the first page
	history, err := s.Stories.History(ctx, e.Request.PathValue("id"), max(0, before))
	if errors.Is(err, store.ErrNotFound) {
		return noEventsLeft(e, "customer", notes)
	} else if err != nil {
		return err
	}
	return s.show(e, views.Customer(history, before <= 0, notes))
}

// noEventsLeft says the same whether the events are gone, hidden from this reader, or never came.
func noEventsLeft(e *core.RequestEvent, of string, notes views.StoryNotes) error {
	message := "No event of this " + of + " is here. Its events may have been erased or removed for their age, or the link may be incomplete."
	if notes.Indexing {
		message += " The search index is catching up, so try again in a moment."
	}
	return e.NotFoundError(message, nil)
}

// storyNotes is asked first: an index that catches up after a story is read must not hide that it was behind.
func (s *Site) storyNotes(e *core.RequestEvent) (notes views.StoryNotes, err error) {
	ctx := e.Request.Context()
	notes.Back = s.lastFeed(e)
	if s.Retention != nil {
		notes.RetentionDays = s.Retention.Days()
	}
	conversion, err := s.Store.Conversion(ctx)
	if notes.Indexing = conversion.Running; err == nil && !notes.Indexing {
		notes.Indexing, err = s.Store.IndexBehind(ctx)
	}
	return notes, err
}

// eventStory is empty for an event that has no references, or none yet.
func (s *Site) eventStory(ctx context.Context, event store.Event) (about views.EventStory, err error) {
	stored, err := s.Store.ReferringAt(ctx, event.Seq)
	if err == nil {
		references := wording.ParseAbout(stored.About)
		about.Customer = story.CustomerIn(references, event.SourceID)
		for _, r := range references.References {
			if r.Role == wording.Shared && !r.IsCustomer() && len(about.Shared) < shownShared {
				about.Shared = append(about.Shared, r)
			}
		}
		var found story.Story
		if found, err = s.Stories.Of(ctx, event.Seq); err == nil {
			about.Story = &found
		}
	}
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return about, err
}
