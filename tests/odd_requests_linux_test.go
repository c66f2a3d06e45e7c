package tests

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"sync"
	"testing"

	"onceover/hooks/event/preset/presettest"
	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

// postOdd posts a body compressed, from several senders at once. It may be refused, but must be answered.
func postOdd(t *testing.T, url string, odd presettest.OddBody, senders int) {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = packer.Write([]byte(odd.Body()))
	noError(t, packer.Close())
	var sending sync.WaitGroup
	for range senders {
		sending.Go(func() {
			if reply := harness.Do(nil, http.MethodPost, url, packed.String(), "Content-Type", odd.ContentType, "Content-Encoding", "gzip"); reply.Err != nil {
				t.Error(reply.Err)
			}
		})
	}
	sending.Wait()
}

// Each body goes through an edge and the relay, and then straight to the main node. Only a soak takes more than the first.
func TestOddRequestsStopNeitherIntakeNorTheRelayOnASmallHost(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name          string
		size, senders int
	}{{"largest", 25<<20 - 100, 2}, {"many", 1 << 20, 60}}[:harness.Soak(1, 2)] {
		for _, odd := range presettest.OddBodies(c.size)[:harness.Soak(1, len(presettest.OddBodies(0)))] {
			t.Run(c.name+"/"+odd.Name, func(t *testing.T) {
				env := "ONCEOVER_NATS_URL=" + relaytest.Start(t).URL()
				in := harness.Start(t, env, harness.SmallHost)
				in.Create("sources", `{"slug":"any","preset":"custom","options":{"secret_keys":["pin"],"hash_ignore":["a.b"]}}`)
				edge := relayStartEdge(t, env, harness.SmallHost)
				harness.Eventually(t, "the edge knows the source", func() bool { return edge.do(http.MethodPost, "/webhook/any", "{}").Body == relayQueued })

				for _, path := range []string{"/webhook", "/webhook/any"} {
					postOdd(t, "http://"+edge.Addr+path, odd, c.senders)
				}
				edge.post(`{"event_id":"after"}`).Exactly(relayQueued)
				harness.Eventually(t, "the next event is stored", func() bool {
					return in.Exited() || in.Int(`SELECT count(*) FROM events WHERE event_id = 'after'`) == 1
				})
				if in.Exited() {
					t.Fatal("the main node died")
				}
				in.ExpectInt(0, `SELECT count(*) FROM set_aside`)
				postOdd(t, in.URL()+"/webhook", odd, c.senders)
				harness.Eventually(t, "it takes another event", func() bool { return in.Send("/webhook", `{"event_id":"last"}`).Status == http.StatusOK })
				main, _ := harness.PeakMemory(in.PID())
				peak, _ := harness.PeakMemory(edge.PID())
				t.Logf("memory peaked at %d MB on the edge, and %d MB on the main node", peak/1e6, main/1e6)
			})
		}
	}
}
