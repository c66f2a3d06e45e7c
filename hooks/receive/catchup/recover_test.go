package catchup_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/catchup/catchuptest"
	"onceover/hooks/store"
	"onceover/hooks/store/storetest"
	"onceover/tests/suite"
)

const fetched = `deliveries WHERE fetched != ''`

func TestWhatAnOutageCostIsRecoveredInOrderAndNothingElseIsTouched(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.Change(func(a *account) {
			a.PageSize, a.OtherURLs = 3, slices.Repeat([]string{"https://ci.example.com/hook"}, 4)
		})
		before := in.Send(4)
		in.passCheck()
		missed := in.missInOutage(10)
		after := in.Send(2)
		in.work()
		in.expectEvents(before, after, missed)
		in.expectComplete(10)
		if s := in.status(); !s.UnexplainedAt.IsZero() || len(s.Progress.Gaps) > 0 || !near(s.CompleteUpTo(), in.Clock.Now().Add(-time.Minute)) {
			in.t.Errorf("%+v", s.CatchUp)
		}
		// Paddle replays nothing while it still retries.
		in.ExpectRows(map[string]int{"paddle": 10}[in.Preset], fetched)

		in.passCheck()
		in.expectEvents(before, after, missed)
		if asked := in.Calls("POST"); asked != 10 {
			in.t.Errorf("it asked %d times", asked)
		}
	})
}

func TestPaddleReplaysWhatItHasGivenUp(t *testing.T) {
	in := newInbox(t, "paddle")
	var missed []string
	in.outage(func() {
		missed = in.Send(3)
		in.Clock.Advance(4 * day)
	})
	in.passCheck()
	in.expectEvents(missed)
	in.ExpectRows(0, fetched)
}

func TestAnOrganizationsHookIsCheckedLikeARepositorys(t *testing.T) {
	in := newInbox(t, "github")
	in.Must(in.saveOptions(fields{"repository": "", "organization": "https://github.com/acme/", "endpoint": 512345678}, nil))
	missed := in.missInOutage(2)
	in.work()
	in.expectEvents(missed)
	if exact := fmt.Sprintf("POST /orgs/acme/hooks/512345678/deliveries/%d/attempts", catchuptest.FirstDeliveryID); in.Calls(exact) != 1 || in.Calls("/repos") > 0 {
		t.Errorf("it did not call %s", exact)
	}
}

func TestWithAKeyThatOnlyReadsEventsAreFetchedAndALateRetryIsADuplicate(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.Change(func(a *account) { a.ReadOnly = true })
		missed := in.missInOutage(5)
		in.work()
		in.expectEvents(missed)
		in.expectComplete(5)
		in.ExpectRows(5, fetched)
		in.ExpectRows(5, `bodies WHERE checked`)
		in.ExpectRows(1, `source_totals WHERE events = 5 AND last_delivery_at = 0`)
		if asked := in.Calls("POST"); asked != 1 {
			in.t.Errorf("it asked %d times", asked)
		}
		if answer := in.Retry(missed[0]); !strings.Contains(answer, `"duplicate":true`) {
			in.t.Errorf("the retry got %s", answer)
		}
		in.ExpectRows(1, `deliveries WHERE number = 2 AND NOT differs AND fetched = ''`)
	})
}

func TestAFetchedFormIsStillAFormAndKeepsItsDigits(t *testing.T) {
	in := newInbox(t, "github")
	in.Change(func(a *account) { a.ReadOnly, a.Form = true, true })
	id := in.missInOutage(1)[0]
	in.work()
	event := in.event(id)
	body, err := in.Body(t.Context(), event.Seq)
	in.Must(err)
	if text := string(body.Bytes); !strings.HasPrefix(text, "payload=") || !strings.Contains(text, "3800000000000000002") ||
		event.Type != "issues.opened" || !strings.Contains(event.Summary, "Fix <this> & that") {
		t.Errorf("%+v has the body %s", event, text)
	}
}

