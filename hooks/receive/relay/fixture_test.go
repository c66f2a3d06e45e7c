package relay

import (
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay/relaytest"
	"onceover/hooks/source"
	"onceover/hooks/store/storetest"
	"onceover/tests/harness"
	"onceover/tests/suite"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	// These tests mostly wait for the relay's next look at the broker, so more can run than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	suite.Main(m)
}

func configFor(url string) Config { return Config{BrokerURL: url, Replicas: 1, StreamSize: "256MiB"} }

// node is a main node without its HTTP server.
type node struct {
	*Service
	t       testing.TB
	db      *storetest.DB
	running worker.Group
}

func newNode(t testing.TB, config Config) *node {
	t.Helper()
	n := &node{t: t, db: storetest.New(t)}
	committer := intake.NewCommitter(n.db.Store, false, func() {})
	var writing worker.Group
	writing.Go(committer.Run)
	t.Cleanup(writing.Stop)
	t.Cleanup(n.running.Stop)
	n.Service = NewService(config, n.db.Store, committer, &source.Set{}, &intake.Refusals{})
	n.reloadSources()
	return n
}

func startNode(t testing.TB, config Config) *node {
	t.Helper()
	n := newNode(t, config)
	n.running.Go(n.Run)
	n.awaitStatus("is being stored")
	return n
}

// restart runs a new service on the same database.
func (n *node) restart(config Config) {
	n.running.Stop()
	n.Service = NewService(config, n.store, n.committer, n.sources, n.refusals)
	n.running.Go(n.Run)
}

func (n *node) reloadSources() {
	n.t.Helper()
	rows, err := n.db.Sources(n.t.Context())
	must(n.t, err)
	must(n.t, n.sources.Replace(rows))
	n.SourcesChanged()
}

func (n *node) awaitStatus(text string) (status Status) {
	n.t.Helper()
	defer func() {
		if n.t.Failed() {
			n.t.Logf("the last status: %+v", status)
		}
	}()
	harness.Eventually(n.t, "the status says "+text, func() bool {
		status = n.Status()
		return strings.Contains(status.Sentence, text)
	})
	return status
}

func (n *node) exec(query string) {
	n.t.Helper()
	_, err := n.db.App.NonconcurrentDB().NewQuery(query).Execute()
	must(n.t, err)
}

func (n *node) count(query string) (count int) {
	n.t.Helper()
	must(n.t, n.db.App.DB().NewQuery(query).Row(&count))
	return count
}

func (n *node) expect(want int, query string) {
	n.t.Helper()
	if got := n.count(query); got != want {
		n.t.Fatalf("%s: got %d, want %d", query, got, want)
	}
}

const deliveries = `SELECT coalesce(sum(events + duplicates), 0) FROM source_totals`

func (n *node) awaitDeliveries(want int) {
	n.t.Helper()
	harness.Eventually(n.t, fmt.Sprint(want, " deliveries are stored"), func() bool { return n.count(deliveries) >= want })
	n.expect(want, deliveries)
}

// door is an edge with its intake handler.
type door struct {
	*Edge
	t       testing.TB
	handler http.Handler
	running worker.Group
}

func startEdge(t testing.TB, config Config) *door {
	t.Helper()
	d := &door{Edge: NewEdge(config), t: t}
	d.handler = (&intake.Handler{Memory: memory.New(intake.MaxBody), Clock: &clock.Clock{}, Sources: &d.Sources, Sink: d.Edge, Refusals: &d.Refusals}).Before(http.NotFoundHandler())
	d.running.Go(d.Run)
	t.Cleanup(d.running.Stop)
	d.awaitProblem("")
	return d
}

func (d *door) awaitProblem(want string) {
	d.t.Helper()
	harness.Eventually(d.t, fmt.Sprintf("the edge's problem is %q", want), func() bool { return d.Problem() == want })
}

func (d *door) send(path, body string) int {
	recorder := httptest.NewRecorder()
	request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	request.RemoteAddr = "127.0.0.1:1234"
	d.handler.ServeHTTP(recorder, request)
	return recorder.Code
}

func (d *door) post(body string) {
	d.t.Helper()
	if status := d.send("/webhook", body); status != http.StatusOK {
		d.t.Fatalf("the edge answered %d", status)
	}
}

func eventOfSize(id string, size int) string {
	head := `{"event_id":"` + id + `","pad":"`
	return head + strings.Repeat("0123456", size/7)[:size-len(head)-2] + `"}`
}

// formatOne is a message as the first release's edges write it. Every later release must read it.
func formatOne(id, sourceID, slug string, receivedAt time.Time) string {
	return fmt.Sprintf(`{"version":1,"id":%[1]q,"source":%q,"slug":%q,"received_at":%d,"added_later":true,`+
		`"events":[{"event_id":%[1]q,"summary":"A line","size":2,"fingerprint":7}]}`+"\n{}", id, sourceID, slug, receivedAt.UnixMicro())
}

func put(t testing.TB, client relaytest.Client, subject, data string, header ...string) {
	t.Helper()
	message := &nats.Msg{Subject: subject, Data: []byte(data), Header: nats.Header{}}
	for i := 0; i < len(header); i += 2 {
		message.Header.Set(header[i], header[i+1])
	}
	_, err := client.PublishMsg(t.Context(), message)
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// proxy passes connections to a broker, and holds its answers back while locked.
type proxy struct {
	sync.RWMutex
	url string
}

func startProxy(t *testing.T, broker *relaytest.Broker) *proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	p := &proxy{url: "nats://" + listener.Addr().String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.pass(client, broker.Addr())
		}
	}()
	return p
}

func (p *proxy) pass(client net.Conn, address string) {
	defer client.Close()
	broker, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer broker.Close()
	go func() { _, _ = io.Copy(heldWriter{p, client}, broker) }()
	_, _ = io.Copy(broker, client)
}

type heldWriter struct {
	proxy *proxy
	to    io.Writer
}

func (w heldWriter) Write(data []byte) (int, error) {
	w.proxy.RLock()
	defer w.proxy.RUnlock()
	return w.to.Write(data)
}
