// Package forward hands each event on to its destinations: at least once, and every time under the same id.
//
// Four loops share the work. The router (router.go) reads the log and adds forwards. The queue (queue.go)
// stores results, and reads what is due into one lane for each destination. The send loop (send.go) takes
// from the lanes, and never waits for a sync. The bulk loop does backfills and retries in small steps.
// Nothing in memory needs to outlive the process: a forward is due until its result is on disk.
package forward

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// Config is what the operator chooses for all destinations.
type Config struct {
	Allow guard.Allowed `env:"ONCEOVER_FORWARD_ALLOW"`
	// Timeout bounds one try, which also gets a second for each MiB that it sends.
	Timeout time.Duration `env:"ONCEOVER_FORWARD_TIMEOUT" envDefault:"15s"`
}

// Check returns an error that names the variable at fault.
func (c Config) Check() error {
	if c.Timeout <= 0 {
		return errors.New("ONCEOVER_FORWARD_TIMEOUT must be longer than 0, such as 15s")
	}
	return nil
}

// Deps is what a forwarder needs of the rest of the program.
type Deps struct {
	Source  source.Lookup
	Mailer  *chat.Mailer
	Address string // of the pages, for links
	// NextModelCall returns a time before which the model writes no summary.
	NextModelCall func(context.Context) (time.Time, error)
}

// Forwarder sends forwards and tells the pages about them. It is safe for concurrent use.
type Forwarder struct {
	store  *store.Store
	deps   Deps
	sender *kind.Sender
	now    func() time.Time

	router, queue, sending, bulk *worker.Loop

	// syncing orders the exchanges between lanes and the database, so that an
	// older reading of a destination never replaces a newer one. Take it before mu.
	syncing sync.Mutex

	mu      sync.Mutex // guards what follows, and every lane
	lanes   []*lane
	turn    int                   // the lane that was served last
	results []store.ForwardResult // not on disk yet
}

// New returns a forwarder whose loops are made by loop. The caller calls Reload,
// runs the loops, and calls Close once they have stopped.
func New(s *store.Store, config Config, deps Deps, loop func(worker.Job) *worker.Loop) *Forwarder {
	f := &Forwarder{store: s, deps: deps, now: s.Clock.Now}
	f.sender = &kind.Sender{
		Store: s, Source: deps.Source, Address: deps.Address, Expressions: &kind.Expressions{},
		Mailer: deps.Mailer, Timeout: config.Timeout,
		HTTP: httpclient.Guarded(config.Allow, httpclient.Options{
			ConnectTimeout: config.Timeout, IdleTimeout: 30 * time.Second, IdlePerHost: MaxConcurrency, NoCompression: true,
		}),
	}
	f.router = loop(worker.Step("router", worker.Yielding, f.route))
	f.queue = loop(worker.Step("forward queue", worker.Yielding, f.saveAndRefill))
	// Each lane has its own limit. A shared one would let hanging destinations use it up.
	f.sending = loop(worker.Job{Name: "forward", Concurrency: math.MaxInt32, Claim: f.claim})
	f.bulk = loop(worker.Step("forward bulk", worker.Yielding, f.bulkStep))
	return f
}

// LogReaders returns the loops to wake when an event or a summary has been stored.
func (f *Forwarder) LogReaders() []*worker.Loop { return []*worker.Loop{f.router, f.queue} }

// Reload reads the destinations. Call it at the start and after each change to one.
func (f *Forwarder) Reload() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	rows, err := f.store.Destinations(context.Background())
	if err != nil {
		return fmt.Errorf("load the destinations: %w", err)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	lanes := make([]*lane, len(rows))
	for i, row := range rows {
		lanes[i] = f.lane(row.Outbox)
		if lanes[i] == nil {
			lanes[i] = newLane(row)
		}
		lanes[i].update(row, f.now())
	}
	f.lanes = lanes
	f.sender.Expressions.Forget()
	f.router.Wake()
	f.queue.Wake()
	f.bulk.Wake()
	return nil
}

// Close stores the last results, so that a clean stop sends nothing twice.
func (f *Forwarder) Close() {
	if err := f.save(); err != nil {
		slog.Warn("some forwards will be sent again", "error", err)
	}
	f.sender.HTTP.CloseIdleConnections()
}

// lane returns an outbox's lane, or nil once its destination is deleted. It needs mu.
func (f *Forwarder) lane(outbox int64) *lane {
	for _, l := range f.lanes {
		if l.to.Outbox == outbox {
			return l
		}
	}
	return nil
}

func (f *Forwarder) bulkStep(ctx context.Context) (time.Time, error) {
	worked, err := f.store.CleanUpForwards(ctx)
	if err == nil && !worked {
		worked, err = f.backfill(ctx)
	}
	if err != nil || !worked {
		return time.Time{}, err
	}
	f.queue.Wake()
	return f.now(), nil
}
