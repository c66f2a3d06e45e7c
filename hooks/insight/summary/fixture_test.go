package summary_test

import (
	"cmp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/caarlos0/env/v11"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configOf(variables ...string) model.Config {
	return must(env.ParseAsWithOptions[model.Config](env.Options{Environment: env.ToMap(variables)}))
}

// fixture is the service on a real database, with a scripted model. Tests either
// step it by hand, with waits too long to end, or run its loops.
type fixture struct {
	*summary.Service
	t     *testing.T
	db    *storetest.DB
	model *summarytest.Server
	jobs  []worker.Job
	loops []*worker.Loop
	made  int // by typed
}

const longWaits = "ONCEOVER_MODEL_BACKOFF=1m"

// noon is when every test starts: hours from the end of any provider's day.
var noon = time.Now().UTC().Truncate(24 * time.Hour).Add(36 * time.Hour)

func setUp(t *testing.T, variables ...string) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, db: storetest.New(t), model: summarytest.New()}
	f.db.Clock.Set(noon)
	t.Cleanup(f.model.Close)
	// The events of add have no type, and no call should go to a wording for them.
	f.sql(`INSERT INTO wordings (source, type, template, state) VALUES ('` + f.db.DefaultSource + `', '(none)', '{event_id}', 'rejected')`)
	f.restart(variables...)
	return f
}

// restart replaces the service, as a new process would.
func (f *fixture) restart(variables ...string) {
	f.Service = must(summary.New(f.db.Store, configOf(f.model.Env(variables...)...),
		summary.Deps{Source: f.db.Source, Propose: summary.Propose(f.db.App), Changed: f.wake}))
	f.jobs = f.Jobs()
}

// The places of two jobs in jobs.
const (
	queueJob = 1
	callJob  = 2
)

func (f *fixture) wake() {
	for _, loop := range f.loops {
		loop.Wake()
	}
}

func (f *fixture) run() {
	for _, job := range f.jobs {
		f.loops = append(f.loops, worker.New(job, &f.db.Clock, nil))
	}
	var group worker.Group
	for _, loop := range f.loops {
		group.Go(loop.Run)
	}
	f.t.Cleanup(group.Stop)
}

// claim normalises the queue and returns the next task, or when to look again.
func (f *fixture) claim() (task worker.Task, next time.Time) {
	f.t.Helper()
	for _, job := range f.jobs {
		for again := true; again; again = task == nil && !next.IsZero() && !next.After(f.db.Clock.Now()) {
			var err error
			if task, next, err = job.Claim(f.t.Context()); err != nil {
				f.t.Fatal(err)
			}
		}
	}
	return task, next
}

// step runs the next task, and reports whether there was one.
func (f *fixture) step() bool {
	f.t.Helper()
	task, _ := f.claim()
	if task != nil {
		_ = task(f.t.Context())
	}
	return task != nil
}

func (f *fixture) drain() {
	f.t.Helper()
	for steps := 0; f.step(); steps++ {
		if steps == 1000 {
			f.t.Fatalf("the queue does not empty: %+v", f.status())
		}
	}
}

// add stores pending events, oldest first, and returns the first.
func (f *fixture) add(ids ...string) store.Event {
	defer f.wake()
	arrival := f.db.Arrival(ids...)
	arrival.ReceivedAt = f.db.Clock.Now()
	return f.db.Add(arrival)
}

// typed stores so many pending events of a type, and returns the first. In body, <n> is each one's number.
func (f *fixture) typed(eventType, body string, n int) store.Event {
	defer f.wake()
	usual, arrival := wording.Usual(), f.db.Arrival()
	for range n {
		f.made++
		bytes := []byte(strings.ReplaceAll(body, "<n>", strconv.Itoa(1000+f.made)))
		line, _ := summary.Read(store.EventWithBody{Type: eventType, Body: store.Body{Bytes: bytes}}).Line(&usual)
		arrival.Events = append(arrival.Events, inbound.Event{ID: "t" + strconv.Itoa(f.made), Type: eventType, Summary: line, Body: bytes})
	}
	return f.db.Add(arrival)
}

func (f *fixture) event(e store.Event) store.Event {
	return must(f.db.EventAt(f.t.Context(), e.Seq))
}
func (f *fixture) tries(e store.Event) []store.Try {
	return must(f.db.Tries(f.t.Context(), e.Seq))
}
func (f *fixture) status() summary.Status { return must(f.Status(f.t.Context())) }

func (f *fixture) sql(query string) { must(f.db.App.DB().NewQuery(query).Execute()) }

func (f *fixture) number(query string) (n int) {
	f.t.Helper()
	if err := f.db.App.DB().NewQuery(query).Row(&n); err != nil {
		f.t.Fatal(err)
	}
	return n
}

func (f *fixture) attempts() int {
	return f.number(`SELECT coalesce(sum(attempts), 0) FROM summary_queue`)
}

// order lists the events that the model was sent, in turn.
func (f *fixture) order() string {
	var ids []string
	for _, request := range f.model.Requests() {
		ids = append(ids, cmp.Or(strings.TrimPrefix(request.Hint(), "Event "), "?"))
	}
	return strings.Join(ids, " ")
}

func (f *fixture) await(what string, done func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting until %s: %+v", what, f.status())
		}
	}
}

func (f *fixture) awaitEmptyQueue() {
	f.t.Helper()
	f.await("the queue is empty", func() bool { return f.status().Backlog == 0 })
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in: %s", part, text)
		}
	}
}
