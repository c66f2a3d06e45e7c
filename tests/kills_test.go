package tests

import (
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/tests/harness"
	"onceover/tests/suite"
)

// orderedApp notes the events that it is sent, in their order.
type orderedApp struct {
	URL string

	mu      sync.Mutex
	ids     []string
	last    string // the latest request's events; a kill may have it sent again
	repeats int
}

func newOrderedApp(t *testing.T) *orderedApp {
	app := &orderedApp{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // cut off by a kill
		}
		var ids []string
		for _, event := range gjson.ParseBytes(body).Array() {
			ids = append(ids, event.Get("event_id").Str)
		}
		app.mu.Lock()
		defer app.mu.Unlock()
		if request := strings.Join(ids, " "); request == app.last {
			app.repeats++
		} else {
			app.ids, app.last = append(app.ids, ids...), request
		}
	}))
	t.Cleanup(server.Close)
	app.URL = server.URL
	return app
}

func (a *orderedApp) count() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.ids)
}

// expect waits, for as long as the app makes headway, until it has exactly the events that pass a condition, in the log's order.
func (a *orderedApp) expect(t *testing.T, in *harness.Inbox, name, condition string) {
	t.Helper()
	want := strings.Fields(in.Text(`SELECT group_concat(event_id, ' ' ORDER BY seq) FROM events WHERE ` + condition))
	for had := a.count(); had < len(want); had = a.count() {
		harness.Eventually(t, fmt.Sprintf("%s has more than %d of %d", name, had, len(want)), func() bool { return a.count() > had })
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	t.Logf("%s got %d events, and %d requests again", name, len(a.ids), a.repeats)
	if !slices.Equal(a.ids, want) {
		t.Errorf("%s did not get the log's %d events once each and in order", name, len(want))
	}
}

func TestKillsWithEverythingRunningLoseDoubleAndReorderNothing(t *testing.T) {
	t.Parallel()
	kills, old := harness.Soak(5, 1000), harness.Soak(300, 60_000)
	in := harness.StartIn(t, release1With(t, old), forwardtest.Allow)
	source := in.Text(`SELECT id FROM sources WHERE slug = 'default'`)
	destination := func(app *orderedApp, when string) string {
		return in.Create("destinations", fmt.Sprintf(`{"url":%q,"secret":%q,"source":%q,"when":%q,"in_order":true}`, app.URL, forwardtest.Secret, source, when))
	}
	routed, backfilled, laptop := newOrderedApp(t), newOrderedApp(t), newOrderedApp(t)
	destination(routed, `.event_id | endswith("7")`)
	in.Admin().Submit("/resend?to=2023-11-15", "destination", destination(backfilled, `.event_id | startswith("old")`),
		"up_to", in.Text(`SELECT seq FROM log_end`), "keep_ids", "1").Expect(http.StatusOK, "oldest first")
	// A backfill first counts its events, which at this size takes longer than the time between kills.
	harness.Eventually(t, "the backfill sends", func() bool { return backfilled.count() > 0 })
	in.Env = append(in.Env, "ONCEOVER_RETENTION_DAYS=900")

	home, first := t.TempDir(), in.Text(`SELECT seq FROM log_end`)
	harness.Listen(t, []string{"ONCEOVER_TOKEN=" + in.NewToken("laptop", "read", "--source", "default"), "HOME=" + home, "XDG_CONFIG_HOME=" + home},
		frontOf(t, in.URL), "--to", laptop.URL)

	ledger, random := &faultLedger{ids: map[string]*faultEntry{}}, rand.New(rand.NewPCG(suite.Seed(), 0))
	moment := func() { time.Sleep(time.Duration(random.Int64N(int64(100 * time.Millisecond)))) }
	converting, backfilling := 0, 0
	for round := range kills {
		sent := backfilled.count()
		// Background work yields to senders, so it gets a head start in every other round.
		if round%2 == 1 {
			moment()
		}
		stop := ledger.send(t, in)
		ledger.awaitMore(t, &ledger.acknowledged, 1)
		moment()
		in.Kill()
		stop()
		in.Resume()
		converting += in.Int(`SELECT count(*) FROM conversion WHERE below > 0`)
		if now := backfilled.count(); now > sent && now < old {
			backfilling++
		}
	}
	t.Logf("seed %d: of %d kills, %d fell in the conversion and %d after the backfill had sent more", suite.Seed(), kills, converting, backfilling)

	routed.expect(t, in, "the ordered destination", `event_id LIKE '%7' AND seq > `+first)
	backfilled.expect(t, in, "the backfill", `event_id LIKE 'old%'`)
	laptop.expect(t, in, "listen", `seq > `+first)
	in.AwaitInt(0, `SELECT count(*) FROM conversion WHERE below > 0`)
	in.AwaitIndex()
	// Retention spared what the backfill needed, and looks again at the next start.
	in.Stop()
	in.Resume()
	in.AwaitInt(old, `SELECT count(*) FROM events WHERE removed = 'pruned' AND event_id LIKE 'old%'`)
	ledger.check(t, in)
}

// release1With returns a data folder of release 1 with so many further events.
func release1With(t *testing.T, events int) string {
	t.Helper()
	dir := t.TempDir()
	loadDump(t, dir, readDump(t, "testdata/releases/1.sql"))
	db, err := sql.Open("sqlite", dir+"/data.db")
	noError(t, err)
	defer db.Close()
	_, err = db.Exec(moreOfRelease1, events)
	noError(t, err)
	return dir
}
