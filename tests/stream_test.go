package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"onceover/hooks/receive/relay/relaytest"
	"onceover/tests/harness"
)

// pageOf returns the ids in an answer of the stream, and its next cursor.
func pageOf(reply harness.Reply) (ids []string, next string) {
	for _, id := range gjson.Get(reply.Body, "events.#.event_id").Array() {
		ids = append(ids, id.Str)
	}
	return ids, gjson.Get(reply.Body, "next").Str
}

func expectPage(t *testing.T, reply harness.Reply, want string) (next string) {
	t.Helper()
	ids, next := pageOf(reply.Expect(http.StatusOK))
	if got := strings.Join(ids, " "); got != want {
		t.Fatalf("got the events %q, want %q", got, want)
	}
	return next
}

func TestTheStreamGivesStandardMessagesAndHidesWhatAViewerMayNotSee(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	twoSources(in)
	in.Post(`[{"event_id":"b1","n":12345678901234567890123},{"event_id":"b2"},{"event_id":"b1"}]`)
	reader, whole := in.NewToken("reader", "read"), in.NewToken("whole", "read", "--bodies")

	all := in.Stream(reader, "").Expect(http.StatusOK, `"password":"(hidden)"`, "12345678901234567890123", in.URL()+"/events/"+in.RecordID("s1")).Without("hunter2")
	end := expectPage(t, all, "s1 h1 b1 b2")
	if withheld := gjson.Get(all.Body, "events.#(withheld==true)#.event_id").Raw; withheld != `["s1"]` {
		t.Errorf("withheld: %s", withheld)
	}
	in.Stream(whole, "").Expect(http.StatusOK, "hunter2-x9").Without("withheld")

	next := expectPage(t, in.Stream(reader, "source=Shop,default&limit=2"), "s1 b1")
	expectPage(t, in.Stream(reader, "source=shop&source=default&after="+next), "b2")
	for _, query := range []string{"after=end", "after=" + end + "&wait=0.01", "since=2999-01-01", "source=hr&after=" + next} {
		if next := expectPage(t, in.Stream(reader, query), ""); next != end {
			t.Errorf("%s: the next cursor is %s, want %s", query, next, end)
		}
	}
	_, err := in.DB().Exec(`UPDATE events SET created_at = '2020-01-01 00:00:00.000Z' WHERE event_id IN ('s1', 'b1')`)
	noError(t, err)
	expectPage(t, in.Stream(reader, "since=1d"), "h1 b1 b2") // the log decides the order, and no time does

	in.Admin().Submit("/events/" + in.RecordID("h1") + "/erase").Expect(http.StatusOK)
	expectPage(t, in.Stream(whole, ""), "s1 b1 b2")
	for query, problem := range map[string]string{"after=12": "not a cursor", "cursor=" + end: "as after", "wait=soon": "number of seconds", "wait=NaN": "number of seconds", "limit=0": "from 1 to", "since=ages": "such as 30m"} {
		in.Stream(reader, query).Expect(http.StatusBadRequest, problem)
	}
	in.Stream(reader, "source=shpo").Expect(http.StatusNotFound, "default, shop, hr")
	in.Stream("", "").Expect(http.StatusUnauthorized, "onceover token create")
	in.Stream("whsec_example", "").Expect(http.StatusUnauthorized, "begins with onceover_")
	commandExpect(t, nil, []string{"listen", in.URL(), "--token", reader, "--to", in.URL(), "--state", "cursor.json"}, 1, "--source is missing", "default, shop, hr")
}

func TestReadersMissAndRepeatNothingAcrossAKill(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	in.Create("sources", `{"slug":"other","preset":"generic"}`)
	token := in.NewToken("reader", "read")
	var readers sync.WaitGroup
	got := make([][]string, 3)
	for i, query := range []string{"limit=7", "limit=1000", "source=default&limit=13"} {
		readers.Go(func() {
			for cursor := ""; !slices.Contains(got[i], "last") && t.Context().Err() == nil; {
				reply := harness.Do(nil, http.MethodGet, in.URL()+"/stream?wait=100&"+query+"&after="+cursor, "", "Authorization", "Bearer "+token)
				if reply.Err == nil && reply.Status == http.StatusOK {
					ids, next := pageOf(reply)
					got[i], cursor = append(got[i], ids...), next
				} else {
					harness.Eventually(t, "the inbox is back", func() bool { return harness.Do(nil, http.MethodGet, in.URL()+"/healthz", "").Err == nil })
				}
			}
		})
	}
	for round, stop := range []func(){func() { in.Kill() }, func() { in.Stop() }} {
		var senders sync.WaitGroup
		for s, path := range []string{"/webhook", "/webhook", "/webhook/other"} {
			senders.Go(func() {
				for n := range 40 {
					harness.Do(nil, http.MethodPost, in.URL()+path, fmt.Sprintf(`[{"event_id":"%d-%d-%d"},{"event_id":"again-%[3]d"}]`, round, s, n))
				}
			})
		}
		harness.Eventually(t, "some are stored", func() bool {
			return in.Int(`SELECT count(*) FROM events WHERE event_id LIKE ?`, fmt.Sprint(round, "-%")) > 50
		})
		stop()
		senders.Wait()
		in.Resume()
	}
	in.Post(`{"event_id":"last"}`)
	readers.Wait()
	for i, slug := range []string{"%", "%", "default"} {
		want := in.Text(`SELECT group_concat(event_id, ' ' ORDER BY seq) FROM events WHERE source IN (SELECT id FROM sources WHERE slug LIKE ?)`, slug)
		if strings.Join(got[i], " ") != want {
			t.Errorf("reader %d got\n%v\nwant\n%s", i, got[i], want)
		}
	}
}

