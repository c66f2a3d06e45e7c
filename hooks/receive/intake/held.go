package intake

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// maxQueuedBytes bounds the memory of requests that wait to be saved.
	maxQueuedBytes = 16 << 20
	// A transaction ends past either size, since senders wait behind it.
	savedTogether, savedBytesTogether = 100, 1 << 20
	// recountGap is how soon the room that erasing and retention have freed is used again.
	recountGap = 10 * time.Second
)

// Holder keeps refused requests, so that an admin can check them again after fixing a source. A refusal
// only joins a queue in memory. A background job replaces its credentials by hashes (see seals),
// compresses it and saves it.
type Holder struct {
	// Added, when set, is called when there is something to save. It must not block.
	Added func()

	store     *store.Store
	committer *Committer

	saving sync.Mutex // keeps a request from being counted both in the table and in the queue

	mu          sync.Mutex
	room        room // of the table and the queue
	queue       []refusedRequest
	queuedBytes int64
	unheld      map[string]time.Time // by source
}

type refusedRequest struct {
	source  *source.Source
	request preset.Request
	refusal store.Refusal
	share   store.HeldShare
	weight  int64
	local   bool // it came from the same machine
}

// NewHolder returns a holder that knows what is held already.
func NewHolder(s *store.Store, committer *Committer) (*Holder, error) {
	h := &Holder{store: s, committer: committer, unheld: map[string]time.Time{}}
	return h, h.recount(context.Background())
}

// offer queues a request if there is room for it. It does no I/O.
func (h *Holder) offer(r refusedRequest, diskLow bool) {
	if r.request.Method != http.MethodPost && len(r.request.Body) == 0 && r.request.URL.RawQuery == "" {
		return // a browser or a crawler, with nothing to tell
	}
	r.weight = weightOf(r.request)
	h.mu.Lock()
	tooLarge := len(r.request.Body) > MaxHeldBody || h.queuedBytes+r.weight > maxQueuedBytes
	if diskLow || tooLarge || !h.room.fits(r.share, r.weight) {
		h.unheld[r.source.ID] = r.refusal.At
	} else {
		r.request.Body = slices.Clone(r.request.Body) // its buffer may be far larger
		h.room.add(r.share, usage{1, r.weight})
		h.queue = append(h.queue, r)
		h.queuedBytes += r.weight
	}
	h.mu.Unlock()
	if h.Added != nil {
		h.Added()
	}
}

func weightOf(r preset.Request) int64 {
	// A header takes more than its text, in memory and as a seal.
	const perValue = 32
	weight := len(r.Body) + len(r.URL.Host) + len(r.URL.Path) + len(r.URL.RawQuery)
	for name, values := range r.Header {
		for _, value := range values {
			weight += len(name) + len(value) + perValue
		}
	}
	return int64(weight)
}

// Job saves what is queued. Wake it from Added.
func (h *Holder) Job() worker.Job {
	var saved, counted time.Duration // monotonic
	return worker.Step("held requests", worker.Prompt, func(ctx context.Context) (time.Time, error) {
		if wait := saved + saveGap - h.store.Clock.Monotonic(); saved > 0 && wait > 0 {
			return h.store.Clock.Now().Add(wait), nil
		}
		saved = h.store.Clock.Monotonic()
		if err := h.Flush(); err != nil || saved-counted < recountGap {
			return time.Time{}, err
		}
		counted = saved
		return time.Time{}, h.recount(ctx)
	})
}

// Flush saves what is queued, and keeps it in the queue if that fails.
func (h *Holder) Flush() error {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	queue := h.queue
	unheld := maps.Clone(h.unheld)
	h.mu.Unlock()
	for len(queue) > 0 || len(unheld) > 0 {
		var some []store.HeldRequest
		var taken int
		var bytes int64
		for ; taken < min(len(queue), savedTogether) && bytes < savedBytesTogether; taken++ {
			r := queue[taken]
			bytes += r.weight
			if h.fitsUnpacked(&r) {
				some = append(some, r.sealed())
			} else {
				unheld[r.source.ID] = r.refusal.At
			}
		}
		queue = queue[taken:]
		if err := h.store.Hold(some, unheld); err != nil {
			return fmt.Errorf("save held requests: %w", err)
		}
		h.mu.Lock()
		h.queue = append([]refusedRequest(nil), h.queue[taken:]...)
		h.queuedBytes -= bytes
		maps.DeleteFunc(h.unheld, func(source string, at time.Time) bool { return unheld[source].Equal(at) })
		h.mu.Unlock()
		clear(unheld)
	}
	return nil
}

// fitsUnpacked adds to a request's weight what its body unpacks to, and reports whether it may still be held.
// Checking, showing and erasing all unpack it, so the quotas must bound that too.
func (h *Holder) fitsUnpacked(r *refusedRequest) bool {
	sent := payload.Sent{Bytes: r.request.Body, Encoding: payload.Encoding(r.request.Header)}
	unpacked := sent.Unpack(payload.Room{Limit: MaxHeldBody})
	if unpacked.TooLarge() {
		return false
	}
	more := int64(unpacked.Size() - len(sent.Bytes))
	if more <= 0 {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.room.fits(r.share, more) {
		return false
	}
	h.room.add(r.share, usage{bytes: more})
	r.weight += more
	return true
}

func (h *Holder) recount(ctx context.Context) error {
	h.saving.Lock()
	defer h.saving.Unlock()
	uses, err := h.store.HeldUses(ctx)
	if err != nil {
		return fmt.Errorf("count the held requests: %w", err)
	}
	counted := room{}
	for _, u := range uses {
		counted.add(u.HeldShare, usage{u.Requests, u.Bytes})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.queue {
		counted.add(r.share, usage{1, r.weight})
	}
	h.room = counted
	return nil
}
