package attention

import (
	"context"
	"errors"
	"maps"
	"slices"

	"onceover/hooks/insight/story"
	"onceover/hooks/store"
)

// A step ends once it has read stories of so many events, so that it can give way to senders even when
// thousands of events share a reference. Looking any story up costs as much as reading shortStory events.
const stepStoryEvents, shortStory = 1000, 20

// reading is the stories that one step has read.
type reading struct {
	finder story.Finder
	bySeq  map[int64]story.Story
	cost   int
}

func (w Watcher) beginReading() *reading {
	return &reading{finder: w.Stories, bySeq: map[int64]story.Story{}}
}

// storyOf returns an event's story, or the zero Story if it has none.
func (r *reading) storyOf(ctx context.Context, seq int64) (story.Story, error) {
	if s, read := r.bySeq[seq]; read {
		return s, nil
	}
	s, err := r.finder.Of(ctx, seq)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return s, err
	}
	r.cost += max(len(s.Entries)+len(s.Unsure), shortStory)
	for _, entry := range s.Entries {
		r.bySeq[entry.Seq] = s
	}
	return s, nil
}

// hasTimeFor reports whether the step may still ask for an event's story. One that it has read costs nothing.
func (r *reading) hasTimeFor(seq int64) bool {
	_, read := r.bySeq[seq]
	return read || r.cost < stepStoryEvents
}

// seqs returns the events of all of the stories.
func (r *reading) seqs() []int64 { return slices.Sorted(maps.Keys(r.bySeq)) }
