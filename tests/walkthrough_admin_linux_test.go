package tests

import (
	"archive/zip"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
	"onceover/tests/senders"
)

// onCall is the admin's walkthrough. Its steps run in order, on one inbox.
type onCall struct {
	*harness.Inbox
	t      *testing.T
	admin  *harness.Session
	model  *summarytest.Server
	alerts *alertChannel
	stripe string // its page
}

func TestWalkthroughOfTheAdminOnCall(t *testing.T) {
	t.Parallel()
	w := &onCall{t: t, alerts: alertListen(t)}
	w.Inbox, w.model = summaryInbox(t, w.alerts.env, forwardtest.Allow)
	w.admin = w.Admin()
	for _, step := range []func(){w.readsTheStatus, w.getsOneAlertForManyRefusals, w.rotatesASecret, w.hearsOfAQuietSource,
		w.seesTheModelDown, w.retriesFailedSummaries, w.killsTheProcess, w.fillsTheDisk, w.readsTheOutages, w.restoresPrunesAndErases} {
		step()
	}
}

func (w *onCall) readsTheStatus() {
	w.stripe = addSource(w.Inbox, w.admin, "stripe", senders.Secret, "name", "Stripe", "quiet_minutes", "30")
	addSource(w.Inbox, w.admin, "shopify", senders.Secret)
	addSource(w.Inbox, w.admin, "github", senders.Secret)
	w.Create("destinations", fmt.Sprintf(`{"name":"Billing","url":%q,"secret":%q,"paused":true}`, forwardtest.New(w.t).URL, forwardtest.Secret))
	deliver(w.t, w.Inbox, aCharge(), senders.Secret).Exactly(answerNew)
	w.admin.Await("/status", "1 waiting").Expect(http.StatusOK, "Events are being stored", "Last event", "0 refusals", "Ready", "Billing", "Free disk", "Last backup", "None yet")
}

const refusalsAlert = "Refusals are piling up"

func (w *onCall) getsOneAlertForManyRefusals() {
	for range 200 {
		deliver(w.t, w.Inbox, aCharge(), "wrong").Expect(http.StatusUnauthorized)
	}
	deliver(w.t, w.Inbox, aCharge(), senders.Secret).Exactly(answerNew)
	w.alerts.expect(w.Inbox, refusalsAlert)
	w.admin.Await("/status", "200 refusals").Expect(http.StatusOK, refusalsAlert)
}

func (w *onCall) rotatesASecret() {
	w.admin.Submit(w.stripe+"/secret", "secret", "whsec_second", "overlap", "24h").Expect(http.StatusOK, "has not used it yet")
	deliver(w.t, w.Inbox, aCharge(), "whsec_second").Exactly(answerNew)
	w.admin.Page(w.stripe, "two secrets are accepted").Without("has not used it yet")
	deliver(w.t, w.Inbox, aCharge(), senders.Secret).Exactly(answerNew)
	w.admin.Page(w.stripe, "Last used")
	w.admin.Submit(w.stripe+"/secret", "secret", senders.Secret, "overlap", "1h").Expect(http.StatusOK, "is still accepted")
	w.admin.Submit(w.stripe + "/retire").Expect(http.StatusOK).Without("Old secret")
	deliver(w.t, w.Inbox, aCharge(), "whsec_second").Expect(http.StatusUnauthorized)
}

func (w *onCall) hearsOfAQuietSource() {
	w.Stop()
	upkeepExec(w.t, w.Inbox, `UPDATE source_totals SET last_delivery_at = last_delivery_at - 31 * 60000`)
	w.Resume()
	w.alerts.expect(w.Inbox, refusalsAlert, "Stripe has gone quiet")
	w.admin.Page("/status", "Quiet for too long")
	w.Stop()
	w.Resume()
	deliver(w.t, w.Inbox, aCharge(), senders.Secret).Exactly(answerNew)
	w.alerts.expect(w.Inbox, refusalsAlert, "Stripe has gone quiet", "resolved after", "resolved after")
}

func (w *onCall) seesTheModelDown() {
	w.model.Always(summarytest.Error(http.StatusServiceUnavailable, "", "overloaded"))
	w.Post(numberedBatch(5))
	w.admin.Await("/status", "Events are safe. Summaries are delayed").Expect(http.StatusOK, "the oldest has waited")
	w.Guest().Get("/healthz").Expect(http.StatusOK)
}