func TestAnEventThatComesWhileItIsFetchedCountsNoDuplicate(t *testing.T) {
	in := newInbox(t, "github")
	in.Change(func(a *account) { a.ReadOnly = true })
	missed := in.missInOutage(1)
	in.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/deliveries/") {
			in.Retry(missed[0])
		}
		return false
	})
	in.work()
	in.expectEvents(missed)
	in.ExpectRows(0, fetched)
	in.ExpectRows(1, `source_totals WHERE events = 1 AND duplicates = 0`)
}

func TestARedeliveryThatNeverComesIsFetched(t *testing.T) {
	in := newInbox(t, "stripe")
	in.Change(func(a *account) { a.Mute = true })
	missed := in.missInOutage(2)
	in.pass(time.Minute)
	in.expectEvents()
	if s := in.status(); s.Missing.Wanted != 2 || !s.CompleteUpTo().Before(s.Progress.To) {
		t.Errorf("it claims %v with %+v", s.CompleteUpTo(), s.Missing)
	}
	in.pass(3 * time.Minute)
	in.expectEvents(missed)
	in.ExpectRows(2, fetched)
}

func TestAnEventThatNeverComesIsGivenUpAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusNotFound, http.StatusInternalServerError, http.StatusOK} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			in := newInbox(t, "github")
			missed := in.missInOutage(3)
			in.intercept(func(w http.ResponseWriter, r *http.Request) bool {
				broken := strings.Contains(r.URL.Path, fmt.Sprint(catchuptest.FirstDeliveryID))
				if broken {
					w.WriteHeader(status)
					_, _ = w.Write([]byte(`{"guid":"another","event":"push","request":{"payload":{}}}`))
				}
				return broken
			})
			in.pass(10 * time.Second)
			in.expectEvents(missed[1:])
			in.pass(time.Hour)
			events, err := in.MissingEvents(t.Context(), in.id, 10)
			in.Must(err)
			if len(events) != 1 || events[0].EventID != missed[0] || events[0].State != store.GivenUp || !strings.Contains(events[0].Reason, "GitHub") {
				t.Fatalf("%+v", events)
			}
			if s := in.status(); s.Missing.GivenUp != 1 || s.Recovered != 2 || s.CompleteUpTo().After(events[0].At) || in.Calls("/deliveries/") > 2+5 {
				t.Errorf("%+v after %d calls", s, in.Calls("/deliveries/"))
			}

			in.intercept(nil)
			in.Must(in.service.Dismiss(t.Context(), in.source()))
			in.Must(in.service.Start(t.Context(), in.source(), time.Time{}))
			in.work()
			in.expectEvents(missed[1:], missed[:1])
			in.expectComplete(3)
		})
	}
}

func TestAnEventInAnotherVersionWaitsForStripesOwnRetry(t *testing.T) {
	in := newInbox(t, "stripe")
	in.Change(func(a *account) { a.ReadOnly, a.AccountVersion = true, "2020-08-27" })
	missed := in.missInOutage(2)
	in.pass(time.Hour)
	in.expectEvents()
	in.Retry(missed[1])
	in.pass(3 * day)
	in.pass(time.Minute)
	in.expectEvents(missed[1:], missed[:1])
	in.ExpectRows(1, `deliveries WHERE fetched LIKE '%only in version 2020-08-27%'`)
	body, err := in.Body(t.Context(), in.event(missed[0]).Seq)
	in.Must(err)
	if s := in.status(); s.OtherVersion != 1 || !strings.Contains(string(body.Bytes), `"2020-08-27"`) {
		t.Errorf("%+v, and the body is %s", s.CatchUp, body.Bytes)
	}
}

func TestOnlyTheEndpointsTypesAreRecovered(t *testing.T) {
	t.Parallel()
	many := []string{"charge.succeeded"}
	for i := range 25 {
		many = append(many, fmt.Sprint("other.", i))
	}
	for name, c := range map[string]struct {
		types []string
		want  int
	}{"few": {many[:2], 1}, "more than the filter takes": {many, 1}, "all": {[]string{"*"}, 2}} {
		t.Run(name, func(t *testing.T) {
			in := newInbox(t, "stripe")
			in.Change(func(a *account) { a.Types, a.PageSize = c.types, 1 })
			var sent []string
			in.outage(func() {
				for _, eventType := range []string{"charge.succeeded", "customer.created", "issuing_authorization.request"} {
					sent = append(sent, in.SendAt(eventType, in.Clock.Now()))
				}
			})
			in.work()
			in.expectEvents(sent[:c.want])
		})
	}
}

