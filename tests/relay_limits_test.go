package tests

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

func TestTheStatusPageIsTrueOfABrokerWithLimits(t *testing.T) {
	t.Parallel()
	const allIsWell = "What edges accept is being stored"
	broker := relaytest.Start(t, func(o *server.Options) { o.JetStreamLimits.MaxRequestBatch = 1000 })
	env := "ONCEOVER_NATS_URL=" + broker.URL()
	in := harness.Start(t, env)
	admin := in.Admin()
	relayStartEdge(t, env).post(`{"event_id":"through-an-edge"}`).Exactly(relayQueued)
	admin.Await("/status", allIsWell)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'through-an-edge'`)

	client := relaytest.Connect(t, broker.URL())
	consumer, err := client.Consumer(t.Context(), relaytest.Stream, "inbox")
	if err != nil {
		t.Fatal(err)
	}
	config := consumer.CachedInfo().Config
	config.MaxRequestExpires = 100 * time.Millisecond // shorter than any pull
	if _, err := client.UpdateConsumer(t.Context(), relaytest.Stream, config); err != nil {
		t.Fatal(err)
	}
	admin.Await("/status", "max_expires").Without(allIsWell)
}
