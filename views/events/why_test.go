package events

import (
	"strings"
	"testing"
	"time"

	"onceover/hooks/receive/diagnose"
	"onceover/hooks/store"
)

func TestWhyRepeated(t *testing.T) {
	start := time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)
	at := func(seconds float64) time.Time { return start.Add(time.Duration(seconds * float64(time.Second))) }
	type d = store.Delivery
	first, retry := d{ReceivedAt: start}, d{ReceivedAt: at(48)}
	for _, c := range []struct {
		deliveries []d
		outage     store.Outage
		want       string
		guess      bool
	}{
		{deliveries: []d{{ReceivedAt: start, HungUp: true}, retry}, want: "The sender hung up before our first answer and tried again 48 seconds later."},
		{deliveries: []d{retry, {ReceivedAt: start, Held: true}}, want: "refused it at first"},
		{deliveries: []d{first, {ReplayedBy: "admin"}}, want: "An admin sent it again on purpose."},
		{deliveries: []d{{ReceivedAt: start, ReplayedBy: "admin"}, retry}, want: "An admin sent it first"},
		{deliveries: []d{{ReceivedAt: start, AnswerTook: 11 * time.Second}, retry}, want: "took 11 seconds", guess: true},
		{deliveries: []d{first, retry}, outage: store.Outage{From: at(-3), To: at(20)}, want: "went down just after", guess: true},
		{deliveries: []d{first, retry}, outage: store.Outage{From: at(-900), To: at(-1)}, want: "only just started", guess: true},
		{deliveries: []d{first, retry}, outage: store.Outage{From: at(-900), To: at(-60)}, want: "We answered at once, so", guess: true},
		{deliveries: []d{first, {ReceivedAt: at(60), Retry: "retry 1 (http_timeout)"}}, want: "“retry 1 (http_timeout)”", guess: true},
		{deliveries: []d{first, {ReceivedAt: at(600), Differs: true}}, want: "other content 10 minutes later", guess: true},
		{deliveries: []d{first, {ReceivedAt: at(0.2)}}, want: "almost the same moment", guess: true},
		{deliveries: []d{first, {ReceivedAt: at(9 * 86400)}}, want: "9 days later", guess: true},
		{deliveries: []d{first, retry, {ReceivedAt: at(400)}}, want: "after a longer wait", guess: true},
		{deliveries: []d{first, {ReceivedAt: at(1), ReplayedBy: "admin"}, retry}, want: "48 seconds later. An admin also sent it again once.", guess: true},
	} {
		var event store.Event
		for _, repeat := range c.deliveries[1:] {
			event.Duplicates++
			if repeat.ReplayedBy != "" {
				event.Replays++
			}
		}
		if _, got := whyRepeated(event, diagnose.WhyRepeated(event, 100, c.deliveries, []store.Outage{c.outage})); !strings.Contains(got, c.want) || strings.Contains(got, "probably") != c.guess {
			t.Errorf("got %q, want %q with guess %t", got, c.want, c.guess)
		}
	}

	pruned := store.Event{Duplicates: 1200}
	count, reason := whyRepeated(pruned, diagnose.WhyRepeated(pruned, 0, []d{first}, nil))
	if count != "Received 1,201 times, recorded once." || !strings.Contains(reason, "no longer kept") {
		t.Errorf("for a pruned event: %q %q", count, reason)
	}
}
