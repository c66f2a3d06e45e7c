// Package forward hands each event on to its destinations: at least once, and every time under the same id.
//
// Four loops share the work. The router (router.go) reads the log and adds forwards. The queue (queue.go)
// stores results, and reads what is due into one lane for each destination. The send loop (send.go) takes
// from the lanes, and never waits for a sync. The bulk loop does backfills and retries in small steps.
// Nothing in memory needs to outlive the process: a forward is due until its result is on disk.
package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"onceover/hooks/deliver/jq"
	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// jqChildren is how many expressions the lanes and the pages run at once.
const jqChildren = 3

// Config is what the operator chooses for all destinations.
type Config struct {
	Allow guard.Allowed `env:"ONCEOVER_FORWARD_ALLOW"`
	Proxy httpclient.Proxy
	// Timeout bounds one try, which also gets a second for each MiB that it sends.
	Timeout time.Duration `env:"ONCEOVER_FORWARD_TIMEOUT" envDefault:"15s"`
	// JQMemory is how many MB one filter or reshaping may use on one event.
	JQMemory int `env:"ONCEOVER_JQ_MEMORY_MB" envDefault:"128"`
}

// Check returns an error that names the variable at fault.
func (c Config) Check() error {
	if c.Timeout <= 0 {
		return errors.New("ONCEOVER_FORWARD_TIMEOUT must be longer than 0, such as 15s")
	}
	if c.JQMemory < 32 || c.JQMemory > 1<<20 {
		return errors.New("ONCEOVER_JQ_MEMORY_MB must be a number of megabytes from 32 up, such as 128")
	}
	return c.Proxy.Check()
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
	// routerJQ is apart from the sender's, so that routing never waits for a lane's slow expression.
	routerJQ *jq.Runner
	now      func() time.Time

	router, queue, sending, bulk *worker.Loop
	passedOver                   time.Duration // monotonic; only the router uses it

	// syncing orders the exchanges between lanes and the database, so that an
	// older reading of a destination never replaces a newer one. Take it before mu.
	syncing sync.Mutex

	mu      sync.Mutex            // guards what follows, and every lane
	lanes   []*lane               // by outbox
	turn    int                   // the lane that was served last
	results []store.ForwardResult // not on disk yet
	stalls  map[string]error      // the result of each job's latest step
	calls   map[int64]*call       // by seq

	// open ends, and with it every call, when the forwarder is closed.
	open    context.Context
	close   context.CancelFunc
	calling sync.WaitGroup
}

// New returns a forwarder whose loops are made by loop. The caller calls Reload,
// runs the loops, and calls Close once they have stopped.
func New(s *store.Store, config Config, deps Deps, loop func(worker.Job) *worker.Loop) *Forwarder {
	jqMemory := int64(config.JQMemory) * 1e6
	f := &Forwarder{store: s, deps: deps, now: s.Clock.Now, stalls: map[string]error{}, calls: map[int64]*call{}}
	f.open, f.close = context.WithCancel(context.Background())
	f.routerJQ = jq.NewRunner(1, jqMemory)
	f.sender = &kind.Sender{
		Store: s, Source: deps.Source, Address: deps.Address, JQ: jq.NewRunner(jqChildren, jqMemory),
		Mailer: deps.Mailer, Timeout: config.Timeout,
		HTTP: httpclient.NewApps(httpclient.Guarded(config.Allow, httpclient.Options{
			ConnectTimeout: config.Timeout, IdleTimeout: 30 * time.Second, IdlePerHost: MaxConcurrency, NoCompression: true,
			Proxy: config.Proxy,
		})),
	}
	router := f.job("router", f.route)
	router.Oldest, router.Meanwhile = s.OldestUnrouted, f.routeFew
	f.router = loop(router)
	queue := f.job("forward queue", f.saveAndRefill)
	queue.Meanwhile = f.refillFew
	f.queue = loop(queue)
	// Each lane has its own limit. A shared one would let hanging destinations use it up.
	f.sending = loop(worker.Job{Name: "forward", Concurrency: math.MaxInt32, Claim: f.claim})
	f.bulk = loop(f.job("forward bulk", f.bulkStep))
	return f
}

// job returns a step's job, and notes whether it is failing, so that no destination then reads as working.
func (f *Forwarder) job(name string, step func(context.Context) (time.Time, error)) worker.Job {
	return worker.Step(name, worker.Yielding, func(ctx context.Context) (next time.Time, err error) {
		err = errPanicked // unless step returns
		defer func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.stalls[name] = err
		}()
		return step(ctx)
	})
}

// stall returns why forwarding cannot go on, or nil.
func (f *Forwarder) stall() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(f.stalls)) {
		if err := f.stalls[name]; err != nil {
			return err
		}
	}
	return nil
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
	f.router.Wake()
	f.queue.Wake()
	f.bulk.Wake()
	return nil
}

// Close stores the last results, so that a clean stop sends nothing twice.
func (f *Forwarder) Close() {
	f.mu.Lock()
	f.close()
	f.mu.Unlock()
	f.calling.Wait()
	if err := f.save(); err != nil {
		slog.Warn("some forwards will be sent again", "error", err)
	}
	f.sender.HTTP.CloseIdleConnections()
	f.sender.JQ.Close()
	f.routerJQ.Close()
}

// lane returns an outbox's lane, or nil once its destination is deleted. It needs mu.
func (f *Forwarder) lane(outbox int64) *lane {
	i, found := slices.BinarySearchFunc(f.lanes, outbox, func(l *lane, id int64) int { return cmp.Compare(l.outbox, id) })
	if !found {
		return nil
	}
	return f.lanes[i]
}

func (f *Forwarder) bulkStep(ctx context.Context) (time.Time, error) {
	worked, err := f.store.CleanUpForwards(ctx)
	if err == nil && !worked {
		worked, err = f.store.DissolveLines(ctx)
	}
	if err == nil && !worked {
		worked, err = f.backfill(ctx)
	}
	if err != nil || !worked {
		return time.Time{}, err
	}
	f.queue.Wake()
	f.router.Wake() // it may be waiting for a backfill
	return f.now(), nil
}
