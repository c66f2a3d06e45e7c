package catchup

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const (
	// look is how often each source's turn comes. A turn with nothing due calls nobody, and reads a few rows.
	look = 2 * time.Second
	// atOnce is how many sources have their turn side by side, so that one slow API holds up no other.
	atOnce = 4
)

// Service catches up for every source that has a key. Set its fields before use.
type Service struct {
	Store     *store.Store
	Sources   *source.Set
	Committer *intake.Committer
	// HTTP must go through the address guard, and follow no redirect.
	HTTP *http.Client
	// Address is where the inbox listens. PublicURL may be nil.
	Address   string
	PublicURL *url.URL
	// Queued, if set, reports whether accepted requests still wait to be stored. Those would seem to be missing.
	Queued func(context.Context) bool
	// Wake, if set, wakes the job.
	Wake func()

	mu    sync.Mutex
	turns map[string]*turn // by source
}

// turn is a source's place in the job.
type turn struct {
	next  time.Duration // monotonic
	taken bool
	pace  pace
	// doubted is set when a count has met a trouble that the last check may not know of.
	doubted atomic.Bool
	// memo belongs to the task that has taken the turn.
	memo memo
}

// On reports whether catch-up works for a source. Without its secret, a source could accept no redelivery.
func On(s *source.Source) bool {
	return s.APIKey != "" && s.Secret != "" && !s.Archived && SenderOf(s.Preset) != nil
}

// turnOf needs the lock.
func (s *Service) turnOf(sourceID string) *turn {
	if s.turns == nil {
		s.turns = map[string]*turn{}
	}
	if s.turns[sourceID] == nil {
		s.turns[sourceID] = &turn{}
	}
	return s.turns[sourceID]
}

func (s *Service) clientOf(source *source.Source, p *pace) *client {
	sender, options := SenderOf(source.Preset), source.Options.CatchUp
	return &client{http: s.HTTP, clock: &s.Store.Clock, sender: sender, name: NameOf(source), key: source.APIKey,
		base: cmp.Or(options.APIURL, sender.address(source.APIKey)), options: options, pace: p}
}

// Job gives each source its turns. Wake it when a source changes.
func (s *Service) Job() worker.Job {
	return worker.Job{Name: "catch-up", Concurrency: atOnce, Pace: worker.Yielding, Claim: s.claim}
}

func (s *Service) claim(context.Context) (worker.Task, time.Time, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var first *turn
	var its *source.Source
	for _, source := range s.Sources.All() {
		if !On(source) {
			continue
		}
		if t := s.turnOf(source.ID); !t.taken && (first == nil || t.next < first.next) {
			first, its = t, source
		}
	}
	if first == nil {
		return nil, time.Time{}, nil
	}
	if wait := first.next - s.Store.Clock.Monotonic(); wait > 0 {
		return nil, s.Store.Clock.Now().Add(wait), nil
	}
	first.taken = true
	return func(ctx context.Context) (err error) {
		more := false
		defer func() { s.release(first, more) }()
		r := run{Service: s, source: its, client: s.clientOf(its, &first.pace), memo: &first.memo}
		if first.doubted.Swap(false) {
			r.nextCheck = 0
		}
		more, err = r.work(ctx)
		return err
	}, time.Time{}, nil
}

func (s *Service) release(t *turn, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.taken, t.next = false, s.Store.Clock.Monotonic()
	if !more {
		t.next += look
	}
}
