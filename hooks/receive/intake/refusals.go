package intake

import (
	"context"
	"sync"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// saveGap is the least time between two saves, however many refusals arrive.
const saveGap = 250 * time.Millisecond

// Refusals counts refused requests in memory. They come from strangers, so none
// costs a write of its own, and only the latest few of each source are kept.
type Refusals struct {
	// Added, when set, is called after each refusal. It must not block.
	Added func()

	mu      sync.Mutex
	unsaved []store.Refused
}

func (r *Refusals) add(sourceID string, refusal store.Refusal) {
	r.Merge(store.Refused{SourceID: sourceID, Count: 1, Latest: []store.Refusal{refusal}})
}

// Merge adds refusals that were counted elsewhere.
func (r *Refusals) Merge(more store.Refused) {
	r.mu.Lock()
	r.unsaved = merge(r.unsaved, more)
	r.mu.Unlock()
	if r.Added != nil {
		r.Added()
	}
}

// Job saves refusals soon after they happen. Wake it from Added.
func (r *Refusals) Job(s *store.Store) worker.Job {
	var saved time.Duration // monotonic
	return worker.Step("refusals", worker.Prompt, func(context.Context) (time.Time, error) {
		if wait := saved + saveGap - s.Clock.Monotonic(); saved > 0 && wait > 0 {
			return s.Clock.Now().Add(wait), nil
		}
		saved = s.Clock.Monotonic()
		return time.Time{}, r.Flush(s.SaveRefusals)
	})
}

// Flush hands the unsaved refusals to save, and keeps them if that fails.
func (r *Refusals) Flush(save func([]store.Refused) error) error {
	r.mu.Lock()
	list := r.unsaved
	r.unsaved = nil
	r.mu.Unlock()
	if len(list) == 0 {
		return nil
	}
	err := save(list)
	if err != nil {
		r.mu.Lock()
		for _, newer := range r.unsaved {
			list = merge(list, newer)
		}
		r.unsaved = list
		r.mu.Unlock()
	}
	return err
}

func merge(list []store.Refused, more store.Refused) []store.Refused {
	for i := range list {
		if known := &list[i]; known.SourceID == more.SourceID {
			known.Count += more.Count
			known.Latest = append(known.Latest, more.Latest...)
			known.Latest = known.Latest[max(0, len(known.Latest)-store.KeptRefusals):]
			return list
		}
	}
	return append(list, more)
}
