package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"onceover/tests/harness"
)

const orderConnections = 64

// ordersRow follows orders from the first request until all are forwarded and searchable.
func (b *bench) ordersRow(s *scope) []line {
	orders, raw := signedOrders(s, 0, b.orders), 0
	for _, o := range orders {
		raw += len(o.body)
	}
	return b.sideBySide(s, func(s *scope, program binary) []figure {
		dir := s.TempDir()
		in, took := takeOrders(s, program, dir, startReceiver(s), orders)
		in.Stop()
		n, used := float64(len(orders)), float64(usedBytes(s, dir))
		return []figure{
			{fmt.Sprintf("%s orders of %.1f KB sent, forwarded and searchable, a second", count(n), float64(raw)/n/1000), n / max(took.forwarded, took.searchable).Seconds()},
			{"… all answered after, s", took.answered.Seconds()},
			{"… all forwarded after, s", took.forwarded.Seconds()},
			{"… all searchable after, s", took.searchable.Seconds()},
			{"… all in their stories, with their money, after, s", took.totalled.Seconds()},
			{"Used pages against the raw bodies", used / float64(raw)},
			{"… bytes an order", used / n},
		}
	})
}

// stages are times since the first request.
type stages struct{ answered, forwarded, searchable, totalled time.Duration }

// takeOrders starts a new inbox in dir, and returns it once it has done all its work on the orders.
func takeOrders(s *scope, program binary, dir string, app *receiver, orders []request) (in *harness.Inbox, took stages) {
	in = program.start(s, dir, allowLoopback)
	in.Create("sources", fmt.Sprintf(`{"slug":%q,"preset":"shopify","secret":%q}`, shopifySlug, secret))
	addDestination(in, app.url, shopifySlug)
	admin, replies := in.Admin(), make([]harness.Reply, len(orders))

	started := time.Now()
	var taken atomic.Int64
	var senders sync.WaitGroup
	for range orderConnections {
		senders.Go(func() {
			for n := int(taken.Add(1)) - 1; n < len(orders); n = int(taken.Add(1)) - 1 {
				replies[n] = orders[n].send(in)
			}
		})
	}
	senders.Wait()
	took.answered = time.Since(started)
	for _, reply := range replies {
		harness.Must(s, reply).Expect(http.StatusOK)
	}
	awaitIndex(s, admin)
	took.searchable = time.Since(started)
	await(s, "the stories have their money", func() bool { return !admin.Get("/stories/none").Has(catchingUp) })
	took.totalled = time.Since(started)
	for n := max(0, len(orders)-3); n < len(orders); n++ {
		expectFound(admin, n)
	}
	await(s, "every order is forwarded", func() bool { return app.received() == len(orders) })
	took.forwarded = app.latest().Sub(started)

	in.ExpectInt(len(orders), eventsStored)
	return in, took
}

// send is safe to call from any goroutine.
func (r request) send(in *harness.Inbox) harness.Reply {
	return harness.Do(nil, http.MethodPost, in.URL()+r.path, r.body, r.header...)
}

// receiver is a destination that accepts everything, and counts a repeated forward once.
type receiver struct {
	url string

	mu   sync.Mutex
	seen map[string]bool
	last time.Time
}

func startReceiver(s *scope) *receiver {
	r := &receiver{seen: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, forward *http.Request) {
		_, _ = io.Copy(io.Discard, forward.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		if id := forward.Header.Get("Webhook-Id"); !r.seen[id] {
			r.seen[id], r.last = true, time.Now()
		}
	}))
	s.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) received() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.seen)
}

// latest returns when the last new forward arrived.
func (r *receiver) latest() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}
