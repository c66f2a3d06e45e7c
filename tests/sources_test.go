package tests

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"onceover/tests/harness"
	"onceover/tests/senders"
)

// addSource adds a source on the page, with its preset's name as the slug, and returns its page.
func addSource(in *harness.Inbox, admin *harness.Session, preset, secret string, more ...string) string {
	admin.Submit("/sources", append(more, "preset", preset, "slug", preset, "secret", secret)...).
		Expect(http.StatusOK, "The source is saved.", "Waiting for the first event", "/webhook/"+preset)
	return "/sources/" + in.Text(`SELECT id FROM sources WHERE slug = ?`, preset)
}

func deliver(t *testing.T, in *harness.Inbox, request senders.Request, secret string) harness.Reply {
	t.Helper()
	return harness.Must(t, request.Send(in.URL(), secret))
}

func aCharge() senders.Request {
	return senders.Stripe("charge.succeeded", senders.Order{Number: 77, Item: "Mug", Amount: 1999, Currency: "USD"}, time.Now())
}

func TestASignatureIsCheckedOnTheRawBytes(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	addSource(in, admin, "stripe", senders.Secret+"\r\n")
	request := senders.Request{Preset: "stripe", Body: `{ "z":1.50,  "id":"evt_6","n":"caf\u00e9 <b>" }` + "\n"}
	in.Send(request.Path(), strings.Replace(request.Body, "  ", " ", 1), request.Signed(senders.Secret)...).Expect(http.StatusUnauthorized)
	deliver(t, in, request, senders.Secret).Exactly(answerNew)
	admin.Get("/events/" + in.RecordID("evt_6") + "/body").Exactly(request.Body)

	deliver(t, in, senders.Request{Preset: "stripe", Body: "not JSON \xff"}, senders.Secret).Exactly(answerNew)
	admin.Page("/events/"+in.Text(`SELECT id FROM events WHERE flag != ''`), "could not be read", "not JSON")
}

func TestASourceIsEditedArchivedAndRestored(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	page := addSource(in, admin, "stripe", "")
	admin.Page(page, "refuses every request until you paste its secret")
	deliver(t, in, aCharge(), senders.Secret).Expect(http.StatusUnauthorized)
	admin.Submit(page+"/secret", "secret", senders.Secret).Expect(http.StatusOK, "The secret is saved").Without(senders.Secret)
	admin.Submit(page, "name", "Payments", "slug", "stripe", "quiet_minutes", "90", "skip_model", "1").Expect(http.StatusOK, "Payments")
	admin.Page(page+"/edit", `value="90"`, "checked").Without(senders.Secret)
	deliver(t, in, aCharge(), senders.Secret).Exactly(answerNew)

	admin.Page("/sources/new?preset=stripe", `value="stripe-2"`)
	admin.Submit("/sources", "preset", "github", "slug", "Stripe", "secret", "s3cr3t").Expect(http.StatusBadRequest, "already uses").Without("s3cr3t")
	admin.Submit(page, "slug", "stripe", "quiet_minutes", "soon").Expect(http.StatusBadRequest, "whole number")

	admin.Submit(page+"/archive").Expect(http.StatusOK, "Archived")
	deliver(t, in, aCharge(), senders.Secret).Expect(http.StatusNotFound, "archived")
	admin.Submit(page + "/restore").Expect(http.StatusOK)
	deliver(t, in, aCharge(), senders.Secret).Exactly(answerNew)
}

func TestAnIDRuleThatNamesTheObjectIsNoticed(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	admin.Submit("/sources", "preset", "custom", "slug", "custom", "check", "hmac").Expect(http.StatusBadRequest, "name of the header")
	page := addSource(in, admin, "custom", "", "id_paths", " data.id ")
	in.Send("/webhook/custom", `{"data":{"id":7,"plan":"trial"}}`).Exactly(answerNew)
	in.Send("/webhook/custom", `{"data":{"id":7,"plan":"paid"}}`).Exactly(answerDuplicate)

	admin.Page("/events/"+in.RecordID("7"), "What differed in delivery 2", "data.plan", "trial", "paid", "same id for other content")
	admin.Page(page, "the id rule is probably wrong")
	admin.Page("/", "real events may be hidden")
	admin.Submit(page, "slug", "custom", "id_paths", "data.id, data.plan").Expect(http.StatusOK)
	in.Send("/webhook/custom", `{"data":{"id":7,"plan":"paid"}}`).Exactly(answerNew)
}

// The folder that ONCEOVER_TEST_SHARED names holds samples/PRESET/*.json: other people's captures.
func TestCapturedDeliveriesAreStoredOnce(t *testing.T) {
	t.Parallel()
	shared := os.Getenv("ONCEOVER_TEST_SHARED")
	if shared == "" {
		t.Skip("ONCEOVER_TEST_SHARED is not set")
	}
	files, err := filepath.Glob(filepath.Join(shared, "samples", "*", "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	in := harness.Start(t)
	admin := in.Admin()
	for _, file := range files {
		var sample struct {
			Headers map[string]string
			Body    json.RawMessage
		}
		content, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(content, &sample) != nil {
			t.Fatalf("cannot read %s: %v", file, err)
		}
		request := senders.Request{Preset: filepath.Base(filepath.Dir(file)), Body: string(sample.Body)}
		for name, value := range sample.Headers {
			if !strings.HasPrefix(strings.ToLower(name), "content-") {
				request.Header = append(request.Header, name, value)
			}
		}
		if in.Int(`SELECT count(*) FROM sources WHERE slug = ?`, request.Preset) == 0 {
			addSource(in, admin, request.Preset, senders.Secret)
		}
		deliver(t, in, request, senders.Secret).Exactly(answerNew)
		deliver(t, in, request, senders.Secret).Exactly(answerDuplicate)
		line := in.Text(`SELECT summary FROM events ORDER BY seq DESC`)
		admin.Page("/events/"+in.Text(`SELECT id FROM events ORDER BY seq DESC`), line, "Received 2 times, recorded once.")
		t.Logf("%s/%s: %s", request.Preset, filepath.Base(file), line)
	}
	in.ExpectInt(len(files), `SELECT count(*) FROM events WHERE duplicate_count = 1 AND differing_count = 0`)
}

func TestAFormShowsSavedTypesAndNamesItsOwnFields(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "github", senders.Secret)
	destination := "/destinations/" + in.Create("destinations", `{"url":"http://127.0.0.1:1/","paused":true,"types":"a.paid b.* Push Hook"}`)
	admin.Page(destination+"/edit", "a.paid, b.*, Push Hook")
	admin.Submit(source, "slug", "default").Expect(http.StatusBadRequest, "End of the URL")
}
