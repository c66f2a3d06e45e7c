package store_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/store/storetest"
)

// readAs returns the arrival that a preset makes of a body, or with none of a query.
func readAs(t *testing.T, db *storetest.DB, name, query, body string) *inbound.Arrival {
	t.Helper()
	p, _ := preset.Find(name)
	r := preset.Request{Method: http.MethodPost, URL: &url.URL{RawQuery: query}, Body: []byte(body),
		Header: http.Header{"Content-Type": {"application/json"}}}
	result, refusal := p.Preview(r, preset.Options{})
	if refusal != nil {
		t.Fatal(refusal)
	}
	arrival := db.Arrival()
	arrival.Events, arrival.Envelope = result.Events, result.Envelope
	return arrival
}

func TestEventsOfRelease2KeepTheirIDsAndSwallowNoOthers(t *testing.T) {
	t.Parallel()
	adyen := func(code, reference, account string) string {
		return fmt.Sprintf(`{"notificationItems":[{"NotificationRequestItem":{"eventCode":%q,"pspReference":%q,`+
			`"merchantAccountCode":%q,"success":"true","amount":{"value":0}}}]}`, code, reference, account)
	}
	whatsApp := func(kind string) string {
		return `{"entry":[{"id":"9","changes":[{"value":{"messages":[{"id":"wamid.X","type":"` + kind + `"}]}}]}]}`
	}
	zoom := func(file, link string) string {
		return `{"event":"recording.completed","event_ts":5,"payload":{"object":{"uuid":"m","recording_files":[{"id":"` +
			file + `","download_url":"https://zoom.example/` + link + `"}]}}}`
	}
	for name, c := range map[string]struct{ preset, formerID, first, other string }{
		"a report": {"adyen", "REPORT_AVAILABLE|day.csv|true|0",
			adyen("REPORT_AVAILABLE", "day.csv", "North"), adyen("REPORT_AVAILABLE", "day.csv", "South")},
		"a token": {"adyen", "RECURRING_CONTRACT|T1|true|0",
			adyen("RECURRING_CONTRACT", "T1", "North"), adyen("RECURRING_CONTRACT", "T2", "North")},
		"a placeholder": {"meta", "wamid.X", whatsApp("unsupported"), whatsApp("unknown")},
		"a recording":   {"zoom", "", zoom("f1", "a"), zoom("f2", "a")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := storetest.New(t)
			old := readAs(t, db, c.preset, "", c.first)
			old.Events[0].ID = cmp.Or(c.formerID, old.Events[0].FormerID)
			db.Add(old)
			db.Run(`UPDATE cursors SET seq = 1 WHERE name = 'release 2'`)

			for range 2 {
				for seq, body := range []string{c.first, c.other} {
					if got := db.Add(readAs(t, db, c.preset, "", body)); got.Seq != int64(seq+1) {
						t.Fatalf("%s is event %d, as %s", body, got.Seq, got.EventID)
					}
				}
			}
		})
	}
	t.Run("new ones", func(t *testing.T) {
		t.Parallel()
		db := storetest.New(t)
		for _, sent := range [][2]string{
			{"meta", whatsApp("text")}, {"meta", whatsApp("unsupported")}, {"zoom", zoom("f1", "a")}, {"zoom", zoom("f1", "b")},
		} {
			db.Add(readAs(t, db, sent[0], "", sent[1]))
		}
		db.ExpectRows(3, `events`)
		db.ExpectRows(1, `events WHERE type = 'recording.completed' AND duplicate_count = 1`)
	})
}

func TestAQueryThatRelease2CutShortIsARetryOnlyForADay(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	db.Add(readAs(t, db, "custom", "door=1&key=(dropped)", ""))
	db.Run(`UPDATE cursors SET seq = 1 WHERE name = 'release 2'`)
	db.Add(readAs(t, db, "custom", "door=1&key=A", ""))
	db.ExpectRows(1, `events`)

	later := readAs(t, db, "custom", "door=1&key=B", "")
	later.ReceivedAt = later.ReceivedAt.Add(25 * time.Hour)
	db.Add(later)
	for _, query := range []string{"door=2", "door=2&key=A", "door=2&key=B", "door=2&pin=1"} {
		db.Add(readAs(t, db, "custom", query, ""))
	}
	db.ExpectRows(6, `events`)
}
