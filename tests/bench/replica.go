package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"onceover/hooks/platform/bucket/buckettest"
	"onceover/tests/harness"
)

const bucketAway = 30 * time.Millisecond

// replica measures an inbox whose answers wait for a bucket 30 ms away. The bucket is gofakes3, in this process.
func (b *bench) replica(s *scope) {
	bucket := buckettest.New()
	s.Cleanup(bucket.Close)
	bucket.Delay(bucketAway)
	printHead("With a replica", "", "Measured")

	s.within(func(s *scope) {
		in := harness.StartIn(s, s.TempDir(), bucket.Env("small")...)
		var lone []time.Duration
		for n := range 21 {
			time.Sleep(330 * time.Millisecond)
			started := time.Now()
			in.Post(event(fmt.Sprint("lone", n), n, 1000))
			lone = append(lone, time.Since(started))
		}
		printRow("A lone event's answer", millis(median(lone)))
		// For a while after the start, the queue is looked at more often.
		time.Sleep(30 * time.Second)
		before := bucket.Calls.Load()
		time.Sleep(2 * time.Minute)
		printRow("Calls to the bucket while idle, a minute", fmt.Sprint(float64(bucket.Calls.Load()-before)/2))
	})

	s.within(func(s *scope) {
		in := harness.StartIn(s, s.TempDir(), bucket.Env("busy")...)
		in.Post(event(oneID, 0, 1000))
		var runs series
		for range b.rounds {
			got := b.wrk(s, in.Addr, 64, request{path: "/webhook", body: event(newID, 0, 1000)})
			if got.refused > 0 {
				s.Fatalf("%d requests were refused", got.refused)
			}
			runs.add(got)
		}
		printRow("1 KB events over 64 connections, a second", count(median(runs.rates))+" ("+millis(median(runs.p99s))+")")
		printRow("Memory meanwhile", megabytes(peakMemory(in.Process)))
	})
	b.coldStart(s, bucket, b.sizes[len(b.sizes)-1])
}

func (b *bench) coldStart(s *scope, bucket *buckettest.Server, size int) {
	in := harness.StartIn(s, b.filled(s, b.current, size), append(bucket.Env("large"), "ONCEOVER_METRICS_TOKEN="+secret)...)
	await(s, "the replica has been checked", func() bool {
		return !in.With(secret, http.MethodGet, "/metrics", "").Has("replica_checked_timestamp_seconds 0")
	})
	printRow(fmt.Sprintf("Memory to upload and check %s events", count(size)), megabytes(peakMemory(in.Process)))
	in.Stop()
	s.must(os.RemoveAll(in.Dir))

	started := time.Now()
	in.Resume()
	in.Post(event(oneID, 0, 1000))
	printRow("Empty folder to the first 200, with those in the replica", seconds(time.Since(started)))
	await(s, "the inbox is open", func() bool { return in.Exited() || strings.Contains(in.Output(), "Onceover is ready") })
	printRow("And to its pages", seconds(time.Since(started)))
	in.AwaitInt(size+1, eventsStored)
	printRow("Memory meanwhile", megabytes(peakMemory(in.Process)))
}
