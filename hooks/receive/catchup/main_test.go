package catchup_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/catchup/catchuptest"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
	"onceover/tests/suite"
)

func TestMain(m *testing.M) { suite.Main(m) }

const day = 24 * time.Hour

type (
	account = catchuptest.Account
	fields  = map[string]any
)

// inbox is intake and catch-up for one source, on a real database and with a clock of its own.
type inbox struct {
	*storetest.DB
	*catchuptest.Sender
	t *testing.T

	id       string
	sources  source.Set
	refusals intake.Refusals
	service  *catchup.Service
	period   int64
}

// forEachSender runs a test on a new inbox for each stand-in.
func forEachSender(t *testing.T, test func(*inbox)) {
	t.Parallel()
	for _, preset := range catchuptest.Presets {
		t.Run(preset, func(t *testing.T) { test(newInbox(t, preset)) })
	}
}

// newInbox has made no check yet.
func newInbox(t *testing.T, preset string) *inbox {
	t.Parallel()
	in := &inbox{DB: storetest.New(t), t: t}
	in.Memory = memory.New(intake.MaxBody)
	source.BindRules(in.App)
	catchup.BindRules(in.App)
	committer := intake.NewCommitter(in.Store, false, func() {})
	var writing worker.Group
	writing.Go(committer.Run)
	t.Cleanup(writing.Stop)
	handler := &intake.Handler{Sources: &in.sources, Sink: committer, Clock: &in.Clock, Memory: in.Memory, Refusals: &in.refusals}
	server := httptest.NewServer(handler.Before(http.NotFoundHandler()))
	t.Cleanup(server.Close)

	client := httpclient.Guarded(guard.Allowed{netip.MustParsePrefix("127.0.0.1/32")}, httpclient.Options{})
	t.Cleanup(client.CloseIdleConnections)
	in.service = &catchup.Service{Store: in.Store, Sources: &in.sources, Committer: committer, HTTP: client, Address: server.URL}
	in.Sender = catchuptest.New(t, preset, server.URL+"/webhook/"+preset, in.Clock.Now)
	var set fields
	in.Must(json.Unmarshal([]byte(in.Sender.Source()), &set))
	in.Must(in.save(set))
	in.start()
	return in
}

func (in *inbox) source() *source.Source { return in.sources.ByID(in.id) }

// save changes the source, or adds it.
func (in *inbox) save(changes fields) error {
	collection, err := in.App.FindCollectionByNameOrId("sources")
	in.Must(err)
	row := core.NewRecord(collection)
	if in.id != "" {
		row, err = in.App.FindRecordById(collection, in.id)
		in.Must(err)
	}
	row.Load(changes)
	err = in.App.Save(row)
	in.id = row.Id
	in.reload()
	return err
}

// saveOptions changes some of the options in catch_up, and other fields with them.
func (in *inbox) saveOptions(changes, others fields) error {
	var options fields
	saved, err := json.Marshal(in.source().Options.CatchUp)
	in.Must(err)
	in.Must(json.Unmarshal(saved, &options))
	maps.Copy(options, changes)
	all := fields{"options": fields{"catch_up": options}}
	maps.Copy(all, others)
	return in.save(all)
}

func (in *inbox) reload() {
	rows, err := in.Sources(in.t.Context())
	in.Must(err)
	in.Must(in.sources.Replace(rows))
}

// start begins a period of up-time, with a service that remembers nothing.
func (in *inbox) start() {
	var err error
	in.period, err = in.StartUptime(in.Clock.Now())
	in.Must(err)
	s := in.service
	in.service = &catchup.Service{Store: s.Store, Sources: s.Sources, Committer: s.Committer, HTTP: s.HTTP,
		Address: s.Address, PublicURL: s.PublicURL}
}

// outage stops the inbox while during runs, and for a minute on either side.
func (in *inbox) outage(during func()) {
	in.Must(in.Heartbeat(in.period, in.Clock.Now()))
	in.Clock.Advance(time.Minute)
	in.losing(during)
	in.Clock.Advance(time.Minute)
	in.start()
}

