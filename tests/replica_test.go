package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/platform/bucket/buckettest"
	"onceover/tests/harness"
)

const (
	readmeEvent  = `{"event_id":"evt_replay_001","text":"user added item to cart"}`
	shortLease   = "ONCEOVER_REPLICA_LEASE=1s"
	eventsStored = `SELECT count(*) FROM events`
)

func newBucket(t *testing.T) *buckettest.Server {
	server := buckettest.New()
	t.Cleanup(server.Close)
	return server
}

// awaitOpen waits until an inbox has the lease and its database.
func awaitOpen(in *harness.Inbox) *harness.Inbox {
	in.Await("Onceover is ready")
	return in
}

// wipe kills an inbox, and starts it again on an empty disk.
func wipe(t *testing.T, in *harness.Inbox) {
	t.Helper()
	in.Kill()
	noError(t, os.RemoveAll(in.Dir))
	in.Resume()
}

// awaitReplica waits until the bucket has what background work has stored, by way of an event that waits for it.
func awaitReplica(in *harness.Inbox) {
	harness.Do(nil, http.MethodPost, in.URL()+"/webhook/marks", `{"event_id":"mark"}`)
}

func TestAWipedDiskLosesNothingAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	model, app, bucket := summarytest.New(), forwardtest.New(t), newBucket(t)
	t.Cleanup(model.Close)
	model.Always(summarytest.Text("A user added an item to the cart"))
	file := fileWith(t, "onceover.yaml", `
sources: [{slug: marks, preset: generic, skip_model: true}]
destinations: [{slug: app, source: default, url: "${APP_URL}", secret: "${APP_SECRET}"}]`)
	in := harness.StartIn(t, t.TempDir(), append(bucket.Env("inbox"), model.Env(forwardtest.Allow, shortLease,
		"ONCEOVER_CONFIG="+file, "APP_URL="+app.URL, "APP_SECRET="+forwardtest.Secret)...)...)
	awaitOpen(in).Post(readmeEvent).Exactly(`{"ok":true}`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'done'`)
	in.AwaitInt(1, forwardsDelivered)
	awaitReplica(in)

	wipe(t, in)
	in.Post(readmeEvent) // queued, unless the lease has run out already
	awaitOpen(in).AwaitInt(1, `SELECT duplicate_count FROM events WHERE event_id = 'evt_replay_001'`)

	admin := in.Admin()
	admin.Page("/", "A user added an item to the cart", "Received 2 times")
	admin.Await("/status", "Up to date").Expect(http.StatusOK, "s3://inbox/inbox", "Wait for the bucket").Without("test-secret", "attach a volume")
	if calls, tries := len(model.Requests()), len(app.Requests()); calls != 1 || tries != 1 {
		t.Errorf("the model got %d calls and the app %d requests", calls, tries)
	}
	in.ExpectConsistent()
}

func TestWhileTheBucketIsDownSendersGet503AndNothingIsForwarded(t *testing.T) {
	t.Parallel()
	app, bucket, alerts := forwardtest.New(t), newBucket(t), alertListen(t)
	in := harness.Start(t, append(bucket.Env("inbox"), forwardtest.Allow, alerts.env, "ONCEOVER_METRICS_TOKEN=m")...)
	forwardDefault(in, app.URL)
	in.Post(`{"event_id":"before"}`)
	in.AwaitInt(1, forwardsDelivered)
	token := in.NewToken("reader", "read")

	bucket.Always(buckettest.Fail)
	in.Send("/webhook", `{"event_id":"during"}`).Expect(http.StatusServiceUnavailable)
	in.Guest().Get("/healthz").Expect(http.StatusServiceUnavailable, "bucket does not answer").Without("127.0.0.1")
	in.Admin().Page("/status", "Senders are getting 503", "bucket does not answer", "503 SlowDown")
	alerts.await("Senders get 503 because the replica's bucket does not answer")
	metricsGet(t, in, "/metrics", "Authorization", "Bearer m").Expect(http.StatusOK, "onceover_replica_failing 1")
	in.Stream(token, "since=1h").Without("during")
	if got := len(app.Requests()); got != 1 {
		t.Errorf("the app has %d requests, of which the bucket has 1", got)
	}

	bucket.Always(buckettest.None)
	harness.Eventually(t, "it recovers", func() bool { return in.Guest().Get("/healthz").Status == http.StatusOK })
	in.Post(`{"event_id":"during"}`).Exactly(`{"ok":true,"duplicate":true}`)
	in.AwaitInt(2, forwardsDelivered)
}

func TestAnOverlappingDeployRefusesNothing(t *testing.T) {
	t.Parallel()
	bucket := newBucket(t)
	old := harness.Start(t, bucket.Env("inbox")...)
	old.Create("sources", `{"slug":"shop","preset":"generic","secret":"a shop's own token"}`)
	old.Send("/webhook/shop?token=a+shop's+own+token", `{"event_id":"first"}`).Exactly(`{"ok":true}`)

	next := harness.StartIn(t, t.TempDir(), bucket.Env("inbox")...)
	harness.Eventually(t, "the standby knows the source", func() bool {
		return next.Send("/webhook/shop", `{"event_id":"forged"}`).Status == http.StatusUnauthorized
	})
	next.Guest().Get("/healthz").Exactly(`{"ok":true}`)
	next.Guest().Get("/", "Accept", "text/html").Expect(http.StatusServiceUnavailable, "This is a standby")
	next.Send("/webhook/shop?token=a+shop's+own+token", `{"event_id":"second"}`).Exactly(relayQueued)
	old.AwaitInt(2, eventsStored)

	senders := keepSending(t, func() string { return next.URL() })
	old.Stop()
	awaitOpen(next)
	senders.awaitMore(20)
	acknowledged, refused := senders.stop()
	if refused > 0 {
		t.Errorf("%d requests were refused", refused)
	}
	next.AwaitInt(2+len(acknowledged), eventsStored)
	next.ExpectInt(0, `SELECT sum(duplicate_count) FROM events`)

	// The old folder is now behind, and must not take the replica back in time.
	next.Stop()
	out, err := harness.Command(old.Env, "serve", "--http", "127.0.0.1:0", "--dir", old.Dir).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "is older than the replica") {
		t.Errorf("got %v: %s", err, out)
	}
}

func TestBackupsRestoresAndErasingWorkWithAReplica(t *testing.T) {
	t.Parallel()
	bucket := newBucket(t)
	in := harness.Start(t, append(bucket.Env("inbox"), shortLease, "ONCEOVER_METRICS_TOKEN=m")...)
	in.Post(`{"event_id":"kept","text":"a walrus"}`)
	in.Post(`{"event_id":"erased","text":"a narwhal"}`)
	in.API(http.MethodPost, "/backups", `{"name":"before.zip"}`).Expect(http.StatusNoContent)
	in.Post(`{"event_id":"undone"}`)
	in.Admin().Submit("/events/"+in.RecordID("erased")+"/erase").Expect(http.StatusOK, "The content is erased")
	in.AwaitInt(0, `SELECT asked > scrubbed FROM search_purge`)

	in.API(http.MethodPost, "/backups/before.zip/restore", "").Expect(http.StatusNoContent)
	harness.Eventually(t, "it starts over", func() bool { return strings.Count(in.Output(), "Onceover is ready") == 2 })
	in.Follow()
	in.Post(`{"event_id":"after"}`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE event_id = 'after'`)
	in.Post(`{"event_id":"after"}`)

	wipe(t, in)
	if got := awaitOpen(in).Text(`SELECT group_concat(event_id || removed, ' ') FROM (SELECT * FROM events ORDER BY seq)`); got != "kept erasederased after" {
		t.Errorf("the events are %q", got)
	}
	harness.Eventually(t, "a restore has been checked", func() bool {
		return !metricsGet(t, in, "/metrics", "Authorization", "Bearer m").Has("onceover_replica_checked_timestamp_seconds 0")
	})

	dir := filepath.Join(t.TempDir(), "new")
	out, err := harness.Command(in.Env, "restore", "--dir", dir, "--at", time.Now().Add(time.Minute).Format(time.RFC3339)).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "now holds the inbox as of") {
		t.Fatalf("got %v: %s", err, out)
	}
	earlier := harness.StartIn(t, dir)
	earlier.ExpectBody("kept", `{"event_id":"kept","text":"a walrus"}`)
	earlier.ExpectInt(1, `SELECT ended_by = 'restore' FROM uptime ORDER BY id DESC LIMIT 1 OFFSET 1`)
}

func TestABadReplicaSettingStopsTheStartAndNamesItself(t *testing.T) {
	t.Parallel()
	keys := []string{"AWS_ACCESS_KEY_ID=k", "AWS_SECRET_ACCESS_KEY=s"}
	for want, env := range map[string][]string{
		"must look like s3://":    append(keys, "ONCEOVER_REPLICA_URL=https://bucket/path"),
		`not "regoin"`:            append(keys, "ONCEOVER_REPLICA_URL=s3://bucket/path?regoin=auto"),
		"needs AWS_ACCESS_KEY_ID": {"ONCEOVER_REPLICA_URL=s3://bucket/path?endpoint=http://127.0.0.1:1"},
	} {
		out, err := harness.Command(env, "serve", "--http", "127.0.0.1:0", "--dir", t.TempDir()).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || !strings.Contains(string(out), "ONCEOVER_REPLICA_URL") {
			t.Error(fmt.Sprint(env), err, string(out))
		}
	}
}
