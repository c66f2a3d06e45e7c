package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
)

// What an edge tells anyone who asks for its health, so none names an address.
const (
	problemStarting  = "The edge is starting."
	problemNoBroker  = "The broker cannot be reached."
	problemNoStream  = "The broker has no stream yet. Start the main node, which creates it."
	problemNoAnswer  = "The stream does not answer. Most of its brokers must be running."
	problemNoSources = "The sources cannot be read from the broker. Start the main node, which publishes them."
	problemFull      = "The stream is full, so edges answer 503 until the main node has caught up."
	problemPublish   = "The broker did not take the latest request."
)

const (
	// fullBelow is the free space under which a stream counts as full.
	fullBelow = 64 << 10
	// failureShows is how long a failed publish keeps an idle edge unhealthy.
	failureShows = 5 * time.Second
)

// Edge is the intake sink of a node without a database.
type Edge struct {
	// These three are shared with the edge's intake handler.
	Clock    clock.Clock
	Sources  source.Set
	Refusals intake.Refusals

	link *link
	run  string // names this process in request ids
	wake worker.Signal

	requests   atomic.Uint64
	publishing atomic.Int64
	complain   rate.Sometimes

	problem  atomic.Pointer[string]
	answered atomic.Pointer[time.Time] // when the stream last answered a check
	failed   atomic.Pointer[time.Time] // when a publish failed; nil after one that worked
}

// NewEdge returns an edge that answers 503 until Run has reached the broker.
func NewEdge(config Config) *Edge {
	e := &Edge{
		link: newLink(config, "onceover edge"), run: rand.Text(),
		wake: worker.NewSignal(), complain: rate.Sometimes{Interval: 5 * time.Second},
	}
	e.problem.Store(new(problemStarting))
	e.answered.Store(new(e.Clock.Now()))
	return e
}

// Problem says why the edge cannot publish, or is "" when it can. It never blocks.
func (e *Edge) Problem() string {
	if problem := *e.problem.Load(); problem != "" {
		return problem
	}
	if _, err := e.link.jetStream(); err != nil {
		return problemNoBroker
	}
	if failed := e.failed.Load(); failed != nil && e.Clock.Now().Sub(*failed) < failureShows {
		return problemPublish
	}
	return ""
}

// Run keeps the edge connected, its sources current and its refusals reported,
// until ctx ends.
func (e *Edge) Run(ctx context.Context) {
	// The connection outlives the loops, for the last report of refusals.
	linked, unlink := context.WithCancel(context.WithoutCancel(ctx))
	together(
		func() { e.link.run(linked, e.connected) },
		func() { e.watch(ctx) },
		func() {
			defer unlink()
			e.reportRefusals(ctx)
		},
	)
}

func (e *Edge) connected(conn *nats.Conn) error {
	defer e.wake.Send()
	_, err := conn.Subscribe(changedSubject, func(*nats.Msg) { e.wake.Send() })
	return err
}

// watch polls, where a watcher would go deaf when the bucket is made anew.
func (e *Edge) watch(ctx context.Context) {
	var log changeLog
	sources := sourcesReader{into: &e.Sources}
	for {
		worker.Sleep(ctx, checkEvery, e.wake)
		problem, cause := e.check(ctx, &sources)
		if ctx.Err() != nil {
			return
		}
		e.problem.Store(&problem)
		log.note(problem, cause)
	}
}

func (e *Edge) check(ctx context.Context, sources *sourcesReader) (problem string, cause error) {
	js, err := e.link.jetStream()
	if err != nil {
		return problemNoBroker, err
	}
	unread := sources.read(ctx, js)
	stream, err := js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return problemNoStream, err
	}
	if err != nil || leaderless(stream.CachedInfo()) {
		return problemNoAnswer, err
	}
	e.answered.Store(new(e.Clock.Now()))
	switch {
	case !e.Sources.Loaded():
		return problemNoSources, unread
	case full(stream.CachedInfo()):
		return problemFull, nil
	}
	return "", nil
}

func leaderless(info *jetstream.StreamInfo) bool {
	return info.Cluster != nil && info.Cluster.Leader == ""
}

func full(info *jetstream.StreamInfo) bool {
	return info.Config.MaxBytes > 0 && info.Config.MaxBytes-int64(info.State.Bytes) < fullBelow
}
