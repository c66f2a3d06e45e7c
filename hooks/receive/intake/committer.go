package intake

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	// A group is the requests of one commit.
	// It ends past either size, so that small events never wait for many large ones.
	maxGroupBytes  = 8 << 20
	maxGroupEvents = 10_000
	// maxWaiting bounds the requests behind a stalled disk; more are answered 503.
	maxWaiting = 4096
	// lateAnswer is how long an answer must take to be noted on its delivery.
	lateAnswer = 250 * time.Millisecond
)

var (
	errSuspended = errors.New("intake is suspended")
	errBacklog   = errors.New("too many requests are waiting for the disk")
)

// Committer is the one writer of events. It takes whatever requests are waiting, with no timer, and stores
// them with one sync (a group commit). A lone request waits for nobody, and under load many share the cost
// of the sync.
type Committer struct {
	// Durable, if set, must also return nil before a receipt is given. Commits go on while it waits.
	Durable func() error

	store     *store.Store
	withModel atomic.Bool
	stored    func()

	mu        sync.Mutex
	waiting   []*request
	late      []store.LateAnswer
	suspended int
	accepting sync.WaitGroup // requests that are waiting or being written

	wake     worker.Signal
	stopping atomic.Bool
	load     load
	complain rate.Sometimes
}

type request struct {
	arrival *store.Packed
	receipt chan store.Receipt
}

// NewCommitter returns a committer whose new events wait for the model when
// withModel is set. It calls stored, which must not block, after each commit.
func NewCommitter(s *store.Store, withModel bool, stored func()) *Committer {
	c := &Committer{
		store: s, stored: stored, wake: worker.NewSignal(), complain: rate.Sometimes{Interval: 5 * time.Second},
	}
	c.UseModel(withModel)
	return c
}

// UseModel changes whether new events wait for the model.
func (c *Committer) UseModel(on bool) { c.withModel.Store(on) }

// Accept implements Sink.
func (c *Committer) Accept(ctx context.Context, arrival *inbound.Arrival) store.Receipt {
	receipt := c.AcceptAll([]*inbound.Arrival{arrival})[0]
	took := c.store.Clock.Now().Sub(arrival.ReceivedAt)
	hungUp := ctx.Err() != nil && !c.stopping.Load()
	if receipt.Err == nil && (hungUp || took >= lateAnswer) {
		c.mu.Lock()
		c.late = append(c.late, store.LateAnswer{
			Deliveries: receipt.Deliveries, ReceivedAt: arrival.ReceivedAt, Took: took, HungUp: hungUp,
		})
		c.mu.Unlock()
		c.wake.Send()
	}
	return receipt
}

// AcceptAll stores arrivals in their order, and returns a receipt for each.
func (c *Committer) AcceptAll(arrivals []*inbound.Arrival) []store.Receipt {
	receipts := make([]store.Receipt, len(arrivals))
	requests := make([]*request, len(arrivals))
	for i, arrival := range arrivals {
		requests[i] = &request{arrival: store.Pack(arrival), receipt: make(chan store.Receipt, 1)}
	}
	if err := c.enqueue(requests); err != nil {
		for i := range receipts {
			receipts[i].Err = err
		}
		return receipts
	}
	defer c.accepting.Done()
	for i, r := range requests {
		receipts[i] = <-r.receipt
	}
	if c.Durable == nil {
		return receipts
	}
	err := c.Durable()
	for i := range receipts {
		receipts[i].Err = cmp.Or(receipts[i].Err, err)
	}
	return receipts
}

func (c *Committer) enqueue(requests []*request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.suspended > 0:
		return errSuspended
	case len(c.waiting) >= maxWaiting:
		return errBacklog
	}
	c.accepting.Add(1)
	c.waiting = append(c.waiting, requests...)
	c.wake.Send()
	return nil
}

// Suspend refuses new arrivals until resume is called, and returns once those
// already taken are on disk.
func (c *Committer) Suspend() (resume func()) {
	c.mu.Lock()
	c.suspended++
	c.mu.Unlock()
	c.accepting.Wait()
	return func() {
		c.mu.Lock()
		c.suspended--
		c.mu.Unlock()
	}
}

// Suspended reports whether arrivals are being refused on purpose.
func (c *Committer) Suspended() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.suspended > 0
}

// Stopping says that the server is about to end every request's context, which
// must not be taken for senders hanging up.
func (c *Committer) Stopping() { c.stopping.Store(true) }

// Busy reports whether senders keep the writer so busy that other work should yield.
func (c *Committer) Busy() bool { return c.load.high(c.store.Clock.Monotonic()) }

// Run commits until ctx ends. It then refuses new arrivals and finishes the rest.
func (c *Committer) Run(ctx context.Context) {
	for {
		select {
		case <-c.wake:
			c.drain()
		case <-ctx.Done():
			c.mu.Lock()
			c.suspended++
			c.mu.Unlock()
			c.drain()
			return
		}
	}
}

// drain commits group after group, until nothing is waiting.
func (c *Committer) drain() {
	for {
		runtime.Gosched() // on one core, requests that are ready would otherwise each get a commit of their own
		group, late := c.take()
		if len(group) == 0 && len(late) == 0 {
			return
		}
		if len(group) > 0 {
			c.commit(group)
		}
		if len(late) > 0 {
			if err := c.store.NoteLateAnswers(late); err != nil {
				c.complain.Do(func() { slog.Warn("could not note slow answers", "error", err) })
			}
		}
	}
}

// take removes the next group from the queue, with the slow answers that are still to be recorded.
func (c *Committer) take() (group []*request, late []store.LateAnswer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n, bytes, events := 0, 0, 0
	for n < len(c.waiting) && bytes < maxGroupBytes && events < maxGroupEvents {
		for _, e := range c.waiting[n].arrival.Events {
			bytes += len(e.Body)
			events++
		}
		n++
	}
	// The rest is copied, so that no old array keeps an answered body alive.
	group = c.waiting[:n]
	c.waiting = append([]*request(nil), c.waiting[n:]...)
	late, c.late = c.late, nil
	return group, late
}

// commit stores a group, and hands each waiting request its receipt.
func (c *Committer) commit(group []*request) {
	arrivals := make([]*store.Packed, len(group))
	for i, r := range group {
		arrivals[i] = r.arrival
	}
	receipts, worked := c.store.Accept(arrivals, c.withModel.Load())
	for i, receipt := range receipts {
		group[i].receipt <- receipt
		if receipt.Err != nil && !errors.Is(receipt.Err, store.ErrSourceGone) {
			c.complain.Do(func() { slog.Error("could not store an event; answering 503", "error", receipt.Err) })
		}
	}
	c.load.add(worked, c.store.Clock.Monotonic())
	c.stored()
}
