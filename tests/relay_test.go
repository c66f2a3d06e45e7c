package tests

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

const relayQueued = `{"ok":true,"queued":true}`

// relayEdge is one run of onceover edge.
type relayEdge struct {
	*harness.Process
	t   testing.TB
	dir string
}

func relayLaunchEdge(t testing.TB, env ...string) relayEdge {
	t.Helper()
	command := harness.Command(env, "edge", "--http", "127.0.0.1:0")
	command.Dir = t.TempDir()
	return relayEdge{harness.Launch(t, command), t, command.Dir}
}

// relayStartEdge returns an edge that is ready for senders.
func relayStartEdge(t testing.TB, env ...string) relayEdge {
	t.Helper()
	edge := relayLaunchEdge(t, env...)
	edge.awaitHealth(`"ok":true`)
	return edge
}

func (e relayEdge) do(method, path, body string, header ...string) harness.Reply {
	e.t.Helper()
	return harness.Must(e.t, harness.Do(nil, method, "http://"+e.Addr+path, body, header...))
}

func (e relayEdge) post(body string) harness.Reply {
	e.t.Helper()
	return e.do(http.MethodPost, "/webhook", body)
}

func (e relayEdge) awaitHealth(text string) (reply harness.Reply) {
	e.t.Helper()
	harness.Eventually(e.t, "the edge's health says "+text, func() bool {
		reply = e.do(http.MethodGet, "/healthz", "")
		return reply.Has(text)
	})
	return reply
}

func relayGitHubHeaders(secret, delivery, body string) []string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return []string{"X-GitHub-Event", "ping", "X-GitHub-Delivery", delivery, "X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil))}
}

