package relay

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/receive/relay/relaytest"
)

// expectFlow fails unless an edge's requests, small and large, are all stored and the status is well.
func (n *node) expectFlow() {
	n.t.Helper()
	const small = 25 // more than any of the limits allows at once
	edge, before := startEdge(n.t, n.config), n.count(deliveries)
	for i := range small {
		edge.post(fmt.Sprintf(`{"event_id":"small-%d"}`, i))
	}
	edge.post(eventOfSize("large", 400<<10))
	n.awaitDeliveries(before + small + 1)
	n.awaitStatus("is being stored")
}

func editConsumer(t *testing.T, client relaytest.Client, edit func(*jetstream.ConsumerConfig)) {
	t.Helper()
	consumer, err := client.Consumer(t.Context(), streamName, consumerName)
	must(t, err)
	config := consumer.CachedInfo().Config
	edit(&config)
	_, err = client.UpdateConsumer(t.Context(), streamName, config)
	must(t, err)
}

func TestTheRelayFitsTheBrokersLimits(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(*server.Options){
		"max_request_batch 1000":   func(o *server.Options) { o.JetStreamLimits.MaxRequestBatch = 1000 },
		"max_request_batch 1":      func(o *server.Options) { o.JetStreamLimits.MaxRequestBatch = 1 },
		"max_ack_pending":          func(o *server.Options) { o.JetStreamLimits.MaxAckPending = 10 },
		"duplicate_window":         func(o *server.Options) { o.JetStreamLimits.Duplicates = 10 * time.Second },
		"room for the stream only": func(o *server.Options) { o.JetStreamMaxStore = configFor("").StreamSize.bytes() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := startNode(t, configFor(relaytest.Start(t, limit).URL()))
			n.expectFlow()
			n.restart(n.config)
			n.awaitStatus("is being stored")
		})
	}
}

func TestTheRelayFitsTheAccountsLimits(t *testing.T) {
	t.Parallel()
	broker := relaytest.Start(t)
	config := configFor(broker.URL())
	must(t, broker.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": {
		MaxStore: config.StreamSize.bytes(), MaxStreams: 2, MaxConsumers: 1, MaxAckPending: 10, MaxBytesRequired: true,
	}}))
	startNode(t, config).expectFlow()
}

func TestTheRelayFitsLimitsThatABrokerGainsAtARestart(t *testing.T) {
	t.Parallel()
	var options *server.Options
	broker := relaytest.Start(t, func(o *server.Options) { options = o })
	n := startNode(t, configFor(broker.URL()))
	broker.Stop()
	options.JetStreamLimits = server.JSLimitOpts{MaxRequestBatch: 10, MaxAckPending: 10}
	broker.Resume()
	n.expectFlow()
}

func TestTheRelayFitsLimitsThatItsConsumerIsGiven(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(*jetstream.ConsumerConfig){
		"max_batch":                   func(c *jetstream.ConsumerConfig) { c.MaxRequestBatch = 10 },
		"max_expires":                 func(c *jetstream.ConsumerConfig) { c.MaxRequestExpires = time.Second },
		"max_bytes":                   func(c *jetstream.ConsumerConfig) { c.MaxRequestMaxBytes = 2 << 20 },
		"max_bytes under one message": func(c *jetstream.ConsumerConfig) { c.MaxRequestMaxBytes = 1000 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n, client := start(t)
			n.running.Stop() // or a pull from before the edit would bring the requests
			editConsumer(t, client, limit)
			n.restart(n.config)
			n.expectFlow()
		})
	}
}

func TestALimitThatCannotBeMetShowsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	editConsumer(t, client, func(c *jetstream.ConsumerConfig) { c.MaxRequestExpires = 100 * time.Millisecond })
	if status := n.awaitStatus("max_expires"); status.OK {
		t.Errorf("%+v", status)
	}
	editConsumer(t, client, func(c *jetstream.ConsumerConfig) { c.MaxRequestExpires = 0 })
	n.awaitStatus("is being stored")
	n.expectFlow()
}

func TestARefusedPullEndsTheSessionWithTheBrokersReason(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	n.running.Stop()
	unaware, err := client.Consumer(t.Context(), streamName, consumerName)
	must(t, err)
	editConsumer(t, client, func(c *jetstream.ConsumerConfig) { c.MaxRequestBatch = 10 })

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := n.consume(ctx, unaware); err == nil || !strings.Contains(err.Error(), "Exceeded MaxRequestBatch of 10") {
		t.Fatalf("got %v", err)
	}
}
