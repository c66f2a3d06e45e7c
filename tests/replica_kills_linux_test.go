package tests

import (
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/platform/bucket/buckettest"
	"onceover/tests/harness"
	"onceover/tests/suite"
)

// disposeOf ends the holder so many times, each time in one of the ways of a host, while senders retry until they
// get a 2xx. Every event that got one must then be stored, and the app must know each under one id. Keys,
// debouncing, answers and catch-up are all on.
func disposeOf(t *testing.T, env []string, times int) {
	app := forwardtest.New(t)
	var current atomic.Pointer[harness.Inbox]
	public := frontOf(t, func() string { return current.Load().URL() })
	env = append(env, forwardtest.Allow, shortLease, "ONCEOVER_PUBLIC_URL="+public)
	current.Store(awaitOpen(harness.StartIn(t, t.TempDir(), env...)))
	forwardDefault(current.Load(), app.URL)
	openDefault(current.Load())
	others := addOtherFeatures(t, current.Load(), public)
	senders := keepSending(t, func() string { return current.Load().URL() })
	random := rand.New(rand.NewPCG(suite.Seed(), 2))
	for i := range times {
		senders.awaitMore(1 + random.IntN(30))
		old := current.Load()
		others.use(i)
		start := func() *harness.Inbox {
			current.Store(harness.StartIn(t, t.TempDir(), env...))
			return current.Load()
		}
		switch []string{"wipe", "deploy", "freeze"}[i%3] {
		case "wipe":
			old.Kill()
			if next := start(); random.IntN(5) > 0 { // else it is killed while it stands by or restores
				awaitOpen(next)
			}
		case "deploy":
			next := start()
			old.Stop()
			awaitOpen(next)
		case "freeze":
			awaitOpen(old)
			noError(t, syscall.Kill(old.PID(), syscall.SIGSTOP))
			awaitOpen(start())
			noError(t, syscall.Kill(old.PID(), syscall.SIGCONT)) // it still has senders' requests in hand
			old.Await("has taken over the lease")
			senders.awaitMore(5)
			old.Kill()
		}
		noError(t, os.RemoveAll(old.Dir))
		// Standbys queue for longer than holders live here, so without a rest the bucket's queue would only grow.
		if i%10 == 9 {
			in, acknowledged := awaitOpen(current.Load()), senders.count()
			t.Logf("after %d ends, %d of %d are stored", i+1, in.Int(storedByDefault), acknowledged)
			harness.Eventually(t, "the holder has caught up", func() bool { return in.Int(storedByDefault) >= acknowledged })
		}
	}
	in := awaitOpen(current.Load())
	acknowledged, _ := senders.stop()
	defer func() {
		t.Logf("%d events were acknowledged through %d ends, and %d are stored", len(acknowledged), times, in.Int(storedByDefault))
	}()
	in.AwaitInt(len(acknowledged), storedByDefault)
	others.expectDone(in)
	ids := map[string]string{}
	for _, request := range app.Requests() {
		event := gjson.Get(request.Body, "event_id").Str
		if ids[event] != "" && ids[event] != request.ID {
			t.Errorf("%s reached the app as %s and as %s", event, ids[event], request.ID)
		}
		ids[event] = request.ID
	}
	for _, event := range acknowledged {
		if ids[event] == "" {
			t.Errorf("%s never reached the app", event)
		}
	}
	in.ExpectConsistent()
}

func TestNothingIsLostOrDoubledWhenHostsAreDisposedOf(t *testing.T) {
	t.Parallel()
	bucket := newBucket(t)
	var calls atomic.Int64
	bucket.Misbehave(func(*http.Request) buckettest.Fault {
		return map[int64]buckettest.Fault{7: buckettest.Fail, 23: buckettest.Lose}[calls.Add(1)%41]
	})
	disposeOf(t, bucket.Env("inbox"), harness.Soak(3, 200))
}

func TestNothingIsLostOrDoubledOnSeaweedFS(t *testing.T) {
	weed, err := exec.LookPath("weed")
	if harness.Soak(0, 1) == 0 || err != nil {
		t.Skip("it runs in a soak, with SeaweedFS's weed on the PATH")
	}
	env := startSeaweed(t, weed)
	backUpThrough(t, strings.TrimPrefix(env[0], "ONCEOVER_REPLICA_URL="))
	disposeOf(t, env, 30)
}

func startSeaweed(t *testing.T, weed string) (env []string) {
	dir := t.TempDir()
	keys := filepath.Join(dir, "s3.json")
	noError(t, os.WriteFile(keys, []byte(`{"identities":[{"name":"test","actions":["Admin","Read","Write","List"],
		"credentials":[{"accessKey":"test-key","secretKey":"test-secret"}]}]}`), 0o600))
	args := []string{"server", "-dir", dir, "-ip", "127.0.0.1", "-ip.bind", "127.0.0.1", "-s3", "-s3.config", keys,
		"-master.telemetry=false", "-master.volumeSizeLimitMB", "256", "-s3.port.iceberg", "0"}
	ports := map[string]string{}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		ports[part] = freePort(t)
		args = append(args, "-"+part+".port", ports[part], "-"+part+".port.grpc", freePort(t))
	}
	server := exec.Command(weed, args...)
	noError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended
		_ = server.Wait()
	})
	harness.Eventually(t, "SeaweedFS can store a file in the bucket", func() bool {
		made := harness.Do(nil, http.MethodPut, "http://127.0.0.1:"+ports["filer"]+"/buckets/inbox/ready", "yes")
		return made.Err == nil && made.Status < 300 && harness.Do(nil, http.MethodGet, "http://127.0.0.1:"+ports["s3"], "").Err == nil
	})
	return []string{"ONCEOVER_REPLICA_URL=s3://inbox/test?endpoint=http://127.0.0.1:" + ports["s3"],
		"AWS_ACCESS_KEY_ID=test-key", "AWS_SECRET_ACCESS_KEY=test-secret"}
}

func TestRestartsBehindAnActivatedSocketRefuseNobody(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.API(http.MethodPost, "/backups", `{"name":"empty.zip"}`).Expect(http.StatusNoContent)
	in.Stop()
	in.Socket = harness.NewSocket(t)
	in.Resume()
	// A restore starts the program over in place, which must keep the socket.
	address := in.Addr
	in.API(http.MethodPost, "/backups/empty.zip/restore", "").Expect(http.StatusNoContent)
	harness.Eventually(t, "it starts over", func() bool { return strings.Count(in.Output(), "listening="+address) == 2 })

	senders := keepSending(t, in.URL)
	for range harness.Soak(3, 20) {
		senders.awaitMore(50)
		in.Stop()
		in.Resume()
	}
	acknowledged, refused := senders.stop()
	if refused > 0 {
		t.Errorf("%d of %d requests failed", refused, len(acknowledged))
	}
	in.ExpectInt(len(acknowledged), eventsStored)
}
