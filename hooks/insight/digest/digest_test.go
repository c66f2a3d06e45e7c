package digest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"onceover/hooks/insight/attention"
	"onceover/hooks/insight/digest"
	"onceover/hooks/insight/story/storytest"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

const day = 24 * time.Hour

type fixture struct {
	*storytest.Inbox
	t          *testing.T
	service    *digest.Service
	zone       *time.Location
	alerts     []string
	refusal    error
	retryAfter time.Duration
	tries      []string // ids
	sent       []chat.Message
}

// start sets the clock to noon on Monday 1 March 2100 in Kolkata, whose days start within an hour of UTC.
func start(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Inbox: storytest.New(t), t: t, zone: digest.ZoneOf(store.Digest{Zone: "Asia/Kolkata"})}
	f.restart()
	f.at(1, 12, 0)
	return f
}

// Put stores events that happen now.
func (f *fixture) Put(events ...storytest.Event) []store.Event {
	for i := range events {
		events[i].After = f.Clock.Now().Sub(storytest.Start)
	}
	return f.Inbox.Put(events...)
}

func (f *fixture) restart() {
	f.service = &digest.Service{Store: f.Store, Sources: f.Sources, Address: "https://inbox.example.com",
		Wake: func() {}, Alerts: func() []string { return f.alerts }, Channel: f}
}

func (f *fixture) TakesMessages(context.Context, string) (bool, error) { return true, nil }

func (f *fixture) SendDigest(_ context.Context, _ store.Digest, id string, message chat.Message) (time.Duration, error) {
	f.tries = append(f.tries, id)
	if f.refusal == nil {
		f.sent = append(f.sent, message)
	}
	return f.retryAfter, f.refusal
}

func (f *fixture) set(d store.Digest) error {
	_, err := f.service.Save(f.t.Context(), digest.Settings{
		DestinationID: d.DestinationID, At: fmt.Sprintf("%02d:%02d", d.Minute/60, d.Minute%60), Zone: cmp.Or(d.Zone, "UTC"),
	})
	return err
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// at moves the clock to a time in that March, and runs the job.
func (f *fixture) at(day, hour, minute int) {
	f.Clock.Advance(time.Date(2100, time.March, day, hour, minute, 0, 0, f.zone).Sub(f.Clock.Now()))
	_, _, err := f.service.Job().Claim(f.t.Context())
	f.must(err)
}

func (f *fixture) text(day int) string {
	f.CatchUp()
	for more := true; more; {
		var err error
		more, err = attention.Watcher{Store: f.Store, Stories: f.Finder}.Step(f.t.Context())
		f.must(err)
	}
	message, err := f.service.Message(f.t.Context(), time.Date(2100, time.March, day, 0, 0, 0, 0, f.zone))
	f.must(err)
	return message.Text
}

func (f *fixture) says(day int, parts ...string) {
	f.t.Helper()
	text := f.text(day)
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			f.t.Errorf("%q is wanted: %t, in\n%s", part, !unwanted, text)
		}
	}
}

func shopOrder(id, eventType string, number int, total, code string) storytest.Event {
	return storytest.Event{Source: "shopify", ID: id, Type: eventType,
		Body: fmt.Sprintf(`{"id":820000000%d,"order_number":%[1]d,"total_price":%q,"currency":%q,"financial_status":"paid"}`, number, total, code)}
}

