package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"onceover/tests/harness"
)

// attention sends one day's orders under an expectation, two events for each, and one in ten payments fails.
func (b *bench) attention(s *scope) {
	const perBatch = 500
	in, orders := b.current.start(s, s.TempDir()), b.sizes[0]/2/perBatch*perBatch
	in.Create("expectations", `{"types":["order.created"],"then_types":["payment.succeeded"],"within_minutes":600}`)
	admin, started := in.Admin(), time.Now()
	for first := 0; first < orders; first += perBatch {
		var items []string
		for n := first; n < first+perBatch; n++ {
			outcome := "payment.succeeded"
			if n%10 == 0 {
				outcome = "payment.failed"
			}
			for _, eventType := range []string{"order.created", outcome} {
				items = append(items, fmt.Sprintf(`{"event_id":"%s-%d","type":%[1]q,"order_id":%[2]d,"amount":"42.50","currency":"USD"}`, eventType, firstOrder+n))
			}
		}
		in.Post("[" + strings.Join(items, ",") + "]").Expect(http.StatusOK)
	}
	awaitIndex(s, admin)
	indexed := time.Since(started)
	await(s, "every order is checked", func() bool {
		return in.Int(`SELECT coalesce(sum(met), 0) FROM expectation_totals`) == orders*9/10 && in.Int(`SELECT count(*) FROM attention WHERE check_at = 1`) == 0
	})
	printHead("Needs attention, with "+count(2*orders)+" events in one day (pages are medians of 9 loads)", "", "Time")
	printRow("Stored and indexed", seconds(indexed))
	printRow("Also checked against the expectation", seconds(time.Since(started)))
	in.ExpectInt(orders/10, `SELECT count(*) FROM attention WHERE state = 'open'`)
	for _, p := range []page{
		{"/", "Need attention"}, {"/?attention=1", "Mark handled"}, {"/?attention=1&q=failed", "Mark handled"},
		{"/expectations", count(orders*9/10) + " in time"}, {"/digest?day=today", "Needs attention now: " + count(orders/10)},
	} {
		took, err := p.time(func() harness.Reply { return admin.Get(p.path) })
		s.must(err)
		printRow("`"+p.path+"`", millis(took))
	}
}
