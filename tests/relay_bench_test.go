package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

// BenchmarkRelay sends 1 KB events to one edge over 64 connections while the main
// node is down, then starts the main node and times how fast it stores them.
func BenchmarkRelay(b *testing.B) {
	for _, syncAlways := range []bool{false, true} {
		for _, replicas := range []int{1, 3} {
			b.Run(fmt.Sprintf("replicas=%d/sync_always=%v", replicas, syncAlways), func(b *testing.B) {
				url := relaytest.StartAny(b, replicas, func(o *server.Options) { o.SyncAlways = syncAlways })
				relayMeasure(b, "ONCEOVER_NATS_URL="+url, fmt.Sprint("ONCEOVER_NATS_REPLICAS=", replicas))
			})
		}
	}
}

func relayMeasure(b *testing.B, env ...string) {
	in := harness.Start(b, env...)
	url := "http://" + relayStartEdge(b, env...).Addr + "/webhook"
	in.Stop()

	pad, took := strings.Repeat("x", 950), make([]time.Duration, b.N)
	var next atomic.Int64
	var senders sync.WaitGroup
	b.ResetTimer()
	for range 64 {
		senders.Go(func() {
			for i := next.Add(1) - 1; i < int64(b.N); i = next.Add(1) - 1 {
				sent := time.Now()
				if reply := harness.Do(nil, http.MethodPost, url, fmt.Sprintf(`{"event_id":"e%d","text":"item added","pad":"%s"}`, i, pad)); reply.Body != relayQueued {
					b.Errorf("%d %s %v", reply.Status, reply.Body, reply.Err)
					return
				}
				took[i] = time.Since(sent)
			}
		})
	}
	senders.Wait()
	b.StopTimer()
	if b.Failed() {
		return
	}
	slices.Sort(took)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "answers/s")
	b.ReportMetric(took[b.N*99/100].Seconds()*1000, "p99-ms")

	in.Resume()
	resumed := time.Now()
	in.AwaitInt(b.N, `SELECT coalesce(sum(events), 0) FROM source_totals`)
	b.ReportMetric(float64(b.N)/time.Since(resumed).Seconds(), "stored/s")
}
