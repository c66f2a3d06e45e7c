package tests

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"onceover/tests/harness"
	"onceover/tests/senders"
)

const heldCount = `SELECT count(*) FROM held_requests WHERE NOT pasted`

func hexHMAC(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return hex.EncodeToString(mac.Sum(nil))
}

func lastHeld(in *harness.Inbox, source string) string {
	return source + "/held/" + in.Text(`SELECT max(id) FROM held_requests`)
}

func TestAMistypedSecretLosesNoEvent(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "stripe", "whsec_mistyped")
	charge := aCharge()
	deliver(t, in, charge, senders.Secret).Expect(http.StatusUnauthorized)
	deliver(t, in, charge, senders.Secret).Expect(http.StatusUnauthorized)
	deliver(t, in, aCharge(), "whsec_stranger").Expect(http.StatusUnauthorized)
	in.Stop() // at once, so that some are still in the queue
	in.Resume()
	in.ExpectInt(3, heldCount)

	admin.Page(source, "3 refused requests")
	admin.Page(lastHeld(in, source), "Today’s settings refuse it", "charge.succeeded").Without("v1=")
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "3 requests are still refused")
	in.ExpectInt(0, `SELECT count(*) FROM events`)

	admin.Submit(source+"/secret", "secret", senders.Secret).Expect(http.StatusOK)
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "2 requests passed: 1 new event and 1 duplicate", "1 request is still refused")
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "1 request is still refused").Without("passed")
	event := "/events/" + in.Text(`SELECT id FROM events`)
	admin.Page(event, "Received 2 times", "refused it at first").Without("lost on the way")
	admin.Get(event + "/body").Exactly(charge.Body)

	confirm := found(t, admin.Page(source+"/held/delete", "Delete 1 held request?"), `action="(/sources[^"]+)"`)
	deliver(t, in, aCharge(), "whsec_stranger").Expect(http.StatusUnauthorized)
	in.AwaitInt(2, heldCount)
	admin.Submit(confirm).Expect(http.StatusOK, "Deleted 1 held request")
	admin.Submit(lastHeld(in, source)+"/delete").Expect(http.StatusOK, "No request is held")
	in.ExpectConsistent()
}

func TestAHeldTokenIsCheckedButNeitherStoredNorShown(t *testing.T) {
	t.Parallel()
	const token = "right+token/0123"
	basic := base64.StdEncoding.EncodeToString([]byte("app:" + token))
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "custom", "mistyped", "id_paths", "id", "check", "token")
	in.Send("/webhook/custom", `{"id":1}`, "Authorization", "bearer  "+token).Expect(http.StatusUnauthorized)
	in.Send("/webhook/custom?a=b&token="+token, `{"id":2}`).Expect(http.StatusUnauthorized)
	in.Send("/webhook/custom", `{"id":3}`, "Authorization", "Basic "+basic).Expect(http.StatusUnauthorized)
	in.Send("/webhook/custom", `{"id":4}`, "X-Api-Key", "Key "+token).Expect(http.StatusUnauthorized)
	in.Send("/webhook/custom", `{"id":5}`, "Authorization", "Bearer guess").Expect(http.StatusUnauthorized)
	in.AwaitInt(5, heldCount)

	decoder, _ := zstd.NewReader(nil) // fails only on options
	defer decoder.Close()
	for id := 1; id <= 5; id++ {
		stored, err := decoder.DecodeAll([]byte(in.Text(`SELECT body FROM held_requests WHERE id = ?`, id)), nil)
		row := string(stored) + in.Text(`SELECT url || seals || message FROM held_requests WHERE id = ?`, id)
		if err != nil || strings.Contains(row, "0123") || strings.Contains(row, basic) || !strings.Contains(row, `{"id":`) {
			t.Fatalf("request %d is stored as %q (%v)", id, row, err)
		}
		admin.Page(fmt.Sprint(source, "/held/", id), "(dropped)").Without(token, basic)
	}

	record := "/collections/sources/records/" + strings.TrimPrefix(source, "/sources/")
	in.API(http.MethodPatch, record, `{"secret":"","options":{"id_paths":["id"]}}`).Expect(http.StatusOK)
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "5 requests are still refused", "only if it passes one")
	in.ExpectInt(0, `SELECT count(*) FROM events`)

	admin.Submit(source+"/secret", "secret", token).Expect(http.StatusOK)
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "3 requests passed: 3 new events")
	admin.Submit(source, "slug", "custom", "id_paths", "id", "check", "token", "header", "X-Api-Key", "prefix", "Key ").Expect(http.StatusOK)
	admin.Page(source+"/held/4", "It passes with today’s settings").Without(token)
	admin.Submit(source+"/held/4/check").Expect(http.StatusOK, "1 request passed")
	admin.Submit(source+"/held/4/check").Expect(http.StatusOK, "nothing left to check")

	admin.Submit(source, "slug", "custom", "id_paths", "id", "check", "token", "signature_path", "from").Expect(http.StatusOK)
	in.Send("/webhook/custom", `{"id":6,"from":"next\/4567"}`).Expect(http.StatusUnauthorized)
	admin.Await(source+"/held/6", "dropped-").Without("4567")
	admin.Submit(source+"/secret", "secret", "next/4567", "drop", "1").Expect(http.StatusOK)
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "1 request passed")
	in.ExpectBody("6", `{"id":6,"from":"next\/4567"}`)
	in.ExpectInt(12346, `SELECT group_concat(event_id, '') FROM (SELECT event_id FROM events ORDER BY seq)`)
	admin.Page("/events/" + in.RecordID("2")).Without(token)
}

