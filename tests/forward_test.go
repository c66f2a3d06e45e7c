package tests

import (
	"database/sql"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

const (
	forwardsDelivered = `SELECT count(*) FROM forwards WHERE state = 'delivered'`
	destinationsAPI   = "/collections/destinations/records"
)

// forwardDefault adds a destination for the default source.
func forwardDefault(in *harness.Inbox, url string) string {
	return in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q}`,
		url, forwardtest.Secret, in.Text(`SELECT id FROM sources WHERE slug = 'default'`)))
}

func TestForwardWorksAtOnce(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	in := harness.Start(t, forwardtest.Allow)
	id := forwardDefault(in, receiver.URL)
	in.API(http.MethodGet, destinationsAPI+"/"+id, "").Expect(http.StatusOK, "(hidden)").Without(forwardtest.Secret)

	const body = `{"event_id":"evt_1", "type":"cart","text":"added", "n":12345678901234567890123,"price":1.50}`
	in.Post(body)
	in.Post(body)
	in.AwaitInt(1, forwardsDelivered)
	in.ExpectInt(1, `SELECT count(*) FROM forwards`)

	got := receiver.Requests()[0]
	want := fmt.Sprintf(`{"event_id":"evt_1","source":"default","type":"cart","summary":%q,"received_at":%q,"test":false,"link":%q,"payload":%s}`,
		in.Text(`SELECT summary FROM events`), in.Text(`SELECT replace(created_at, ' ', 'T') FROM events`), in.URL()+"/events/"+in.RecordID("evt_1"), body)
	if got.Body != want || !gjson.Valid(got.Body) || got.Header.Get("Idempotency-Key") != got.ID {
		t.Fatalf("got %+v, want the body %s", got, want)
	}
}

func TestForwardThousandEventsThroughKills(t *testing.T) {
	t.Parallel()
	const events = 1000
	receiver := forwardtest.New(t)
	var requests atomic.Int64
	receiver.Answer(func(w http.ResponseWriter, r *http.Request, got forwardtest.Request) {
		switch n := requests.Add(1); {
		case got.Try > 1:
		case n%23 == 0:
			w.WriteHeader(http.StatusInternalServerError)
		case n%29 == 0:
			forwardtest.Drop(w, r, got)
		case n%97 == 0:
			forwardtest.Hang(w, r, got)
		}
	})
	in := harness.Start(t, forwardtest.Allow, "ONCEOVER_FORWARD_TIMEOUT=2s", "ONCEOVER_WEBHOOK_TOKEN=token")
	in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q}`, receiver.URL, forwardtest.Secret))

	var senders sync.WaitGroup
	var sent atomic.Int64
	t.Cleanup(senders.Wait)
	for range 8 {
		senders.Go(func() {
			for n := sent.Add(1); n <= 3*events && t.Context().Err() == nil; n = sent.Add(1) {
				harness.Eventually(t, "a delivery is accepted", func() bool {
					body := fmt.Sprintf(`{"event_id":"evt_%d"}`, (n-1)/3)
					return t.Context().Err() != nil || harness.Do(nil, http.MethodPost, in.URL()+"/webhook?token=token", body).Status == http.StatusOK
				})
			}
		})
	}
	for _, ids := range []int{100, 300, 500, 700, 900} {
		harness.Eventually(t, "more ids have arrived", func() bool { return receiver.IDs() >= ids })
		in.Kill()
		in.Resume()
	}
	senders.Wait()
	in.AwaitInt(events, forwardsDelivered)

	idOf := map[string]string{}
	for _, got := range receiver.Requests() {
		event := gjson.Get(got.Body, "event_id").Str
		if id, seen := idOf[event]; seen && id != got.ID {
			t.Fatalf("%s came as %s and as %s", event, id, got.ID)
		}
		idOf[event] = got.ID
	}
	if len(idOf) != events || receiver.IDs() != events || requests.Load() <= events {
		t.Fatalf("%d events came under %d ids in %d requests", len(idOf), receiver.IDs(), requests.Load())
	}
	t.Logf("%d requests", requests.Load())
	in.ExpectInt(events, `SELECT count(*) FROM forwards`)
	in.ExpectInt(events, `SELECT delivered FROM outboxes WHERE pending = 0 AND failed = 0`)
	in.ExpectConsistent()
}