func TestAnEdgeAcceptsWhileTheMainNodeIsDown(t *testing.T) {
	t.Parallel()
	broker := relaytest.Start(t)
	env := "ONCEOVER_NATS_URL=" + broker.URL()
	in := harness.Start(t, env)
	github := in.Create("sources", `{"slug":"gh","preset":"github","secret":"first secret"}`)
	const ping = "{ \"zen\":  \"caf\\u00e9 <b>\" }\n"
	first := relayStartEdge(t, env)
	harness.Eventually(t, "the edge knows the source", func() bool {
		return first.do(http.MethodPost, "/webhook/gh", ping, relayGitHubHeaders("first secret", "g1", ping)...).Body == relayQueued
	})
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'g1'`)
	in.ExpectBody("g1", ping)
	in.Stop()

	edge := relayStartEdge(t, env, "ONCEOVER_METRICS_TOKEN=scrape")
	before := time.Now()
	edge.post(`{"event_id":"a","text":"while down"}`).Exactly(relayQueued)
	edge.post(`[{"event_id":"a","text":"while down"},{"event_id":"b"}]`).Exactly(relayQueued)
	after := time.Now()
	for range 30 {
		edge.do(http.MethodPost, "/webhook/gh", ping, relayGitHubHeaders("wrong", "g2", ping)...).Expect(http.StatusUnauthorized)
	}
	edge.do(http.MethodGet, "/login", "").Expect(http.StatusNotFound, "main node")
	edge.do(http.MethodGet, "/metrics", "").Expect(http.StatusUnauthorized)
	edge.do(http.MethodGet, "/metrics", "", "Authorization", "Bearer scrape").Expect(http.StatusOK, `onceover_answers_total{status="401"} 30`)
	client := relaytest.Connect(t, broker.URL())
	client.AwaitMessages(2) // and none for the refusals

	in.Resume()
	client.AwaitMessages(0)
	in.ExpectInt(1, `SELECT duplicate_count FROM events WHERE event_id = 'a' AND summary = 'while down'`)
	in.ExpectInt(2, `SELECT count(*) FROM events WHERE unixepoch(created_at, 'subsec') * 1e6 BETWEEN ? - 1000 AND ?`, before.UnixMicro(), after.UnixMicro())
	in.AwaitInt(30, `SELECT refusals FROM source_totals WHERE source = ?`, github)
	in.ExpectConsistent()

	in.API(http.MethodPatch, "/collections/sources/records/"+github, `{"archived":true}`).Expect(http.StatusOK)
	harness.Eventually(t, "the edge knows that the source is archived", func() bool { return edge.do(http.MethodPost, "/webhook/gh", ping).Has("archived") })
	edge.Stop()
	if files, _ := filepath.Glob(filepath.Join(edge.dir, "*")); len(files) > 0 {
		t.Errorf("the edge wrote %v", files)
	}
}

// relayLoad is a sender that tries each event at one edge after the other until it is acknowledged.
type relayLoad struct {
	edges        [2]atomic.Pointer[relayEdge]
	acknowledged atomic.Int64
	retries      atomic.Int64
	stop         func()
}

func (l *relayLoad) start(t *testing.T) {
	var senders sync.WaitGroup
	var next atomic.Int64
	var stopping atomic.Bool
	for range 8 {
		senders.Go(func() {
			for !stopping.Load() {
				n := next.Add(1)
				text := "small"
				if n%200 == 0 {
					text = strings.Repeat("large ", 200_000)
				}
				body := fmt.Sprintf(`{"event_id":"e%d","text":"%s"}`, n, text)
				for try := n; harness.Do(nil, http.MethodPost, "http://"+l.edges[try%2].Load().Addr+"/webhook", body).Body != relayQueued; try++ {
					l.retries.Add(1)
					if t.Context().Err() != nil {
						return
					}
					time.Sleep(10 * time.Millisecond)
				}
				l.acknowledged.Add(1)
			}
		})
	}
	l.stop = func() {
		stopping.Store(true)
		senders.Wait()
	}
	t.Cleanup(l.stop)
}

func (l *relayLoad) awaitMore(t *testing.T) {
	t.Helper()
	want := l.acknowledged.Load() + 300
	harness.Eventually(t, "more events are acknowledged", func() bool { return l.acknowledged.Load() >= want })
}

func TestEveryAcknowledgedEventIsStoredOnceWhateverIsKilled(t *testing.T) {
	t.Parallel()
	cluster := relaytest.StartCluster(t, 3)
	env := []string{"ONCEOVER_NATS_URL=" + cluster.URL(), "ONCEOVER_NATS_REPLICAS=3"}
	in := harness.Start(t, env...)
	var load relayLoad
	for i := range load.edges {
		load.edges[i].Store(new(relayStartEdge(t, env...)))
	}
	load.start(t)
	load.awaitMore(t)

	in.Kill()
	load.awaitMore(t)
	in.Resume()
	load.awaitMore(t)

	load.edges[0].Load().Kill()
	load.awaitMore(t)
	load.edges[0].Store(new(relayStartEdge(t, env...)))

	leader := cluster.Leader(t)
	leader.Stop()
	load.awaitMore(t)
	leader.Resume()
	load.awaitMore(t)

	load.stop()
	sent := int(load.acknowledged.Load())
	in.AwaitInt(sent, `SELECT count(*) FROM events`)
	stream := relaytest.Connect(t, cluster.URL()).Await("the stream has three replicas", func(info *jetstream.StreamInfo) bool { return info.Config.Replicas == 3 })
	harness.Eventually(t, "no request waits", func() bool {
		consumer, err := stream.Consumer(t.Context(), "inbox")
		return err == nil && consumer.CachedInfo().NumPending == 0 && consumer.CachedInfo().NumAckPending == 0
	})
	in.ExpectInt(sent, `SELECT count(DISTINCT event_id) FROM events WHERE CAST(substr(event_id, 2) AS INTEGER) BETWEEN 1 AND ?`, sent)
	in.ExpectInt(0, `SELECT count(*) FROM set_aside`)
	// Only a request that was cut off in flight can have been sent twice: one for each sender and fault.
	if duplicates := in.Int(`SELECT sum(duplicate_count) FROM events`); duplicates > min(16, int(load.retries.Load())) {
		t.Errorf("%d duplicates after %d retries", duplicates, load.retries.Load())
	}
	in.ExpectConsistent()
}

func TestAKillBetweenCommitAndAcknowledgementChangesNoCount(t *testing.T) {
	t.Parallel()
	// The broker drops the acknowledgements of the user "mute", so the kill cannot come too late.
	broker := relaytest.Start(t, func(o *server.Options) {
		o.NoAuthUser = "anyone"
		o.Users = []*server.User{{Username: "anyone", Password: "x"}, {Username: "mute", Password: "x",
			Permissions: &server.Permissions{Publish: &server.SubjectPermission{Deny: []string{"$JS.ACK.>"}}}}}
	})
	env := "ONCEOVER_NATS_URL=" + broker.URL()
	in := harness.Start(t, "ONCEOVER_NATS_URL=nats://mute:x@"+broker.Addr())
	edge := relayStartEdge(t, env)
	edge.post(`{"event_id":"a"}`).Exactly(relayQueued)
	edge.post(`{"event_id":"a"}`).Exactly(relayQueued)
	edge.post(`{"event_id":"large","text":"` + strings.Repeat("x", 2<<20) + `"}`).Exactly(relayQueued)
	const deliveries = `SELECT count(*) + coalesce(sum(duplicate_count), 0) FROM events`
	in.AwaitInt(3, deliveries)
	client := relaytest.Connect(t, broker.URL())
	client.AwaitMessages(3) // the large one's parts are gone already
	in.Kill()

	in.Env = append(in.Env, env)
	in.Resume()
	client.AwaitMessages(0)
	in.ExpectInt(3, deliveries)
	in.ExpectInt(0, `SELECT count(*) FROM set_aside`)
	in.ExpectConsistent()
}

func TestBothNodesOutlastTheBrokerAndKeepItsPasswordSecret(t *testing.T) {
	t.Parallel()
	const password = "hunter2-hunter2"
	broker := relaytest.New(t, func(o *server.Options) { o.Username, o.Password = "inbox", password })
	env := "ONCEOVER_NATS_URL=nats://inbox:" + password + "@" + broker.Addr()
	in := harness.Start(t, env)
	in.Post(`{"event_id":"direct"}`).Exactly(`{"ok":true}`)
	edge := relayLaunchEdge(t, env)
	edge.awaitHealth("cannot be reached").Expect(http.StatusServiceUnavailable).Without(broker.Addr())
	if reply := edge.post(`{"event_id":"early"}`).Expect(http.StatusServiceUnavailable); reply.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}

	broker.Resume()
	edge.awaitHealth(`"ok":true`)
	edge.post(`{"event_id":"relayed"}`).Exactly(relayQueued)
	in.AwaitInt(2, `SELECT count(*) FROM events`)

	broker.Stop()
	edge.awaitHealth("cannot be reached")
	in.Post(`{"event_id":"direct again"}`).Exactly(`{"ok":true}`)
	broker.Resume()
	edge.awaitHealth(`"ok":true`)
	edge.post(`{"event_id":"relayed again"}`).Exactly(relayQueued)
	in.AwaitInt(4, `SELECT count(*) FROM events`)

	broker.Stop()
	edge.Stop()
	in.Stop()
	if output := in.Output() + edge.Output(); strings.Contains(output, password) || !strings.Contains(output, "cannot be reached") {
		t.Errorf("the logs:\n%s", output)
	}
}

func TestAnAdminSeesTheLagAndSettlesWhatIsSetAside(t *testing.T) {
	t.Parallel()
	broker, channel := relaytest.Start(t), alertListen(t)
	env := "ONCEOVER_NATS_URL=" + broker.URL()
	in := harness.Start(t, env, channel.env)
	admin := in.Admin()
	edge := relayStartEdge(t, env)
	admin.Await("/status", "0 requests waiting").Without("set aside")

	// Any error but a constraint's is taken for a passing fault, so the request stays in the stream.
	upkeepExec(t, in, `CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT json('{' || new.event_id); END`)
	edge.post(`{"event_id":"late"}`).Exactly(relayQueued)
	admin.Await("/status", "1 request waiting").Expect(http.StatusOK, "the oldest for")
	upkeepExec(t, in, `DROP TRIGGER broken; CREATE TRIGGER picky BEFORE INSERT ON events WHEN new.event_id = 'picky' BEGIN SELECT RAISE(ABORT, 'not <this> one'); END`)
	in.AwaitInt(1, `SELECT count(*) FROM events`)

	edge.post(`{"event_id":"picky"}`).Exactly(relayQueued)
	admin.Await("/status", "1 message set aside").Expect(http.StatusOK, "not &lt;this&gt; one")
	const damaged = "<script>no edge wrote this"
	if _, err := relaytest.Connect(t, broker.URL()).Publish(t.Context(), "onceover.requests", []byte(damaged)); err != nil {
		t.Fatal(err)
	}
	const message = "/status/set-aside/2"
	admin.Await("/status", "2 messages set aside").Expect(http.StatusOK, "damaged", message+"/delete")
	const started = "alert: Messages from edges are set aside."
	channel.expect(in, started)
	download := admin.Get(message)
	download.Exactly(damaged)
	if !strings.HasPrefix(download.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the download's headers: %v", download.Header)
	}

	admin.Submit("/status/set-aside/retry").Expect(http.StatusOK, "0 messages stored; 2 still set aside.")
	upkeepExec(t, in, `DROP TRIGGER picky`)
	admin.Submit("/status/set-aside/retry").Expect(http.StatusOK, "1 message stored; 1 still set aside.")
	in.ExpectInt(2, `SELECT count(*) FROM events`)

	in.Stop()
	in.Env = append(in.Env, "ONCEOVER_NATS_URL=")
	in.Resume()
	admin.Page("/status", "The relay is off", "1 message set aside")
	admin.Submit("/status/set-aside/retry").Expect(http.StatusBadRequest, "ONCEOVER_NATS_URL")
	admin.Page(message+"/delete", "the only copy")
	admin.Submit(message+"/delete").Expect(http.StatusOK, "The message is deleted.").Without("message set aside")
	admin.Get(message).Expect(http.StatusNotFound)
	admin.Submit(message + "/delete").Expect(http.StatusNotFound)
	channel.expect(in, started, "resolved after")
	in.ExpectConsistent()
}

func TestABadRelaySettingStopsTheStart(t *testing.T) {
	t.Parallel()
	const url = "ONCEOVER_NATS_URL=nats://127.0.0.1:1"
	for _, env := range [][]string{
		{"ONCEOVER_NATS_URL="},
		{"ONCEOVER_NATS_URL=nats://inbox:hunter2/x@127.0.0.1:1"},
		{url, "ONCEOVER_NATS_REPLICAS=three"},
		{url, "ONCEOVER_NATS_STREAM_SIZE=plenty"},
		{url, "ONCEOVER_NATS_CREDS=hunter2"},
	} {
		variable, _, _ := strings.Cut(env[len(env)-1], "=")
		output, err := harness.Command(env, "edge", "--http", "127.0.0.1:0").CombinedOutput()
		if err == nil || !strings.Contains(string(output), variable) || strings.Contains(string(output), "hunter2") {
			t.Errorf("%v: %v: %s", env, err, output)
		}
	}
}
