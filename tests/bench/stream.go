package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"onceover/tests/harness"
)

const streamReaders = 100

// stream measures how soon an event reaches an app through listen, and what the stream's readers cost senders.
func (b *bench) stream(s *scope) {
	printHead("The stream, with 1 KB events", "", b.current.name)
	s.within(b.listenLatency)
	s.within(b.catchUp)

	slugs := []string{"", "quiet", "default"}
	all := b.interleave(s, len(slugs), func(s *scope, i int) result {
		in := harness.Start(s)
		in.Create("sources", `{"slug":"quiet","preset":"generic"}`)
		if slugs[i] != "" {
			startReaders(s, in, slugs[i])
		}
		return b.measure(s, serverOf(in), usualLoad)
	})
	printSeries("Intake beside readers of the stream", []string{"No reader", "100 waiting on another source", "100 following the loaded source"}, all, 0)
}

func (b *bench) listenLatency(s *scope) {
	arrived := make(chan time.Time, 1)
	app := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		arrived <- time.Now()
	}))
	s.Cleanup(app.Close)
	in := harness.Start(s, "ONCEOVER_WEBHOOK_TOKEN="+secret)
	harness.Listen(s, nil, in.URL(), "--token", in.NewToken("listen", "read"), "--source", "default", "--to", app.URL, "--state", filepath.Join(s.TempDir(), "state"))
	var took []time.Duration
	pace := time.NewTicker(time.Second / 20)
	defer pace.Stop()
	for n := range 20 * b.seconds * b.rounds {
		<-pace.C
		sent := time.Now()
		in.Send("/webhook", event(fmt.Sprint("evt_", n), n, 1000), "Authorization", "Bearer "+secret).Expect(http.StatusOK)
		took = append(took, (<-arrived).Sub(sent))
	}
	slices.Sort(took)
	printRow("Request to an app through listen, median and p99", millis(median(took))+", "+millis(took[len(took)*99/100]))
}

func (b *bench) catchUp(s *scope) {
	in := b.current.start(s, b.filled(s, b.current, backlogSize))
	token, started := in.NewToken("reader", "read"), time.Now()
	for cursor, read := "", int64(0); read < backlogSize; {
		page := in.Stream(token, "limit=1000&after="+cursor).Expect(http.StatusOK, "event_id").Body
		cursor, read = gjson.Get(page, "next").Str, read+gjson.Get(page, "events.#").Int()
	}
	printRow("Stored events read a second, by one reader", count(backlogSize/time.Since(started).Seconds()))
}

// startReaders returns once each has had its first answer. They read until the scope ends, and fail it if refused.
func startReaders(s *scope, in *harness.Inbox, slug string) {
	token, client := in.NewToken("readers", "read"), &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: streamReaders}}
	ctx, stop := context.WithCancel(context.Background())
	var ready, running sync.WaitGroup
	var failed atomic.Int64
	ready.Add(streamReaders)
	for range streamReaders {
		running.Go(func() {
			connected := sync.OnceFunc(ready.Done)
			defer connected()
			for query := "after=end"; ctx.Err() == nil; connected() {
				reply := harness.Do(client, http.MethodGet, in.URL()+"/stream?source="+slug+"&"+query, "", "Authorization", "Bearer "+token)
				query = "wait=60&after=" + gjson.Get(reply.Body, "next").Str
				if reply.Status != http.StatusOK && ctx.Err() == nil {
					failed.Add(1)
					return
				}
			}
		})
	}
	ready.Wait()
	s.Cleanup(func() {
		stop()
		in.Kill()
		running.Wait()
		if failed.Load() > 0 {
			s.Fatalf("%d readers were refused", failed.Load())
		}
	})
}