func TestForwardIDSurvivesARestore(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	in := harness.Start(t, forwardtest.Allow)
	forwardDefault(in, receiver.URL)
	restored := t.TempDir()
	if _, err := in.DB().Exec(`VACUUM INTO ?`, filepath.Join(restored, "data.db")); err != nil {
		t.Fatal(err)
	}
	for _, in := range []*harness.Inbox{in, harness.StartIn(t, restored, forwardtest.Allow)} {
		in.Post(`{"event_id":"after the backup"}`)
		in.AwaitInt(1, forwardsDelivered)
	}
	if requests := len(receiver.Requests()); requests != 2 || receiver.IDs() != 1 {
		t.Fatalf("%d requests under %d ids, want 2 under 1", requests, receiver.IDs())
	}
}

func TestForwardGuardNamesTheVariable(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	in := harness.Start(t)
	forwardDefault(in, strings.Replace(receiver.URL, "127.0.0.1", "localhost", 1)+"/services/XXprivateXX")
	in.Post(forwardBatch(20))
	harness.Eventually(t, "the log names the variable", func() bool { return strings.Contains(in.Output(), "ONCEOVER_FORWARD_ALLOW") })
	in.AwaitInt(1, `SELECT count(*) > 0 FROM forwards WHERE answer LIKE 'Not sent: %ONCEOVER_FORWARD_ALLOW%'`)
	in.Stop()
	if len(receiver.Requests()) > 0 || strings.Contains(in.Output(), "private") {
		t.Fatalf("%d requests got through, or the log has the URL", len(receiver.Requests()))
	}

	in.Env = append(in.Env, forwardtest.Allow)
	in.Resume()
	in.AwaitInt(20, forwardsDelivered)
}

