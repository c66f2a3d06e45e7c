package relay

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"onceover/tests/harness"
)

func TestABacklogThatDoesNotMoveIsAProblemUntilItMoves(t *testing.T) {
	t.Parallel()
	// The broker reports no error for either, and after the second its consumer counts nothing as waiting.
	for name, block := range map[string]jetstream.ConsumerConfig{
		"a paused consumer": {FilterSubject: requestsSubject, PauseUntil: new(time.Now().Add(time.Hour))},
		"a wrong filter":    {FilterSubject: partSubject("none", 0)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, client := start(t)
			n.running.Stop()
			must(t, client.DeleteConsumer(t.Context(), streamName, consumerName))
			block.Durable = consumerName
			_, err := client.CreateConsumer(t.Context(), streamName, block)
			must(t, err)
			put(t, client, requestsSubject, n.message("a-1"))
			n.Service = NewService(n.config, n.store, n.committer, n.sources, n.refusals)
			n.backlog.limit = time.Millisecond
			n.running.Go(n.Run)

			if status := n.awaitStatus(problemStuck); status.OK || !status.Connected || status.Waiting != 1 {
				t.Errorf("%+v", status)
			}
			must(t, client.DeleteConsumer(t.Context(), streamName, consumerName)) // as the status advises
			n.awaitDeliveries(1)
			harness.Eventually(t, "the status is well", func() bool { return n.Status().OK })
		})
	}
}

func TestOnlyARequestThatStaysTheOldestIsStuck(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	n.running.Stop()
	b, now := backlog{limit: n.backlog.limit}, time.Now()
	expect := func(after time.Duration, want bool, when string) {
		t.Helper()
		now = now.Add(after)
		stream, err := client.Stream(t.Context(), streamName)
		must(t, err)
		if got, err := b.stuck(t.Context(), stream, now); got != want || err != nil {
			t.Fatalf("%s: stuck is %v, %v", when, got, err)
		}
	}
	put(t, client, partSubject("abandoned-1", 0), "part")
	expect(0, false, "only a part")
	expect(time.Hour, false, "only a part, for long")

	put(t, client, requestsSubject, n.message("a-1"))
	expect(0, false, "a new request")
	expect(ackWait, false, "a request that awaits its redelivery")
	put(t, client, requestsSubject, n.message("a-2"))
	expect(stuckAfter, true, "more arrived and none left")

	must(t, client.AwaitMessages(3).DeleteMsg(t.Context(), 2))
	expect(time.Hour, false, "the oldest left")
	expect(stuckAfter, true, "the next one stays")
}
