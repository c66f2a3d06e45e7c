package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"onceover/tests/harness"
)

// stalled shows what senders feel of a model that never answers and a destination that drops every connection.
func (b *bench) stalled(s *scope) {
	starts := []func(*scope) *harness.Inbox{func(s *scope) *harness.Inbox { return harness.Start(s) }, startStalled}
	all := b.interleave(s, len(starts), func(s *scope, i int) result { return b.measure(s, serverOf(starts[i](s)), usualLoad) })
	printSeries("Background work that is stuck", []string{"No model, no destination", "A hung model and a dead destination"}, all, 0)
}

func startStalled(s *scope) *harness.Inbox {
	var called, forwarded atomic.Bool
	model := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		called.Store(true)
		_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
		<-r.Context().Done()
	}))
	s.Cleanup(model.Close)
	destination := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		forwarded.Store(true)
		panic(http.ErrAbortHandler)
	}))
	s.Cleanup(destination.Close)

	in := harness.Start(s, "ONCEOVER_MODEL=hung", "OPENAI_BASE_URL="+model.URL, "ONCEOVER_MODEL_RPM=0", "ONCEOVER_MODEL_DAILY_LIMIT=0", allowLoopback)
	addDestination(in, destination.URL, "default")
	in.Post(event(oneID, 0, 1000))
	harness.Eventually(s, "the model and the destination are called", func() bool { return called.Load() && forwarded.Load() })
	return in
}
