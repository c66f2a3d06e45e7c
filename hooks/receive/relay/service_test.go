package relay

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

func start(t *testing.T) (*node, relaytest.Client) {
	t.Helper()
	broker := relaytest.Start(t)
	return startNode(t, configFor(broker.URL())), relaytest.Connect(t, broker.URL())
}

func (n *node) message(id string) string {
	return formatOne(id, n.db.DefaultSource, "default", time.Now())
}

func (n *node) addSource(id, slug string) {
	n.t.Helper()
	n.exec(`INSERT INTO sources (id, slug, preset) VALUES ('` + id + `', '` + slug + `', 'generic')`)
	n.reloadSources()
}

func TestWhatIsDeletedInTheBrokerIsMadeAnew(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	edge := startEdge(t, n.config)
	n.addSource("one", "one") // so that the new bucket's revision is the lower one
	harness.Eventually(t, "the edge has the source", func() bool { return edge.Sources.BySlug("one") != nil })
	old := n.message("old-1")
	put(t, client, requestsSubject, old, jetstream.MsgIDHeader, "old-1")
	client.AwaitMessages(0)

	n.running.Stop()
	must(t, client.DeleteStream(t.Context(), streamName))
	must(t, client.DeleteKeyValue(t.Context(), bucketName))
	n.addSource("two", "two")
	edge.awaitProblem(problemNoStream)
	n.restart(n.config)
	harness.Eventually(t, "the edge takes events for the new source", func() bool { return edge.send("/webhook/two", `{"event_id":"a"}`) == http.StatusOK })
	n.awaitDeliveries(2) // the new stream's first message is not taken for the old one's

	must(t, client.DeleteStream(t.Context(), streamName))
	client.AwaitMessages(0)
	harness.Eventually(t, "the consumer is deleted", func() bool { return client.DeleteConsumer(t.Context(), streamName, consumerName) == nil })
	put(t, client, requestsSubject, old, jetstream.MsgIDHeader, "old-1")
	put(t, client, requestsSubject, n.message("new-1"))
	client.AwaitMessages(0)
	n.expect(3, deliveries)
}

func TestWhatWasFetchedFromADeletedStreamAcknowledgesNothingInTheNewOne(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	resume := n.committer.Suspend()
	put(t, client, requestsSubject, n.message("old-1"))
	n.awaitStatus("safe in the stream")
	must(t, client.DeleteStream(t.Context(), streamName))
	client.AwaitMessages(0)
	put(t, client, requestsSubject, n.message("new-1"))
	harness.Eventually(t, "the new request is fetched", func() bool {
		consumer, err := client.Consumer(t.Context(), streamName, consumerName)
		return err == nil && consumer.CachedInfo().NumAckPending == 1
	})
	resume()
	client.AwaitMessages(0)
	n.expect(1, `SELECT count(*) FROM events WHERE event_id = 'new-1'`)
}

func TestABacklogInAClusterIsStoredOnce(t *testing.T) {
	t.Parallel()
	config := Config{BrokerURL: relaytest.StartAny(t, 3), Replicas: 3, StreamSize: "64MiB"}
	n, client := startNode(t, config), relaytest.Connect(t, config.BrokerURL)
	n.running.Stop()
	const backlog = aheadMessages + 500
	for i := range backlog {
		_, err := client.PublishAsync(requestsSubject, []byte(n.message(fmt.Sprint("run-", i))))
		must(t, err)
	}
	<-client.PublishAsyncComplete()
	n.restart(config)
	client.AwaitMessages(0)
	n.expect(backlog, deliveries)
	n.expect(1, `SELECT count(*) FROM relayed`)
}

func TestRequestsStayInTheStreamWhileTheDatabaseCannotTakeThem(t *testing.T) {
	t.Parallel()
	restore := func(n *node) (end func()) { return n.committer.Suspend() }
	readOnly := func(n *node) (end func()) {
		n.exec(`PRAGMA query_only = ON`)
		return func() { n.exec(`PRAGMA query_only = OFF`) }
	}
	for _, c := range []struct {
		name    string
		fault   func(*node) func()
		damaged int // of the first message
	}{{"a restore", restore, 0}, {"a restore, setting aside", restore, 1}, {"a storage fault", readOnly, 0}, {"a storage fault, setting aside", readOnly, 1}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			n, client := start(t)
			end := c.fault(n)
			put(t, client, requestsSubject, n.message("first-1")[c.damaged:])
			n.awaitStatus("safe in the stream")
			startEdge(t, n.config).post(eventOfSize("large", 600<<10))
			put(t, client, requestsSubject, n.message("a-1"))
			harness.Eventually(t, "the status shows the lag", func() bool { return n.Status().Waiting == 3 })
			client.AwaitMessages(5)
			n.expect(0, deliveries)

			end()
			client.AwaitMessages(0)
			n.expect(3-c.damaged, deliveries)
			n.expect(c.damaged, `SELECT count FROM set_aside_total`)
			n.awaitStatus("is being stored")
		})
	}
}