func TestWhatWasErasedPrunedOrDeletedDoesNotComeBackEvenAfterARestore(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.work()
		dir := in.t.TempDir()
		in.Run(`VACUUM INTO '` + dir + `/data.db'`)
		in.Clock.Advance(time.Minute)
		sent := in.Send(4)
		in.Must(in.Erase(in.event(sent[0]).Seq, nil))
		in.Must(in.Prune([]int64{in.event(sent[1]).Seq}))
		in.Run(`DELETE FROM events WHERE event_id = '` + sent[2] + `'`)
		in.Must(in.service.Start(in.t.Context(), in.source(), time.Time{}))
		in.passCheck()
		in.expectComplete(0)
		in.expectEvents(sent[:2], sent[3:])

		backup := storetest.Open(in.t, dir)
		_, err := in.MergeInto(in.t.Context(), backup.Store, nil)
		in.Must(err)
		if never, err := backup.NeverCame(in.t.Context(), in.id, sent); err != nil || !slices.Equal(never, sent[3:]) {
			in.t.Errorf("the restored inbox would recover %v: %v", never, err)
		}
	})
}

func TestNothingIsAskedForWhileEdgesStillHaveRequests(t *testing.T) {
	in := newInbox(t, "github")
	missed := in.missInOutage(2)
	queued := true
	in.service.Queued = func(context.Context) bool { return queued }
	in.pass(time.Minute)
	in.Retry(missed[1])
	queued = false
	in.pass(time.Minute)
	in.expectEvents(missed[1:], missed[:1])
	in.expectComplete(1)
}

func TestAnEventOnItsWayIsNotAskedFor(t *testing.T) {
	in := newInbox(t, "stripe")
	var slow []string
	in.losing(func() { slow = in.Send(1) })
	in.pass(time.Minute)
	in.Retry(slow[0])
	in.passCheck()
	in.expectEvents(slow)
	in.expectComplete(0)
	if s := in.status(); !s.UnexplainedAt.IsZero() {
		t.Errorf("%+v", s.CatchUp)
	}
}

// The truth is the test's own list of what was sent, and when.
func TestCompleteIsTrueAtEveryStepOfARandomHistory(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		random := rand.New(rand.NewPCG(suite.Seed(), 31))
		sent := map[string]time.Time{}
		send := func() {
			for _, id := range in.Send(1 + random.IntN(4)) {
				sent[id] = in.Clock.Now()
			}
		}
		var failing atomic.Int64
		in.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			n := failing.Add(-1)
			if n == 0 || n == 1 {
				w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusBadGateway}[n])
			}
			return n == 0 || n == 1
		})
		in.Change(func(a *account) { a.PageSize, a.Lag = 3, 40*time.Second })
		for range 60 {
			switch random.IntN(6) {
			case 0:
				in.outage(send)
			case 1:
				in.losing(send)
			case 2:
				failing.Store(2 + random.Int64N(6))
			case 3:
				in.Change(func(a *account) { a.ReadOnly, a.Mute = random.IntN(2) == 0, random.IntN(3) == 0 })
			default:
				send()
			}
			in.Clock.Advance(time.Duration(random.IntN(400)) * time.Second)
			in.work()
			upTo := in.status().CompleteUpTo()
			for id, at := range sent {
				if at.Add(time.Second).Before(upTo) {
					in.event(id)
				}
			}
		}
		in.pass(2 * catchup.SenderOf(in.source().Preset).Every)
		in.pass(10 * time.Minute)
		in.ExpectRows(len(sent), `events WHERE duplicate_count = 0`)
	})
}
