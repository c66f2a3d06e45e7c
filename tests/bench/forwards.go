package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"onceover/tests/harness"
)

const (
	backlogSize  = 20_000
	backfillSize = 100_000
	// The filter passes every event, so that both runs send as many.
	reshaping = `,"when":"any((.payload.data.total)? | tonumber?; . >= 0)","body":"{id: .event_id, total: .payload.data.total, items: [.payload.data.items[].sku]}"`
)

// forwards measures what routing costs: a filter, the way from a request to a destination, and a backfill.
func (b *bench) forwards(s *scope) {
	var plain, reshaped []float64
	for range b.rounds {
		plain, reshaped = append(plain, b.backlogRate(s, "")), append(reshaped, b.backlogRate(s, reshaping))
	}
	printHead("Forwards of 1 KB events", "", b.current.name)
	printRow("Stored events forwarded a second", count(median(plain)))
	printRow("… with a filter and a reshaping", count(median(reshaped))+", "+ratio(median(reshaped), median(plain)))
	s.within(func(s *scope) { printRow("Request to destination at 50 a second, median", millis(b.latency(s))) })
	s.within(b.backfill)
}

// forwardStored adds a destination that begins with all that is stored.
func forwardStored(in *harness.Inbox, app *receiver, more string) {
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"start_at":"2020-01-01 00:00:00Z"%s}`, app.url, more))
}

func (b *bench) backlogRate(s *scope, more string) (rate float64) {
	s.within(func(s *scope) {
		in, app := b.current.start(s, b.filled(s, b.current, backlogSize), allowLoopback), startReceiver(s)
		started := time.Now()
		forwardStored(in, app, more)
		await(s, "all are forwarded", func() bool { return app.received() == backlogSize })
		rate = backlogSize / app.latest().Sub(started).Seconds()
	})
	return rate
}

func (b *bench) latency(s *scope) time.Duration {
	arrived := make(chan time.Time, 1)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		arrived <- time.Now()
	}))
	s.Cleanup(app.Close)
	in := b.current.start(s, s.TempDir(), allowLoopback)
	addDestination(in, app.URL, "default")
	var took []time.Duration
	pace := time.NewTicker(time.Second / 50)
	defer pace.Stop()
	for n := range 50 * b.seconds {
		<-pace.C
		sent := time.Now()
		in.Post(event(fmt.Sprint("evt_", n), n, 1000))
		took = append(took, (<-arrived).Sub(sent))
	}
	return median(took)
}

// backfill compares the waits of senders at 200 a second before and during one, at an open source that it leaves out.
func (b *bench) backfill(s *scope) {
	const rate, longest = 200, 120
	requests := make([]request, rate*longest)
	for n := range requests {
		requests[n] = request{path: "/webhook", body: event(fmt.Sprint("new_", n), n, 1000)}
	}
	p99 := func(waits []time.Duration) time.Duration { return slices.Max(waits[:len(waits)*99/100]) }
	in, app := b.current.start(s, b.filled(s, b.current, backfillSize), allowLoopback), startReceiver(s)
	before := 10 * rate
	stop := sendSteadily(s, in, requests[:before], rate)
	time.Sleep(10 * time.Second)
	calm := p99(stop())

	stop, started := sendSteadily(s, in, requests[before:], rate), time.Now()
	forwardStored(in, app, "")
	await(s, "all are forwarded", func() bool { return app.received() == backfillSize })
	during := p99(stop())
	printRow("A backfill of "+count(backfillSize), seconds(app.latest().Sub(started)))
	printRow("… peak memory", megabytes(peakMemory(in.Process)))
	printRow("… senders' p99 at 200 a second, before and during", millis(calm)+", "+millis(during)+", "+ratio(during, calm))
}