func TestALateEventFromAnEdgeComesAfterTheCursor(t *testing.T) {
	t.Parallel()
	env := "ONCEOVER_NATS_URL=" + relaytest.Start(t).URL()
	in := harness.Start(t, env)
	token, edge := in.NewToken("reader", "read"), relayStartEdge(t, env)
	in.Stop()
	edge.post(`{"event_id":"earlier"}`).Exactly(relayQueued)

	in.Env = slices.DeleteFunc(in.Env, func(variable string) bool { return variable == env })
	in.Resume()
	in.Post(`{"event_id":"later"}`)
	next := expectPage(t, in.Stream(token, ""), "later")
	in.Stop()
	in.Env = append(in.Env, env)
	in.Resume()
	expectPage(t, in.Stream(token, "wait=60&after="+next), "earlier")
	in.ExpectInt(1, `SELECT count(*) FROM events a, events b WHERE a.created_at < b.created_at AND a.seq > b.seq`)
}

func TestACursorFromBeforeARestoreOrBehindRetentionIsToldSo(t *testing.T) {
	t.Parallel()
	in := harness.Start(t)
	leaked := in.NewToken("leaked", "read")
	in.Post(`{"event_id":"kept"}`)
	safe := expectPage(t, in.Stream(leaked, ""), "kept")
	in.API(http.MethodPost, "/backups", `{"name":"one.zip"}`).Expect(http.StatusNoContent)
	commandExpect(t, nil, []string{"token", "revoke", "leaked", "--dir", in.Dir}, 0)
	token := in.NewToken("newer", "read")
	in.Post(`{"event_id":"lost"}`)
	sameRun := expectPage(t, in.Stream(token, "after="+safe), "lost")
	in.Kill()
	in.Resume()
	in.Post(`{"event_id":"lost too"}`)
	laterRun := expectPage(t, in.Stream(token, "after="+sameRun), "lost too")

	in.API(http.MethodPost, "/backups/one.zip/restore", "").Expect(http.StatusNoContent)
	restoreAwait(t, in)
	in.Stream(leaked, "").Expect(http.StatusUnauthorized, "revoked")
	in.Stream(token, "wait=60&after="+laterRun).Expect(http.StatusGone, "restore")
	in.Post(`[{"event_id":"n1"},{"event_id":"n2"},{"event_id":"n3"}]`) // which take the lost events' places
	for _, stale := range []string{sameRun, laterRun} {
		_, next := pageOf(in.Stream(token, "after="+stale).Expect(http.StatusGone, `"reason":"restored"`))
		expectPage(t, in.Stream(token, "after="+next), "n1 n2 n3")
	}
	expectPage(t, in.Stream(token, "after="+safe), "n1 n2 n3")

	in.Stop()
	_, err := in.DB().Exec(`UPDATE events SET created_at = '2020-01-01 00:00:00.000Z' WHERE event_id IN ('kept', 'n1', 'n2');
		UPDATE hourly_totals SET hour = 1`)
	noError(t, err)
	in.Env = append(in.Env, "ONCEOVER_RETENTION_DAYS=30")
	in.Resume()
	in.AwaitInt(3, `SELECT count(*) FROM events WHERE removed = 'pruned'`)
	_, next := pageOf(in.Stream(token, "wait=60&after="+safe).Expect(http.StatusGone, `"reason":"pruned"`, "2020-01-01T00:00:00Z"))
	expectPage(t, in.Stream(token, "after="+next), "n3")
	expectPage(t, in.Stream(token, ""), "n3")
}