func TestADaysDigest(t *testing.T) {
	f := start(t)
	f.at(1, 23, 55)
	f.Put(shopOrder("eve", "orders/paid", 1000, "500.00", "USD"))
	f.at(2, 0, 5)
	test := shopOrder("test", "orders/paid", 1003, "999.00", "USD")
	test.Test = true
	f.Put(shopOrder("a", "orders/create", 1001, "42.50", "USD"), shopOrder("b", "orders/paid", 1001, "42.50", "USD"),
		shopOrder("c", "orders/paid", 1002, "1000.00", "USD"), shopOrder("d", "orders/paid", 1004, "700", "JPY"), test)
	f.Put(storytest.Story5512()[2:4]...) // one payment, as an intent and as a charge
	f.Put(storytest.Story5512()[5], storytest.Story5512()[2])
	f.at(3, 0, 5)
	f.Put(shopOrder("late", "orders/paid", 1005, "1.00", "USD"))

	want := `Onceover digest for Tuesday 2 March

8 events, and 1 duplicate stopped
• shopify: 5
• stripe: 3

Money, as each sender reports it
• shopify: paid ¥700, $1,042.50
• stripe: paid $42.50; disputed $42.50

Needs attention now: 1
• Payment of $42.50 disputed

Nothing unusual.`
	if got := f.text(2); got != want {
		t.Errorf("got\n%s\n\nwant\n%s", got, want)
	}
	f.says(3, "Wednesday 3 March, so far", "1 event\n")
}

func TestMoneyIsCountedOnTheDayThatItMoved(t *testing.T) {
	f := start(t)
	refunded := func(id string, cents int) storytest.Event {
		return storytest.Stripe(id, "charge.refunded", fmt.Sprintf(`"id":"ch_3Qa1AnnAnnAnn1","object":"charge","amount":4250,"amount_refunded":%d`, cents), 0)
	}
	f.Put(shopOrder("paid", "orders/paid", 1001, "42.50", "USD"), refunded("part", 1000))
	f.at(2, 12, 0)
	f.Put(shopOrder("tagged", "orders/updated", 1001, "42.50", "USD"), shopOrder("new", "orders/paid", 1002, "9.00", "USD"), refunded("rest", 4250))
	f.at(3, 12, 0)
	f.Put(shopOrder("tagged again", "orders/updated", 1001, "42.50", "USD"))
	f.says(1, "shopify: paid $42.50\n", "stripe: refunded $10.00\n")
	f.says(2, "shopify: paid $9.00\n", "stripe: refunded $32.50\n")
	f.says(3, "!Money")
}

func TestWhatIsUnusual(t *testing.T) {
	f := start(t)
	send := func(source, eventType string, count int) {
		arrival := f.Arrival()
		for i := range count {
			arrival.Events = append(arrival.Events, f.Arrival(fmt.Sprint(f.Clock.Now().Unix(), eventType, i)).Events[0])
			arrival.Events[i].Type = eventType
		}
		arrival.SourceID = source
		f.Add(arrival)
	}
	steady, weekdays, rare := f.SetSource("steady", "generic", "{}"), f.SetSource("weekdays", "generic", "{}"), f.SetSource("rare", "generic", "{}")
	for day := 1; day <= 7; day++ {
		f.at(day, 12, 0)
		send(steady, "ping", 9+day%2)
		send(rare, "ping", 1)
		if day <= 5 {
			send(weekdays, "ping", 30)
		}
	}
	f.at(8, 12, 0)
	send(rare, "ping", 24)
	send(rare, "account.closed", 1)
	_, err := f.IndexTypes(t.Context())
	f.must(err)
	f.says(7, "Nothing unusual.")
	f.says(8, "rare sent 25 events, against 1 a day in the week before", "rare sent for the first time: account.closed", "!steady")
	f.at(9, 12, 0)
	f.alerts = []string{"The last backup failed."}
	f.says(8, "steady sent 0 events, against 9 to 10 a day", "Open alert: The last backup failed.", "!weekdays", "!Nothing unusual")
}

