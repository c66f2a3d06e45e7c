package relay

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

func TestAMessageCarriesAllOfAnArrival(t *testing.T) {
	t.Parallel()
	sent := &inbound.Arrival{SourceID: "s", ReceivedAt: time.UnixMicro(1_700_000_000_000_001), ContentType: "text/plain", Checked: true,
		Head: inbound.Head{Method: "PUT", Query: "a=%ff", Headers: "A: <b>\xff\n"}, Envelope: inbound.Envelope("[\x000\x00]"),
		PreviousSecret: true, RequestID: "run-1", Window: time.Minute, Events: []inbound.Event{
			{ID: "a\n", Type: "t", Summary: "é", Body: []byte("\n\x00\xff"), HappenedAt: time.UnixMicro(0), Test: true, Flag: "f", Fingerprint: -1 << 63, Retry: "r"},
			{ID: "b", FormerID: "sha256:1", SharedID: "s", Question: &inbound.Question{}, Summary: "empty", Worded: true, Body: []byte{}},
		}}
	if fields := reflect.TypeFor[inbound.Arrival]().NumField() + reflect.TypeFor[inbound.Event]().NumField(); fields != 26 { // Fetched never travels
		t.Error("an arrival has a new field: carry it in the message, and add it here")
	}
	pieces, size := inbound.EncodeMessage(sent, sent.RequestID, "slug")
	data := bytes.Join(pieces, nil)
	if got, slug, reason := decode(data); !reflect.DeepEqual(got, sent) || slug != "slug" || len(data) != size {
		t.Errorf("got %+v, %q, %q", got, slug, reason)
	}
	for n := range data {
		if got, _, reason := decode(data[:n]); got != nil || reason == "" {
			t.Fatalf("read a message cut off at byte %d", n)
		}
	}
}

// The messages are as those releases' edges wrote them.
func TestAWaitingMessageOfAnEarlierReleaseIsRead(t *testing.T) {
	t.Parallel()
	const start = `{"version":1,"id":"run-1","source":"s","slug":"shop","received_at":5,"headers":"User-Agent: x\n",` +
		`"events":[{"event_id":"a","summary":"A","size":2,"happened_at":7,"fingerprint":3}]`
	want := &inbound.Arrival{RequestID: "run-1", SourceID: "s", ReceivedAt: time.UnixMicro(5), Head: inbound.Head{Headers: "User-Agent: x\n"},
		Events: []inbound.Event{{ID: "a", Summary: "A", Body: []byte("{}"), HappenedAt: time.UnixMicro(7), Fingerprint: 3}}}
	if got, _, reason := decode([]byte(start + "}\n{}")); !reflect.DeepEqual(got, want) {
		t.Errorf("release 1: got %+v, %q", got, reason)
	}

	want.Head = inbound.Head{Method: "PUT", Query: "a=1", Headers: "User-Agent: x\n"}
	want.Checked, want.Window = true, time.Minute
	const added = `,"head":"UFVUIGE9MQpVc2VyLUFnZW50OiB4Cg==","checked":true,"window":60000000000`
	if got, _, reason := decode([]byte(start + added + "}\n{}")); !reflect.DeepEqual(got, want) {
		t.Errorf("release 2: got %+v, %q", got, reason)
	}

	if pieces, _ := inbound.EncodeMessage(want, "run-1", "shop"); gjson.GetBytes(pieces[0], "headers").Exists() {
		t.Errorf("a new message has its headers twice: %s", pieces[0])
	}
}

func TestTheLargestRequestsGetThroughAndLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	broker := relaytest.Start(t, func(o *server.Options) { o.MaxPayload = 256 << 10 })
	n, edge := startNode(t, configFor(broker.URL())), startEdge(t, configFor(broker.URL()))
	largest := eventOfSize("largest", intake.MaxBody)
	edge.post(largest)
	items := make([]string, 10_000)
	for i := range items {
		items[i] = fmt.Sprintf(`{"event_id":"item %d"}`, i)
	}
	edge.post("[" + strings.Join(items, ",") + "]")
	if status := edge.send("/webhook", largest+" "); status != http.StatusRequestEntityTooLarge {
		t.Errorf("one byte more got %d", status)
	}

	relaytest.Connect(t, broker.URL()).AwaitMessages(0)
	n.expect(10_001, deliveries)
	stored, err := n.db.Unindexed(t.Context(), 10_001, 1<<30)
	must(t, err)
	for i, want := range append([]string{largest}, items...) {
		if got := stored[i].Body.Bytes; string(got) != want {
			t.Fatalf("body %d changed; it has %d bytes", i, len(got))
		}
	}
	if request, err := n.db.Request(t.Context(), stored[1].Body); err != nil || request.Method != http.MethodPost || len(request.Items) != 10_000 {
		t.Errorf("the batch came by %q with %d items: %v", request.Method, len(request.Items), err)
	}
}