func forwardBatch(events int) string {
	items := make([]string, events)
	for i := range items {
		items[i] = fmt.Sprintf(`{"event_id":"evt_%d"}`, i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestForwardResumesAfterGone(t *testing.T) {
	t.Parallel()
	receiver := forwardtest.New(t)
	receiver.Answer(forwardtest.Status(http.StatusGone, ""))
	in := harness.Start(t, forwardtest.Allow)
	id := forwardDefault(in, receiver.URL)
	in.Post(forwardBatch(3))
	in.AwaitInt(1, `SELECT paused FROM destinations`)
	in.Stop() // no 410 is still on its way
	in.Resume()
	receiver.Answer(forwardtest.Status(http.StatusNoContent, ""))
	in.API(http.MethodPatch, destinationsAPI+"/"+id, `{"paused":false,"secret":"(hidden)"}`).Expect(http.StatusOK)
	in.AwaitInt(3, forwardsDelivered)
}

func TestForwardRecordRules(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	const url = `"url":"http://127.0.0.1/hook"` // never called: no event is sent
	for body, message := range map[string]string{
		`"url":"example.com/hook"`:           "must start with https://",
		`"url":"ftp://example.com"`:          "must start with https://",
		`"url":"https://example.com:99999"`:  "port",
		url + `,"secret":"whsec_not base64"`: "must be base64",
		url + `,"secret":"two\nlines"`:       "line break",
		url + `,"types":{"a":1}`:             "list of texts",
		url + `,"types":["*.paid"]`:          "can only come last",
		url + `,"format":"pager"`:            "must be standard, original",
		url + `,"wait_seconds":-1`:           "wait_seconds",
		url + `,"source":"nothing"`:          "source",
	} {
		in.API(http.MethodPost, destinationsAPI, "{"+body+"}").Expect(http.StatusBadRequest, message)
	}

	source := in.Create("sources", `{"slug":"shop","preset":"generic"}`)
	id := in.Create("destinations", fmt.Sprintf(`{"name":" My\napp ","url":" HTTP://127.0.0.1/hook\n","types":"a, b.*\r\na","source":%q}`, source))
	in.API(http.MethodGet, destinationsAPI+"/"+id, "").Expect(http.StatusOK, `"My app"`, `["a","b.*"]`, `"standard"`).Without("whsec_")
	harness.Must(t, harness.Do(nil, http.MethodGet, in.URL()+"/api"+destinationsAPI, "")).Expect(http.StatusForbidden)

	in.API(http.MethodDelete, "/collections/sources/records/"+source, "").Expect(http.StatusBadRequest, "The destination My app")
	in.API(http.MethodDelete, destinationsAPI+"/"+id, "").Expect(http.StatusNoContent)
	in.API(http.MethodDelete, "/collections/sources/records/"+source, "").Expect(http.StatusNoContent)
	in.AwaitInt(0, `SELECT count(*) FROM outboxes`)
}

func TestForwardBadVariableStopsTheStart(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{"ONCEOVER_FORWARD_ALLOW=localhost", "ONCEOVER_FORWARD_TIMEOUT=0s", "ONCEOVER_FORWARD_TIMEOUT=15"} {
		output, err := harness.Command([]string{entry}, "serve", "--http", "127.0.0.1:0", "--dir", t.TempDir()).CombinedOutput()
		if name, _, _ := strings.Cut(entry, "="); err == nil || !strings.Contains(string(output), name) {
			t.Errorf("%s: got %v: %s", entry, err, output)
		}
	}
}

func TestForwardReceiverInTheDocsActsOnce(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	source, binary := filepath.Join("docs", "deploy", "receiver.go"), filepath.Join(dir, "receiver")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, source)
	build.Dir = harness.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	run := exec.Command(binary)
	run.Dir, run.Env = dir, []string{"ADDR=127.0.0.1:0", "SECRET=" + forwardtest.Secret}
	receiver := harness.Launch(t, run)

	in := harness.Start(t, forwardtest.Allow)
	forwardDefault(in, "http://"+receiver.Addr)
	in.Post(forwardBatch(5))
	in.AwaitInt(5, forwardsDelivered)
	in.ExpectInt(5, `SELECT delivered FROM outboxes`)
	in.Stop()
	if _, err := in.DB().Exec(`UPDATE forwards SET state = 'pending'`); err != nil { // as if every answer had been lost
		t.Fatal(err)
	}
	in.Resume()
	in.AwaitInt(5, forwardsDelivered)

	db, err := sql.Open("sqlite", filepath.Join(dir, "app.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var acted int
	if err := db.QueryRow(`SELECT count(*) FROM work`).Scan(&acted); err != nil || acted != 5 {
		t.Fatalf("the receiver acted %d times, want 5: %v", acted, err)
	}
}

func TestForwardCarriesTheModelsSummary(t *testing.T) {
	channel, app := forwardtest.New(t), forwardtest.New(t)
	in, model := summaryInbox(t, forwardtest.Allow)
	release := make(chan struct{})
	model.Always(summarytest.Text("Tea & cake were ordered.").When(release))
	in.API(http.MethodPatch, destinationsAPI+"/"+forwardDefault(in, channel.URL), `{"format":"slack","wait_seconds":3600}`).Expect(http.StatusOK)
	forwardDefault(in, app.URL)

	in.Post(`{"event_id":"e1","text":"an order"}`)
	in.AwaitInt(1, forwardsDelivered)
	close(release)
	in.AwaitInt(2, forwardsDelivered)
	if got := gjson.Get(app.Requests()[0].Body, "summary").Str; got != "an order" {
		t.Errorf("the destination that does not wait got %q", got)
	}
	if got := channel.Requests()[0].Body; gjson.Get(got, "text").Str != "Tea &amp; cake were ordered." {
		t.Errorf("the destination that waits got %s", got)
	}
}