func TestEachDaysDigestGoesOnce(t *testing.T) {
	f := start(t)
	sent := func(want ...string) {
		t.Helper()
		var got []string
		for _, message := range f.sent {
			got = append(got, strings.TrimPrefix(message.Subject, "Onceover digest for "))
		}
		f.sent = nil
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("at %s: sent %q, want %q", f.Clock.Now().In(f.zone), got, want)
		}
	}
	failure := func() string {
		d, err := f.Digest(t.Context())
		f.must(err)
		return d.Failure
	}
	settings := store.Digest{DestinationID: "chat", Minute: 8 * 60, Zone: f.zone.String()}
	f.must(f.set(settings))
	f.at(2, 7, 59)
	sent()
	f.at(2, 8, 0)
	sent("Monday 1 March")

	t.Log("neither a restart nor a later time sends it again")
	f.restart()
	settings.Minute = 9 * 60
	f.must(f.set(settings))
	f.at(2, 9, 30)
	sent()

	t.Log("a failure is shown, and tried again under the same id")
	f.refusal, f.tries = errors.New("it answered 503"), nil
	f.at(3, 9, 0)
	f.at(3, 9, 0)
	if failure() != "it answered 503" || len(f.tries) != 1 {
		t.Errorf("%q after %d tries", failure(), len(f.tries))
	}
	f.refusal = nil
	f.at(3, 9, 1)
	sent("Tuesday 2 March")
	if failure() != "" || f.tries[0] != f.tries[1] {
		t.Errorf("%q after %q", failure(), f.tries)
	}

	t.Log("after days of downtime only the last is sent")
	f.at(7, 20, 0)
	f.at(7, 21, 0)
	sent("Saturday 6 March")
	f.must(f.set(store.Digest{}))
	f.at(9, 12, 0)
	sent()
}

func TestADigestWaitsForABacklogAndThenAdmitsIt(t *testing.T) {
	f := start(t)
	f.must(f.set(store.Digest{DestinationID: "chat", Zone: f.zone.String()}))
	f.Add(f.Arrival("unread"))
	f.at(2, 0, 59)
	if len(f.sent) > 0 {
		t.Fatalf("it did not wait: %+v", f.sent)
	}
	f.at(2, 1, 1)
	if len(f.sent) != 1 || !strings.Contains(f.sent[0].Text, "still being read") {
		t.Fatalf("sent %+v", f.sent)
	}
	f.says(1, "!still being read")
}

func TestEveryDayHasOneTurnWhenTheClocksChange(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe"} {
		for _, minute := range []int{0, 30, 150, 23*60 + 30} {
			d := store.Digest{Zone: zone, Minute: minute}
			_, turn := digest.Turns(d, time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))
			for range 366 {
				last, next := digest.Turns(d, turn)
				if !last.Equal(turn) || !store.DayStart(next, -1).Equal(store.DayStart(turn, 0)) || (next.Sub(turn)-day).Abs() > time.Hour {
					t.Fatalf("%s at minute %d: after %s come %s and %s", zone, minute, turn, last, next)
				}
				turn = next
			}
		}
	}
}

func TestADigestWaitsAsLongAsItsChannelAsks(t *testing.T) {
	f := start(t)
	f.must(f.set(store.Digest{DestinationID: "chat", Minute: 8 * 60, Zone: f.zone.String()}))
	f.refusal, f.retryAfter = errors.New("too many requests"), 2*time.Hour
	f.at(2, 8, 1)
	f.refusal = nil
	f.at(2, 10, 0)
	if len(f.tries) != 1 {
		t.Fatalf("%d tries within the wait", len(f.tries))
	}
	f.at(2, 10, 2)
	if len(f.sent) != 1 {
		t.Fatalf("%d were sent after the wait", len(f.sent))
	}
}

func TestADigestThatWasSetUpWhileTheClockWasAheadGoesOut(t *testing.T) {
	f := start(t)
	f.at(2+365, 7, 0)
	f.must(f.set(store.Digest{DestinationID: "chat", Minute: 8 * 60, Zone: f.zone.String()}))
	f.at(2, 8, 0)
	f.at(2, 9, 0)
	if len(f.sent) != 1 {
		t.Errorf("%d digests went out", len(f.sent))
	}
}