func (w *onCall) retriesFailedSummaries() {
	w.model.Script(func(r summarytest.Request) summarytest.Reply {
		if r.IsTest() {
			return summarytest.Text("All is well")
		}
		return summarytest.Finish("", "content_filter")
	})
	w.AwaitInt(0, `SELECT count(*) FROM events WHERE summary_state = 'pending'`)
	failed := w.Int(`SELECT count(*) FROM events WHERE summary_state = 'failed'`)
	w.admin.Page("/events/"+w.RecordID("n0"), "could not summarise", "Try ", summarytest.Model)

	release := make(chan struct{})
	w.model.Script(func(r summarytest.Request) summarytest.Reply { return summarytest.Echo(r).When(release) })
	w.admin.Page("/status", "Summarise failed events again")
	w.admin.Page("/status/summarise/failed", fmt.Sprintf("Summarise %d failed events again?", failed))
	w.admin.Submit("/status/summarise/failed").Expect(http.StatusOK, fmt.Sprintf("0 of %d", failed))
	close(release)
	w.admin.Await("/status", fmt.Sprintf("%d of %[1]d", failed))
	w.ExpectInt(0, `SELECT count(*) FROM events WHERE summary_state IN ('pending', 'failed')`)

	w.model.Always(summarytest.Text("A second opinion"))
	w.admin.Submit("/events/" + w.RecordID("n0") + "/summarise").Expect(http.StatusOK)
	w.admin.Await("/events/"+w.RecordID("n0"), "A second opinion")
}

func (w *onCall) killsTheProcess() {
	w.Create("sources", `{"slug":"load","preset":"generic","skip_model":true}`)
	var acknowledged sync.Map
	var answers atomic.Int64
	var sending sync.WaitGroup
	sendAll := func() {
		for i := range 1000 {
			if harness.Do(nil, http.MethodPost, w.URL()+"/webhook/load", fmt.Sprintf(`{"event_id":"k%d"}`, i)).Status == http.StatusOK {
				acknowledged.Store(fmt.Sprint("k", i), true)
				answers.Add(1)
			}
		}
	}
	for range 3 {
		sending.Go(sendAll)
	}
	harness.Eventually(w.t, "the senders are under way", func() bool { return answers.Load() > 500 })
	w.Kill()
	sending.Wait()
	w.Resume()
	for id := range acknowledged.Range {
		w.ExpectInt(1, `SELECT count(*) FROM events WHERE event_id = ?`, id)
	}
	sendAll()
	w.ExpectInt(1000, `SELECT count(*) FROM events WHERE event_id LIKE 'k%'`)
}

func (w *onCall) fillsTheDisk() {
	faultLimitFiles(w.t, w.Inbox, 0)
	w.Send("/webhook", `{"event_id":"full"}`).Expect(http.StatusServiceUnavailable)
	faultAwaitHealth(w.t, w.Inbox, http.StatusServiceUnavailable)
	w.Admin().Page("/status", "Senders are getting 503")
	w.admin.Page("/", "Events cannot be stored").Without("Events are safe")
	w.admin.Submit("/viewers", "email", viewerEmail).Expect(http.StatusServiceUnavailable, "Events cannot be stored")
	faultLimitFiles(w.t, w.Inbox, unix.RLIM_INFINITY)
	faultAwaitHealth(w.t, w.Inbox, http.StatusOK)
	w.Post(`{"event_id":"full"}`).Exactly(answerNew)
}

func (w *onCall) readsTheOutages() {
	w.admin.Await("/status", "it could not write to its disk").Expect(http.StatusOK, "it ended without warning", "it was stopped",
		"Stripe retries for 3 days", "Shopify retries for 4 hours", "GitHub never retries")
}

func (w *onCall) restoresPrunesAndErases() {
	var load sync.WaitGroup
	load.Go(func() {
		for i := range 100 {
			if reply := harness.Do(nil, http.MethodPost, w.URL()+"/webhook/load", fmt.Sprintf(`{"event_id":"b%d"}`, i)); reply.Body != answerNew {
				w.t.Errorf("during the backup: %+v", reply)
			}
		}
	})
	archive, err := zip.OpenReader(backupMake(w.Inbox, "night.zip"))
	load.Wait()
	if err != nil {
		w.t.Fatal(err)
	}
	defer archive.Close()
	w.admin.Page("/status").Without("None yet")
	dir := w.t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		w.t.Fatal(err)
	}

	restored := harness.StartIn(w.t, dir)
	awaitIndex(restored)
	restored.Stop()
	upkeepExec(w.t, restored, `UPDATE events SET created_at = '2020-01-01 00:00:00.000Z' WHERE seq <= (SELECT seq FROM events WHERE event_id = 'n0')`)
	restored.Env = append(restored.Env, "ONCEOVER_RETENTION_DAYS=30")
	restored.Resume()
	admin, erased := restored.Admin(), "/events/"+restored.RecordID("n3")
	admin.Await("/events/"+restored.RecordID("n0"), "removed because of its age")
	w.admin.Page("/status").Without("a backup was restored")
	admin.Page("/status", "a backup was restored")
	admin.Page("/?q=parcel+3", "parcel 3 shipped")
	admin.Page(erased+"/erase", "cannot be undone")
	admin.Submit(erased+"/erase").Expect(http.StatusOK, "An admin erased").Without("parcel 3")
	admin.Page("/?q=parcel+3", "Nothing found", "After 30 days")
	admin.Get(erased+"/body").Expect(http.StatusGone, "erased")
	restored.Post(`{"event_id":"n0"}`).Exactly(answerDuplicate)
	restored.Post(`{"event_id":"n3","text":"parcel 3 shipped"}`).Exactly(answerDuplicate)
}
