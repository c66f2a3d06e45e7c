package forward_test

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/destination"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/deliver/forward/forwardtest"
	"onceover/hooks/event/inbound"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

// fields are the values to set on a record.
type fields = map[string]any

// fixture is a forwarder on a real database, with a clock that stands still.
type fixture struct {
	*forward.Forwarder
	t      *testing.T
	db     *storetest.DB
	config forward.Config
	clock  atomic.Int64
	loops  []*worker.Loop

	modelBack time.Time

	unchecked bool // its events come from an open source
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t, db: storetest.New(t), config: forward.Config{Allow: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, Timeout: time.Minute, JQMemory: 128}}
	destination.BindRules(f.db.App)
	f.exec(`UPDATE sources SET secret = 'token'`)
	f.clock.Store(time.Now().Add(10 * time.Minute).UnixMilli()) // ahead of whatever the test stores
	f.restart()
	t.Cleanup(f.expectCountsRight)
	return f
}

func (f *fixture) now() time.Time { return time.UnixMilli(f.clock.Load()) }

// restart forgets everything that is not on disk.
func (f *fixture) restart() {
	f.loops = nil
	inbox := forward.Deps{Source: f.db.Source, Mailer: chat.NewMailer(f.db.App), Address: "https://inbox.example",
		NextModelCall: func(context.Context) (time.Time, error) { return f.modelBack, nil }}
	f.Forwarder = forward.New(f.db.Store, f.config, inbox, func(job worker.Job) *worker.Loop {
		f.loops = append(f.loops, worker.New(job, &f.db.Clock, nil))
		return f.loops[len(f.loops)-1]
	})
	f.SetClock(f.now)
	f.t.Cleanup(f.Close)
	f.must(f.Reload())
}

// run starts the real loops, in place of calls to after.
func (f *fixture) run() *worker.Group {
	var group worker.Group
	for _, loop := range f.loops {
		group.Go(loop.Run)
	}
	f.t.Cleanup(group.Stop)
	return &group
}

// after moves the clock on and does all that is then due.
func (f *fixture) after(d time.Duration) {
	f.t.Helper()
	f.clock.Add(d.Milliseconds())
	f.must(f.Settle(f.t.Context()))
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) exec(query string) {
	f.t.Helper()
	_, err := f.db.App.DB().NewQuery(query).Execute()
	f.must(err)
}

func (f *fixture) count(query string) (n int) {
	f.t.Helper()
	f.must(f.db.App.DB().NewQuery(query).Row(&n))
	return n
}

// add saves a destination with a receiver of its own.
func (f *fixture) add(values fields) (id string, receiver *forwardtest.Receiver) {
	f.t.Helper()
	receiver = forwardtest.New(f.t)
	collection, err := f.db.App.FindCollectionByNameOrId("destinations")
	f.must(err)
	record := core.NewRecord(collection)
	record.Load(fields{"url": receiver.URL, "secret": forwardtest.Secret})
	f.save(record, values)
	return record.Id, receiver
}

func (f *fixture) record(id string) *core.Record {
	f.t.Helper()
	record, err := f.db.App.FindRecordById("destinations", id)
	f.must(err)
	return record
}

func (f *fixture) edit(id string, values fields) { f.save(f.record(id), values) }

func (f *fixture) save(record *core.Record, values fields) {
	f.t.Helper()
	record.Load(values)
	f.must(f.db.App.Save(record))
	f.must(f.Reload())
}

// event stores and routes one event, after change has had its say.
func (f *fixture) event(id string, change ...func(*inbound.Event)) store.Event {
	arrival := f.db.Arrival(id)
	for _, apply := range change {
		apply(&arrival.Events[0])
	}
	arrival.Checked = !f.unchecked
	defer f.route()
	return f.db.Add(arrival)
}

func body(text string) func(*inbound.Event) {
	return func(in *inbound.Event) { in.Body = []byte(text) }
}

func ofType(name string) func(*inbound.Event) { return func(in *inbound.Event) { in.Type = name } }

func (f *fixture) events(prefix string, n int) {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint(prefix, i)
	}
	f.db.Add(f.db.Arrival(ids...))
	f.route()
}

func (f *fixture) route() { f.must(f.Route(f.t.Context())) }

func (f *fixture) destination(id string) forward.Destination {
	f.t.Helper()
	d, err := f.Destination(f.t.Context(), id)
	f.must(err)
	return d
}

func (f *fixture) retry(id string) {
	f.t.Helper()
	_, err := f.Retry(f.t.Context(), f.destination(id))
	f.must(err)
}

func (f *fixture) resend(id string, events forward.Selection) {
	f.t.Helper()
	_, err := f.Resend(f.t.Context(), f.destination(id), events)
	f.must(err)
}

func (f *fixture) resendOne(id string, event store.Event) {
	f.t.Helper()
	_, err := f.ResendOne(f.t.Context(), f.destination(id), event)
	f.must(err)
}

// only returns an event's one forward.
func (f *fixture) only(event store.Event) forward.Forward {
	f.t.Helper()
	forwards, why, err := f.Of(f.t.Context(), event)
	f.must(err)
	if len(forwards) != 1 {
		f.t.Fatalf("got %d forwards, want 1. %v", len(forwards), why)
	}
	return forwards[0]
}

func (f *fixture) expectCountsRight() {
	for _, state := range []string{"pending", "delivered", "failed"} {
		equal(f.t, "outboxes with a wrong count of "+state, 0,
			f.count(`SELECT count(*) FROM outboxes o WHERE `+state+` != (SELECT count(*) FROM forwards WHERE outbox = o.id AND state = '`+state+`')`))
	}
}

func equal[T comparable](t *testing.T, what string, want, got T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Fatalf("%q is missing from %q", want, text)
	}
}
