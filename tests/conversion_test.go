package tests

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"onceover/tests/harness"
)

// moreOfRelease1 adds events as release 1 stored them. One line holds a key that it did not know for a secret.
const moreOfRelease1 = `
	CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ?1)
	SELECT i, 1700000000000000 + i AS seq, iif(i = 7, 'Key npm_0123456789abcdefghijklmnopqrstuvwxyz leaked', 'Parcel ' || i) AS line FROM n;
	INSERT INTO events (id, seq, event_id, source, summary, summary_state, created_at)
	SELECT printf('%032d', i), seq, 'old' || i, (SELECT id FROM sources WHERE slug = 'default'), line, 'skipped', '2023-11-14 22:13:20.000Z' FROM n;
	INSERT INTO bodies SELECT seq, i, line, 'application/json', 'User-Agent: old' || char(10), CAST('{"event_id":"old' || i || '","note":"walrus w' || i || 'q"}' AS BLOB) FROM n;
	INSERT INTO search (rowid, words, keys, source) SELECT seq, line || ' walrus w' || i || 'q', '', (SELECT id FROM sources WHERE slug = 'default') FROM n;
	INSERT INTO hourly_totals (hour, source, events) SELECT 472222, id, ?1 FROM sources WHERE slug = 'default';
	UPDATE source_totals SET events = events + ?1, skipped = skipped + ?1 WHERE source = (SELECT id FROM sources WHERE slug = 'default')`

func TestRelease1sEventsStayWholeThroughAConversionThatIsKilled(t *testing.T) {
	t.Parallel()
	const old = 12_000
	// A trigger holds the conversion half-way, so that the test can look at it there.
	in := harness.StartIn(t, release1With(t, old))
	upkeepExec(t, in, `CREATE TRIGGER hold BEFORE UPDATE ON conversion WHEN new.below < 1700000000001000 BEGIN SELECT raise(ABORT, 'held'); END`)
	in.AwaitInt(1, `SELECT done > 2000 FROM conversion`)
	in.Kill()
	in.Resume()
	admin := in.Admin()
	in.Post(`{"event_id":"new","note":"walrus"}`).Exactly(answerNew)
	in.Post(`{"event_id":"old1"}`).Exactly(answerDuplicate)
	in.AwaitIndex()
	expectAll := func(found int, queries ...string) {
		t.Helper()
		for _, query := range queries {
			if rows := strings.Count(admin.Page("/events.csv?"+query).Body, "\n") - 1; rows != found {
				t.Fatalf("%s finds %d events, want %d", query, rows, found)
			}
		}
		for _, i := range []int{1, old} {
			in.ExpectBody(fmt.Sprint("old", i), fmt.Sprintf(`{"event_id":"old%d","note":"walrus w%[1]dq"}`, i))
			admin.Page("/events/"+in.RecordID(fmt.Sprint("old", i)), "User-Agent: old", "An earlier release")
		}
	}
	admin.Page("/status", "Converting stored events")
	expectAll(old, "from=2023-11-14&to=2023-11-14")
	admin.Page("/?q=old3", "Parcel 3", "These results are not complete")
	admin.Page("/?q=w3q", "Nothing found so far", "These results are not complete").Without("Period covered")
	admin.Get("/events.csv?q=walrus").Expect(http.StatusConflict, "would miss some")
	admin.Submit("/events/" + in.RecordID("old2") + "/erase").Expect(http.StatusOK)
	in.ExpectInt(0, `SELECT count(*) FROM search_v1 WHERE search_v1 MATCH 'w2q'`)
	in.ExpectInt(1, `SELECT count(*) FROM search_v1 WHERE search_v1 MATCH 'w3q'`)

	upkeepExec(t, in, `DROP TRIGGER hold`)
	in.AwaitInt(1, `SELECT below = 0 AND (SELECT asked = done FROM search_purge) FROM conversion`)
	admin.Page("/status").Without("Converting")
	expectAll(old, "q=walrus", "q=walrus&source=default", "q=walrus&from=2023-11-14")
	admin.Page("/?q=leaked", "Key (hidden) leaked").Without("npm_0123", "not complete")
	admin.Page("/events.csv?q=0123456789abcdefghijklmnopqrstuvwxyz").Without("old7")
	in.ExpectInt(0, `SELECT (SELECT count(*) FROM bodies WHERE size IS NULL) + (SELECT count(*) FROM search_v1) + (SELECT count(*) FROM search_v1_data WHERE id > 10)`)
	in.ExpectConsistent()
}