// losing has every delivery lost on its way while during runs.
func (in *inbox) losing(during func()) {
	in.Change(func(a *account) { a.Offline = true })
	during()
	in.Change(func(a *account) { a.Offline = false })
}

// missInOutage has so many events sent during an outage.
func (in *inbox) missInOutage(count int) (ids []string) {
	in.outage(func() { ids = in.Send(count) })
	return ids
}

// work does all that is due now.
func (in *inbox) work() {
	in.t.Helper()
	_, _, err := in.refusals.Job(in.Store).Claim(in.t.Context())
	in.Must(err)
	for range 1000 {
		task, _, err := in.service.Job().Claim(in.t.Context())
		in.Must(err)
		if task == nil {
			return
		}
		in.Must(task(in.t.Context()))
	}
	in.t.Fatal("the job never rests")
}

// pass lets time go by in up to 100 steps, and works after each.
func (in *inbox) pass(d time.Duration) {
	in.t.Helper()
	for step := max(d/100, 2*time.Second); d > 0; d -= step {
		in.Clock.Advance(step)
		in.work()
	}
}

// passCheck lets the next scheduled check come and end.
func (in *inbox) passCheck() { in.pass(catchup.SenderOf(in.source().Preset).Every + 3*time.Minute) }

func (in *inbox) status() catchup.Status {
	status, err := catchup.StatusOf(in.t.Context(), in.Store, in.source())
	in.Must(err)
	return status
}

func (in *inbox) event(id string) store.Event {
	in.t.Helper()
	events, err := in.EventsWithID(in.t.Context(), id)
	if err != nil || len(events) != 1 {
		in.t.Fatalf("%s is stored %d times: %v", id, len(events), err)
	}
	return events[0]
}

// expectEvents ends the test unless the log has exactly these events in this order, and none has a duplicate.
func (in *inbox) expectEvents(lists ...[]string) {
	in.t.Helper()
	var got []string
	in.Must(in.App.DB().NewQuery(`SELECT event_id FROM events ORDER BY seq`).Column(&got))
	if want := slices.Concat(lists...); !slices.Equal(got, want) {
		in.t.Fatalf("the log has %d events, and should have %d:\n%.600v\n%.600v\n%+v", len(got), len(want), got, want, in.status().CatchUp)
	}
	in.ExpectRows(0, `events WHERE duplicate_count > 0`)
}

// expectComplete ends the test unless nothing is missing or wrong, and so many events were recovered.
func (in *inbox) expectComplete(recovered int) {
	in.t.Helper()
	s := in.status()
	if s.Recovered != int64(recovered) || s.Missing != (store.MissingCount{}) || s.Progress.Trouble.Kind != "" ||
		!s.Checked() || !s.CompleteUpTo().Equal(s.Progress.To) {
		in.t.Fatalf("%d should be recovered: %+v %+v", recovered, s.CatchUp, s.Missing)
	}
}

func (in *inbox) expectTrouble(kind, text string) {
	in.t.Helper()
	got := in.status().Progress.Trouble
	if got.Kind != kind || !strings.Contains(got.Message, text) || strings.Contains(got.Message, in.source().APIKey) {
		in.t.Fatalf("the trouble is %+v, and should be %q with %q", got, kind, text)
	}
}

// intercept has the stand-in's API pass each call to answer, which reports whether it has answered.
func (in *inbox) intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	in.Change(func(a *account) { a.Intercept = answer })
}

// isList reports whether a call is for a page of events.
func isList(r *http.Request) bool {
	return slices.ContainsFunc([]string{"/deliveries", "/events", "/notifications"}, func(end string) bool {
		return strings.HasSuffix(r.URL.Path, end)
	})
}

func near(a, b time.Time) bool { return a.Sub(b).Abs() < 30*time.Second }
