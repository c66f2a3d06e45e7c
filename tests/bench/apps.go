package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"onceover/tests/harness"
)

const benchKeys = 10_000

// apps measures what an answer adds to the app's own time, and what order for each key costs.
func (b *bench) apps(s *scope) {
	printHead("In front of an app", "", b.current.name)
	s.within(func(s *scope) {
		direct, through := b.answerTimes(s)
		printRow("The app's answer at 50 a second, direct and through the inbox, medians", millis(direct)+", "+millis(through))
	})
	var unordered, keyed []float64
	for range b.rounds {
		unordered = append(unordered, b.keyedRate(s, ""))
		keyed = append(keyed, b.keyedRate(s, `,"key":".references.order","in_order":true`))
	}
	printRow("Two events for each of "+count(benchKeys)+" orders, unordered, a second", count(median(unordered)))
	printRow("… in order for each, with one order failing throughout", count(median(keyed))+", "+ratio(median(keyed), median(unordered)))
}

func (b *bench) answerTimes(s *scope) (direct, through time.Duration) {
	app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, "the answer")
	}))
	s.Cleanup(app.Close)
	in := b.current.start(s, s.TempDir(), allowLoopback)
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"format":"original","answers":true,"source":%q}`, app.URL, in.Text(`SELECT id FROM sources`)))
	timeOf := func(url string) time.Duration {
		var took []time.Duration
		pace := time.NewTicker(time.Second / 50)
		defer pace.Stop()
		for n := range 50 * b.seconds {
			<-pace.C
			sent := time.Now()
			harness.Must(s, harness.Do(nil, http.MethodPost, url, event(fmt.Sprint("evt_", n), n, 1000))).Exactly("the answer")
			took = append(took, time.Since(sent))
		}
		return median(took)
	}
	return timeOf(app.URL), timeOf(in.URL() + "/webhook")
}

// keyedRate times stored events from the destination's making to the last delivery. The first order's are refused.
func (b *bench) keyedRate(s *scope, more string) (rate float64) {
	s.within(func(s *scope) {
		var taken atomic.Int64
		app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), fmt.Sprintf(`"order_id":%d,`, firstOrder)) {
				w.WriteHeader(http.StatusInternalServerError)
			} else {
				taken.Add(1)
			}
		}))
		s.Cleanup(app.Close)
		in := b.current.start(s, s.TempDir(), allowLoopback)
		for _, eventType := range []string{"order.created", "order.shipped"} {
			items := make([]string, benchKeys)
			for n := range items {
				items[n] = fmt.Sprintf(`{"event_id":"%s-%d","type":%[1]q,"order_id":%[2]d,"note":%q}`, eventType, firstOrder+n, strings.Repeat("lamp ", 180))
			}
			in.Post("[" + strings.Join(items, ",") + "]")
		}
		awaitIndex(s, in.Admin())
		started := time.Now()
		in.Create("destinations", fmt.Sprintf(`{"url":%q,"source":%q,"start_at":"2020-01-01 00:00:00Z"%s}`,
			app.URL, in.Text(`SELECT id FROM sources`), more))
		await(s, "all others are forwarded", func() bool { return taken.Load() == 2*(benchKeys-1) })
		rate = float64(taken.Load()) / time.Since(started).Seconds()
	})
	return rate
}