func TestAMessageThatCannotBeStoredIsSetAsideAndBlocksNothing(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	n.exec(`CREATE TRIGGER picky BEFORE INSERT ON events WHEN new.event_id = 'picky-1' BEGIN SELECT RAISE(ABORT, 'not this one'); END`)
	const incomplete = "the first part"
	put(t, client, partSubject("cut-1", 0), incomplete)
	cases := []struct {
		data, reason string
		header       []string
	}{
		{"", "damaged", nil},
		{"\xff\x00 no JSON", "damaged", []string{jetstream.MsgIDHeader, "a.>", partsHeader, "1"}},
		{`{"version":2,"events":"of another shape"}`, "Upgrade the main node", nil},
		{formatOne("gone-1", "deleted", "shop", time.Now()), `"shop" no longer exists`, nil},
		{n.message("picky-1"), "not this one", nil},
		{incomplete, "missing", []string{jetstream.MsgIDHeader, "cut-1", partsHeader, "9000000000000000000"}},
	}
	for i, c := range cases {
		put(t, client, requestsSubject, c.data, c.header...)
		put(t, client, requestsSubject, n.message(fmt.Sprint("good-", i)))
	}
	client.AwaitMessages(0)
	n.expect(len(cases), deliveries)
	list, err := n.db.LatestRelayDeadLetters(t.Context(), 20)
	if err != nil || len(list) != len(cases) {
		t.Fatal(list, err)
	}
	for i, c := range cases {
		kept := list[len(list)-1-i]
		data, err := n.db.RelayDeadLetter(t.Context(), kept.ID)
		if err != nil || string(data) != c.data || !strings.Contains(kept.Reason, c.reason) || kept.Size != int64(len(data)) {
			t.Errorf("case %d: %+v, %q, %v", i, kept, data, err)
		}
	}

	n.running.Stop()
	n.addSource("heir", "shop")
	n.exec(`DROP TRIGGER picky`)
	for _, want := range []int64{2, 0} {
		if got, err := n.RetryDeadLetters(t.Context()); got != (Retried{Stored: want, Kept: 4}) || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	n.expect(len(cases)+2, deliveries)
	n.expect(1, `SELECT count(*) FROM events WHERE source = 'heir'`)
	must(t, n.db.DeleteRelayDeadLetter(list[0].ID))
	if count, err := n.db.RelayDeadLetterCount(t.Context()); count != 3 || err != nil {
		t.Errorf("%d are left, %v", count, err)
	}
}

func TestAnEventKeepsTheEdgesTimeUnlessThatClockIsWrong(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	n.db.Add(n.db.Arrival("direct"))
	began := time.Now()
	held := began.Add(-time.Minute)
	for id, at := range map[string]time.Time{"held-1": held, "held-2": held,
		"behind-1": time.Unix(0, 0), "ahead-1": began.AddDate(1, 0, 0), "ahead-2": began.Add(time.Minute)} {
		put(t, client, requestsSubject, formatOne(id, n.db.DefaultSource, "default", at))
	}
	n.awaitDeliveries(6)
	n.expect(2, fmt.Sprintf(`SELECT count(*) FROM events WHERE seq > 1 AND unixepoch(created_at) = %d`, held.Unix()))
	n.expect(4, fmt.Sprintf(`SELECT count(*) FROM events WHERE unixepoch(created_at) BETWEEN %d AND %d`, began.Add(-30*time.Second).Unix(), time.Now().Unix()))
}

func TestOnlyThePartsOfAbandonedRequestsAreSweptAway(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	n.running.Stop()
	var sweeper sweeper
	sweep := func(times int, want uint64) {
		t.Helper()
		for range times {
			stream, err := client.Stream(t.Context(), streamName)
			must(t, err)
			must(t, sweeper.step(t.Context(), stream, time.Now()))
		}
		if got := client.Await("the stream answers", func(*jetstream.StreamInfo) bool { return true }).CachedInfo().State.Msgs; got != want {
			t.Fatalf("the stream holds %d messages, want %d", got, want)
		}
	}
	put(t, client, partSubject("abandoned-1", 0), "part")
	put(t, client, partSubject("slow-1", 0), n.message("slow-1"))
	sweep(1, 2)
	put(t, client, requestsSubject, "", jetstream.MsgIDHeader, "slow-1", partsHeader, "1")
	sweep(5, 3)

	n.restart(n.config)
	client.AwaitMessages(1)
	n.expect(1, deliveries)
	put(t, client, partSubject("under-way-1", 0), "part")
	sweep(1, 1)
	sweep(2, 0)
}

func TestSettingsThatCannotBeAppliedDoNotStopTheRelay(t *testing.T) {
	t.Parallel()
	n, client := start(t)
	config := client.AwaitMessages(0).CachedInfo().Config
	config.Discard, config.MaxAge = jetstream.DiscardOld, time.Hour
	_, err := client.UpdateStream(t.Context(), config)
	must(t, err)
	client.Await("an edit that would drop requests is undone", func(info *jetstream.StreamInfo) bool {
		return info.Config.Discard == jetstream.DiscardNew && info.Config.MaxAge == 0
	})

	n.restart(Config{BrokerURL: n.config.BrokerURL, Replicas: 3, StreamSize: "256MiB"})
	if status := n.awaitStatus("ONCEOVER_NATS_REPLICAS"); status.OK || !status.Connected || status.Replicas != 1 {
		t.Errorf("%+v", status)
	}
	put(t, client, requestsSubject, n.message("a-1"))
	n.awaitDeliveries(1)
}

func TestABrokerThatHangsHoldsUpNeitherTheStatusNorAStop(t *testing.T) {
	t.Parallel()
	proxy := startProxy(t, relaytest.Start(t))
	n, edge := startNode(t, configFor(proxy.url)), startEdge(t, configFor(proxy.url))
	proxy.Lock()
	defer proxy.Unlock()
	harness.Eventually(t, "both nodes notice", func() bool { return !n.Status().Connected && edge.Problem() != "" })
	n.running.Stop()
	edge.running.Stop()
}

func TestAConnectionThatIsClosedForGoodIsReplaced(t *testing.T) {
	t.Parallel()
	n, _ := start(t)
	edge := startEdge(t, n.config)
	for _, l := range []*link{n.link, edge.link} {
		(*l.current.Load()).Conn().Close()
	}
	harness.Eventually(t, "the edge accepts again", func() bool { return edge.send("/webhook", `{"event_id":"a"}`) == http.StatusOK })
	n.awaitDeliveries(1)
}
