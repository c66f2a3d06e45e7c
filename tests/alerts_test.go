package tests

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

// alertChannel is an alert URL that keeps the messages it takes.
type alertChannel struct {
	env  string
	down atomic.Bool

	t     *testing.T
	mu    sync.Mutex
	texts []string
}

func alertListen(t *testing.T) *alertChannel {
	c := &alertChannel{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.down.Load() {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(r.Body)
		c.mu.Lock()
		defer c.mu.Unlock()
		// The machine that runs the tests may itself be short of disk.
		if text := gjson.GetBytes(body, "text").String(); !strings.Contains(text, "disk is nearly full") {
			c.texts = append(c.texts, text)
		}
		fmt.Fprint(w, "ok")
	}))
	t.Cleanup(server.Close)
	c.env = "ONCEOVER_ALERT_URL=" + server.URL + "/services/hush"
	return c
}

// await waits for a message with the text, and reads no database.
func (c *alertChannel) await(text string) {
	c.t.Helper()
	harness.Eventually(c.t, "an alert says "+text, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return strings.Contains(strings.Join(c.texts, "\n"), text)
	})
}

// expect waits until the inbox has sent all that it has, which must be one
// message for each of the texts, in order.
func (c *alertChannel) expect(in *harness.Inbox, want ...string) {
	c.t.Helper()
	got := func() []string {
		c.mu.Lock()
		defer c.mu.Unlock()
		return slices.Clone(c.texts)
	}
	harness.Eventually(c.t, fmt.Sprintf("the alerts are %q", want), func() bool { return len(got()) >= len(want) })
	in.AwaitInt(0, `SELECT count(*) FROM alert_messages`)
	if !slices.EqualFunc(got(), want, strings.Contains) {
		c.t.Fatalf("got the alerts %q, want %q", got(), want)
	}
}

func TestManyRefusalsAreOneAlertThatOutlastsADownURLAndAKill(t *testing.T) {
	t.Parallel()
	channel := alertListen(t)
	channel.down.Store(true)
	in := harness.Start(t, channel.env, "ONCEOVER_PUBLIC_URL=https://inbox.example.com")
	in.Create("sources", `{"slug":"shop","name":"Shop <!channel>","preset":"generic","secret":"the-right-token"}`)
	for range 200 {
		in.Send("/webhook/shop?token=wrong", `{"event_id":"e"}`).Expect(http.StatusUnauthorized)
	}
	in.Send("/webhook/shop?token=the-right-token", `{"event_id":"e"}`).Exactly(answerNew)
	harness.Eventually(t, "the failure is logged", func() bool { return strings.Contains(in.Output(), "could not send an alert") })
	in.AwaitInt(1, `SELECT count(*) FROM alert_messages WHERE text LIKE '%Refusals%/sources/%'`)
	if output := in.Output(); strings.Contains(output, "hush") || !strings.Contains(output, "an alert started") {
		t.Errorf("the log must have the alert and not its URL:\n%s", output)
	}
	in.Kill()

	channel.down.Store(false)
	in.Resume()
	const started = "Onceover alert: Refusals are piling up for the source Shop &lt;!channel&gt;."
	channel.expect(in, started)
	in.Stop()

	upkeepExec(t, in, `UPDATE refusals SET refused_at = refused_at - 3600000`)
	in.Resume()
	channel.expect(in, started, "resolved after")
}

func TestAQuietSourceAlertsOnceAndOnceMoreWhenItRecovers(t *testing.T) {
	t.Parallel()
	channel := alertListen(t)
	in := harness.Start(t, channel.env)
	in.Create("sources", `{"slug":"shop","preset":"generic","quiet_minutes":30}`)
	// At some times of day, the 91 minutes below would hold a missed backup, which a stop then cuts short.
	in.API(http.MethodPatch, "/settings", `{"backups":{"cron":""}}`).Expect(http.StatusOK)
	in.Send("/webhook/shop", `{"event_id":"1"}`).Exactly(answerNew)
	in.Stop()
	upkeepExec(t, in, `UPDATE source_totals SET last_delivery_at = last_delivery_at - 91 * 60000`)
	// For an hour of those 91 minutes, the inbox itself was down.
	upkeepExec(t, in, `UPDATE uptime SET started_at = started_at - 91 * 60000, seen_at = seen_at - 3595000`)

	const started = "alert: The source shop has gone quiet. Nothing has arrived for 31 minutes of up-time"
	in.Resume()
	channel.expect(in, started)
	in.Stop()
	in.Resume()
	in.Send("/webhook/shop", `{"event_id":"2"}`).Exactly(answerNew)
	channel.expect(in, started, "resolved after")
}

func TestAHaltedModelAndAGoneDestinationAlertWhileHealthStaysGreen(t *testing.T) {
	t.Parallel()
	channel := alertListen(t)
	in, peers := backupStart(t, channel.env)
	peers.model.Always(summarytest.WrongKey())
	in.API(http.MethodPatch, "/collections/destinations/records/"+in.Text(`SELECT id FROM destinations`), `{"name":"Billing","paused":true}`).Expect(http.StatusOK)
	in.Post(`{"event_id":"1"}`)
	const halted = "alert: The model has halted. Events are safe."
	channel.expect(in, halted)
	metricsGet(t, in, "/healthz").Exactly(`{"ok":true}`)

	peers.release()
	const resumed = ": The model has halted. ("
	channel.expect(in, halted, resumed)

	resume := func(script forwardtest.Script) {
		peers.receiver.Answer(script)
		in.API(http.MethodPatch, "/collections/destinations/records/"+in.Text(`SELECT id FROM destinations`), `{"paused":false}`).Expect(http.StatusOK)
	}
	resume(forwardtest.Status(http.StatusGone, ""))
	const failing = "alert: The destination Billing is failing. It answered 410"
	channel.expect(in, halted, resumed, failing)
	resume(forwardtest.Status(http.StatusOK, ""))
	in.Post(`{"event_id":"2"}`)
	channel.expect(in, halted, resumed, failing, ": The destination Billing is failing. (")
}

func TestAnAlertFollowsItsTroubleAndDeletingItsSubjectIsNoFix(t *testing.T) {
	t.Parallel()
	channel, receiver := alertListen(t), forwardtest.New(t)
	receiver.Answer(forwardtest.Status(http.StatusGone, ""))
	in := harness.Start(t, channel.env, forwardtest.Allow)
	id := in.Create("destinations", fmt.Sprintf(`{"name":"Billing","url":%q,"secret":%q,"source":%q}`, receiver.URL, forwardtest.Secret, in.Text(`SELECT id FROM sources`)))
	in.Post(`{"event_id":"1"}`)
	const failing = "alert: The destination Billing is failing."
	channel.expect(in, failing)
	in.Post(`{"event_id":"2"}`)
	admin := in.Admin()
	admin.Await("/status", "Forwards waiting: 2.").Without("Forwards waiting: 1.")

	admin.Submit("/destinations/" + id + "/delete").Expect(http.StatusOK)
	channel.expect(in, failing, "without a fix, because the destination was deleted: The destination Billing")
}