func TestChecksAtOnceStoreAHeldRequestOnce(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "custom", "mistyped", "check", "hmac", "header", "X-Auth")
	for i := range 60 {
		body := fmt.Sprintf(`{"n":%d}`, i)
		in.Send("/webhook/custom", body, "X-Auth", hexHMAC("right", body)).Expect(http.StatusUnauthorized)
	}
	in.AwaitInt(60, heldCount)
	admin.Page(source+"/held", "60 requests", "?before=11")
	admin.Page(source + "/held/1").Without(hexHMAC("right", `{"n":0}`))
	admin.Submit(source+"/secret", "secret", "right").Expect(http.StatusOK)
	var checks sync.WaitGroup
	for range 4 {
		checks.Go(func() { admin.Submit(source + "/held/check") })
	}
	checks.Wait()
	in.ExpectInt(60, `SELECT count(*) FROM events WHERE duplicate_count = 0`)
	in.ExpectInt(0, heldCount)
	admin.Await(source, "Receiving").Without("refused requests")
}

func TestAFloodLeavesTheRealSendersRequestsHeld(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	admin := in.Admin()
	source := addSource(in, admin, "stripe", "whsec_mistyped")
	deliver(t, in, senders.Request{Preset: "stripe", Body: `{"id":"evt_before"}`}, senders.Secret).Expect(http.StatusUnauthorized)
	junk := strings.Repeat("x", 100<<10)
	for i := range 200 {
		in.Send("/webhook/stripe", junk, "X-Forwarded-For", "203.0.113.9", "User-Agent", fmt.Sprint(i)).Expect(http.StatusUnauthorized)
	}
	deliver(t, in, senders.Request{Preset: "stripe", Body: `{"id":"evt_after","note":"` + junk + `"}`}, senders.Secret).Expect(http.StatusUnauthorized)
	admin.Await(source+"/held", "124 requests")
	admin.Page(source+"/held", "Not every refused request was held")
	in.ExpectInt(1, `SELECT sum(size) < 13 << 20 FROM held_requests`)

	admin.Submit(source+"/secret", "secret", senders.Secret).Expect(http.StatusOK)
	admin.Submit(source+"/held/check").Expect(http.StatusOK, "2 requests passed: 2 new events")
	admin.Submit(source+"/held/delete").Expect(http.StatusOK, "Deleted 122")
	in.Send("/webhook/stripe", junk, "X-Forwarded-For", "203.0.113.9").Expect(http.StatusUnauthorized)
	in.AwaitInt(1, heldCount)
}

func TestErasingAndRetentionReachHeldRequests(t *testing.T) {
	t.Parallel()
	in := harness.Start(t, "ONCEOVER_RETENTION_DAYS=2")
	admin := in.Admin()
	source := addSource(in, admin, "stripe", senders.Secret)
	for _, body := range []string{`{"id":"evt_000000001","name":"Ada","pending_webhooks":2}`, `{"id":"evt_0000000012"}`, `{"id":"evt_old"}`} {
		deliver(t, in, senders.Request{Preset: "stripe", Body: body}, "whsec_other").Expect(http.StatusUnauthorized)
	}
	deliver(t, in, senders.Request{Preset: "stripe", Body: `{"id":"evt_000000001","name":"Ada","pending_webhooks":1}`}, senders.Secret).Exactly(answerNew)
	in.AwaitInt(3, heldCount)
	admin.Submit("/events/" + in.RecordID("evt_000000001") + "/erase").Expect(http.StatusOK)
	admin.Get(source + "/held/1").Expect(http.StatusNotFound)
	in.ExpectInt(2, heldCount)

	in.Stop()
	if _, err := in.DB().Exec(`UPDATE held_requests SET received_at = received_at - (id - 1) * 25 * 3600000`); err != nil {
		t.Fatal(err)
	}
	in.Resume()
	in.AwaitInt(1, heldCount)
	admin.Page(source+"/held", "kept for 2 days", source+"/held/2")
}