func TestAFullStreamRefusesAndDropsNothing(t *testing.T) {
	t.Parallel()
	for _, replicas := range []int{1, 3} {
		t.Run(fmt.Sprint(replicas, " replicas"), func(t *testing.T) {
			t.Parallel()
			config := Config{BrokerURL: relaytest.StartAny(t, replicas), Replicas: replicas, StreamSize: "2MiB"}
			n, edge, client := startNode(t, config), startEdge(t, config), relaytest.Connect(t, config.BrokerURL)
			n.running.Stop()

			if status := edge.send("/webhook", eventOfSize("too large", 3<<20)); status != http.StatusServiceUnavailable {
				t.Fatalf("got %d", status)
			}
			client.AwaitMessages(0)
			edge.awaitProblem("")

			var accepted atomic.Int64
			var senders sync.WaitGroup
			for sender := range 8 {
				senders.Go(func() {
					for i := 0; i < 50 && edge.send("/webhook", eventOfSize(fmt.Sprint(sender, "/", i), 20<<10)) == http.StatusOK; i++ {
						accepted.Add(1)
					}
				})
			}
			senders.Wait()
			if accepted.Load() < 80 || accepted.Load() > 102 {
				t.Fatalf("2 MiB took %d requests of 20 KiB", accepted.Load())
			}
			edge.awaitProblem(problemFull)

			// Nor does a lower limit drop anything.
			resume := n.committer.Suspend()
			config.StreamSize = "1MiB"
			n.restart(config)
			if status := n.awaitStatus("safe in the stream"); status.OK || status.MaxBytes != 2<<20 || status.Bytes < 1<<20 || status.OldestAt.IsZero() {
				t.Errorf("%+v", status)
			}
			harness.Eventually(t, "the status shows the lag", func() bool { return n.Status().Waiting == uint64(accepted.Load()) })
			resume()
			n.awaitDeliveries(int(accepted.Load()))
			edge.awaitProblem("")
			harness.Eventually(t, "the stream has shrunk", func() bool {
				status := n.Status()
				return status.OK && status.MaxBytes == 1<<20 && status.Waiting == 0 && status.ReplicasUp == replicas
			})
		})
	}
}

func TestAPublishThatIsTriedAgainCountsOnce(t *testing.T) {
	t.Parallel()
	broker := relaytest.Start(t)
	proxy, client := startProxy(t, broker), relaytest.Connect(t, broker.URL())
	n, edge := startNode(t, configFor(broker.URL())), startEdge(t, configFor(proxy.url))
	var tries atomic.Int64
	_, err := client.Conn().Subscribe(requestsSubject, func(*nats.Msg) { tries.Add(1) })
	must(t, err)
	must(t, client.Conn().Flush())

	proxy.Lock()
	answer := make(chan int, 1)
	go func() { answer <- edge.send("/webhook", `{"event_id":"a"}`) }()
	harness.Eventually(t, "the edge tries again", func() bool { return tries.Load() >= 2 })
	if len(answer) > 0 {
		t.Error("the edge answered before the stream did")
	}
	proxy.Unlock()
	if status := <-answer; status != http.StatusOK {
		t.Fatalf("got %d", status)
	}
	if last := client.AwaitMessages(0).CachedInfo().State.LastSeq; last != 1 {
		t.Errorf("the stream took %d messages", last)
	}
	n.expect(1, deliveries)
}

func TestWithoutTheStreamAnEdgeAnswers503(t *testing.T) {
	t.Parallel()
	broker := relaytest.Start(t)
	n, edge := startNode(t, configFor(broker.URL())), startEdge(t, configFor(broker.URL()))
	n.running.Stop()
	client := relaytest.Connect(t, broker.URL())
	must(t, client.DeleteStream(t.Context(), streamName))
	edge.awaitProblem(problemNoStream)
	edge.answered.Store(new(time.Now().Add(-longOutage)))
	if status := edge.send("/webhook", `{"event_id":"a"}`); status != http.StatusServiceUnavailable {
		t.Errorf("got %d", status)
	}
}

func TestAReportOfRefusalsThatIsSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	broker := relaytest.Start(t)
	n, client := startNode(t, configFor(broker.URL())), relaytest.Connect(t, broker.URL())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for _, number := range []int{1, 1, 2, 1} {
		_, err := client.Conn().RequestWithContext(ctx, refusalsSubject, fmt.Appendf(nil, `{"version":1,"run":"r","number":%d,"source":"deleted","count":500,
			"latest":[{"at":"2999-01-01T00:00:00Z","status":401,"kind":"token","message":"wrong token"}]}`, number))
		must(t, err)
	}
	must(t, n.refusals.Flush(n.db.SaveRefusals))
	n.expect(1000, `SELECT refusals FROM source_totals WHERE source = '' AND last_refusal_at / 1000 <= unixepoch()`)
}
