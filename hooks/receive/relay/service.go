package relay

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Service is the main node's end of the relay. It owns the stream and the
// bucket, and stores what edges publish. Senders and pages never wait for it.
type Service struct {
	*Storer
	config   Config
	refusals *intake.Refusals

	link        *link
	sweeper     sweeper
	session     session
	backlog     backlog
	shortOfRoom bool          // the broker has refused to reserve space; see streamSize
	changed     worker.Signal // wakes supervise

	mu       sync.Mutex
	status   Status
	stalled  error             // why the consumer cannot store, or nil
	skew     time.Duration     // this machine's clock less the broker's
	reported map[string]uint64 // the last report of refusals from each run of an edge
}

// NewService returns a service that does nothing until Run.
func NewService(
	config Config, s *store.Store, committer *intake.Committer, sources *source.Set, refusals *intake.Refusals,
) *Service {
	return &Service{
		config: config, Storer: NewStorer(s, committer, sources), refusals: refusals,

		link:     newLink(config, "onceover"),
		sweeper:  sweeper{every: sweepEvery},
		backlog:  backlog{limit: stuckAfter},
		changed:  worker.NewSignal(),
		status:   Status{Sentence: "Connecting to the broker."},
		reported: map[string]uint64{},
	}
}

// Run works until ctx ends. It outlasts any failure of the broker.
func (s *Service) Run(ctx context.Context) {
	together(
		func() { s.link.run(ctx, s.connected) },
		func() { s.supervise(ctx) },
	)
}

// SourcesChanged has the sources sent to the edges. It never blocks.
func (s *Service) SourcesChanged() { s.changed.Send() }

func (s *Service) connected(conn *nats.Conn) error {
	defer s.changed.Send()
	_, err := conn.Subscribe(refusalsSubject, s.takeReport)
	return err
}

// Status is the relay as it was last seen, about a second ago.
type Status struct {
	// Connected is whether the stream answered. If not, the figures are zero.
	Connected bool
	// OK is false when Sentence describes something that the admin should fix.
	OK bool
	// Sentence says how things stand. It may name a broker's host, but no password.
	Sentence string

	// Waiting is the lag: requests that edges have accepted and that are not stored yet.
	Waiting uint64
	// OldestAt is when the oldest of them was queued, or zero.
	OldestAt time.Time
	// Bytes is what the stream holds. At MaxBytes, edges answer 503.
	Bytes, MaxBytes int64
	// Replicas is how many brokers should hold each request, and ReplicasUp how many do.
	Replicas, ReplicasUp int
}

// Status returns at once, also while the broker hangs.
func (s *Service) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}
