package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"onceover/tests/harness"
)

// money sends a year's payments in three currencies, each reported twice, and a refund for one in twenty.
func (b *bench) money(s *scope) {
	const perBatch = 1000
	size := b.sizes[len(b.sizes)-1]
	in, payments := b.current.start(s, s.TempDir()), size*20/41/perBatch*perBatch
	admin, token, started := in.Admin(), in.NewToken("bench", "read"), time.Now()
	first := started.UTC().AddDate(0, 0, -364)
	for from := 0; from < payments; from += perBatch {
		var items []string
		for n := from; n < from+perBatch; n++ {
			at := first.Add(started.Sub(first) / time.Duration(payments) * time.Duration(n)).Format(time.RFC3339)
			types := []string{"payment.succeeded", "order.paid", "refund.created"}
			if n%20 != 0 {
				types = types[:2]
			}
			for _, eventType := range types {
				items = append(items, fmt.Sprintf(`{"event_id":"%s-%d","type":%[1]q,"order_id":%[2]d,"payment_id":"p%[2]d",`+
					`"amount":"10.00","currency":%q,"timestamp":%q}`, eventType, firstOrder+n, []string{"USD", "EUR", "GBP"}[n%3], at))
			}
		}
		in.Post("[" + strings.Join(items, ",") + "]").Expect(http.StatusOK)
	}
	totals := func() harness.Reply { return in.With(token, http.MethodGet, "/api/v1/totals?since=365d", "") }
	dollars := fmt.Sprintf(`"amount":"%d.00"`, (payments+2)/3*10)
	awaitIndex(s, admin)
	await(s, "the movements are worked out", func() bool { return in.Int(`SELECT count(*) FROM money_queue`) == 0 && totals().Has(dollars) })

	printHead("Money, with "+count(in.Int(`SELECT count(*) FROM events`))+" events over a year (medians of 9 loads)", "", "Time")
	printRow("Stored, indexed and added up", seconds(time.Since(started)))
	took, err := page{"/api/v1/totals", dollars}.time(totals)
	s.must(err)
	printRow("A year's totals", millis(took))
	for _, p := range []page{
		{"/money", "By day"}, {"/money?from=" + first.Format(time.DateOnly), "By month"}, {"/digest?day=today", "paid"},
	} {
		took, err := p.time(func() harness.Reply { return admin.Get(p.path) })
		s.must(err)
		printRow("`"+p.path+"`", millis(took))
	}
}
