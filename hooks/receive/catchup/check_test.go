package catchup_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"onceover/hooks/platform/httpclient"
	"onceover/hooks/receive/catchup"
)

func TestNothingFromBeforeTheSourceIsRecoveredUnlessAsked(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		ctx, now := in.t.Context(), in.Clock.Now()
		var earlier []string
		in.losing(func() {
			for _, age := range []time.Duration{2 * day, 5 * time.Hour, 10 * time.Second} {
				earlier = append(earlier, in.SendAt(in.Type, now.Add(-age)))
			}
		})
		in.passCheck()
		in.Must(in.service.Start(ctx, in.source(), time.Time{}))
		in.pass(time.Minute)
		in.expectEvents()

		since := now.Add(-day)
		count, err := in.service.Count(ctx, in.source(), since)
		if err != nil || count.Missing != 2 || count.Partial || !count.From.Equal(since) {
			in.t.Fatalf("%+v, %v", count, err)
		}
		in.pass(time.Minute)
		in.expectEvents()
		in.Must(in.service.Start(ctx, in.source(), since))
		in.start() // the request outlasts a restart
		in.work()
		in.expectEvents(earlier[1:])
		if s := in.status(); !near(s.Progress.From, since) || !s.UnexplainedAt.IsZero() || s.Checking() {
			in.t.Errorf("%+v", s.CatchUp)
		}
	})
}

func TestAPeriodBeyondTheSendersWindowIsNamed(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		window := catchup.SenderOf(in.source().Preset).Window
		in.passCheck()
		checked := in.status().Progress.To
		var listed []string
		in.outage(func() {
			in.Send(1)
			in.Clock.Advance(2 * day)
			listed = in.Send(1)
			in.Clock.Advance(window - day)
		})
		in.work()
		in.expectEvents(listed)
		gaps := in.status().Progress.Gaps
		if len(gaps) != 1 || !gaps[0].From.Equal(checked) || !near(gaps[0].To, in.Clock.Now().Add(-window)) || gaps[0].Disabled {
			in.t.Errorf("%+v", gaps)
		}
	})
}

func TestAnEventThatEntersTheListLateIsFound(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.Change(func(a *account) { a.Lag = 10 * time.Minute })
		missed := in.missInOutage(1)
		in.pass(5 * time.Minute)
		in.expectEvents()
		in.passCheck()
		in.passCheck()
		in.expectEvents(missed)
	})
}

func TestAnEventThatIsLostWhileTheInboxIsUpIsRecoveredAndReported(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.pass(5 * time.Minute)
		var lost []string
		in.losing(func() { lost = in.Send(2) })
		in.passCheck()
		in.expectEvents(lost)
		if s := in.status(); s.UnexplainedAt.IsZero() {
			in.t.Errorf("%+v", s.CatchUp)
		}
	})
}

func TestANewlySubscribedTypeIsNotReportedAsLost(t *testing.T) {
	in := newInbox(t, "stripe")
	in.pass(5 * time.Minute)
	in.SendAt("customer.created", in.Clock.Now())
	in.Change(func(a *account) { a.Types = []string{"*"} })
	in.passCheck()
	if s := in.status(); !s.UnexplainedAt.IsZero() {
		t.Errorf("%+v", s.CatchUp)
	}
}

func TestARunOfRefusalsBringsOneCheckForward(t *testing.T) {
	in := newInbox(t, "stripe")
	in.pass(5 * time.Minute)
	secret := in.Account().Secret
	refuse := func() []string {
		in.Change(func(a *account) { a.Secret = "whsec_another" })
		defer in.Change(func(a *account) { a.Secret = secret })
		return in.Send(2)
	}
	refused := refuse()
	in.pass(3 * time.Minute)
	in.expectEvents(refused)

	checks := in.Calls("/webhook_endpoints")
	for range 5 {
		refuse()
		in.pass(time.Minute)
	}
	if more := in.Calls("/webhook_endpoints") - checks; more > 0 {
		t.Errorf("further refusals caused %d checks", more)
	}
}

func TestAQuietMonthStaysFarInsideStripesAllowance(t *testing.T) {
	in := newInbox(t, "stripe")
	in.pass(5 * time.Minute)
	before := in.Calls("")
	for range 6 {
		in.pass(time.Hour)
	}
	if monthly := (in.Calls("") - before) * 4 * 31; monthly > 3000 || monthly < 2000 {
		t.Errorf("it would read %d times", monthly)
	}
}

func TestAListingGoesOnWhereAKillEndedIt(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.Change(func(a *account) { a.PageSize = 2 })
		missed := in.missInOutage(10)
		ctx, kill := context.WithCancel(in.t.Context())
		var pages []string
		in.intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if isList(r) {
				if pages = append(pages, r.URL.String()); len(pages) == 3 {
					kill()
					<-r.Context().Done()
				}
			}
			return false
		})
		for ctx.Err() == nil {
			task, _, err := in.service.Job().Claim(ctx)
			in.Must(err)
			_ = task(ctx) // the kill is its error
		}
		if s := in.status(); s.Checked() || s.Missing.Wanted != 4 {
			in.t.Errorf("after two pages: %+v %+v", s.CatchUp, s.Missing)
		}
		in.start()
		in.work()
		in.expectEvents(missed)
		if pages[3] != pages[2] {
			in.t.Errorf("it read %q", pages)
		}
	})
}

func TestNoCallIsMadeDuringAPauseThatTheSenderAsksFor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		preset string
		status int // 0 is the usual answer
		header func(now time.Time) http.Header
	}{
		"Retry-After":     {"paddle", http.StatusTooManyRequests, retryAfter},
		"secondary limit": {"github", http.StatusForbidden, retryAfter},
		"none left":       {"github", http.StatusForbidden, remaining(0)},
		"a tenth left":    {"github", 0, remaining(500)},
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			t.Run(name+" "+method, func(t *testing.T) {
				in := newInbox(t, c.preset)
				missed := in.missInOutage(3)
				in.intercept(func(w http.ResponseWriter, r *http.Request) bool {
					if r.Method != method {
						return false
					}
					in.intercept(nil)
					for name, values := range c.header(in.Clock.Now()) {
						w.Header().Set(name, values[0])
					}
					if c.status != 0 {
						w.WriteHeader(c.status)
					}
					return c.status != 0
				})
				in.work()
				calls := in.Calls("")
				in.Must(in.service.Start(t.Context(), in.source(), time.Time{}))
				in.pass(9 * time.Minute)
				in.expectTrouble(catchup.Limited, "rate limit")
				if in.Calls("") != calls {
					t.Errorf("it made %d calls during the pause", in.Calls("")-calls)
				}
				in.pass(2 * time.Minute)
				in.expectEvents(missed)
				in.expectComplete(3)
			})
		}
	}
}

func retryAfter(time.Time) http.Header { return http.Header{"Retry-After": {"600"}} }

func remaining(left int) func(time.Time) http.Header {
	return func(now time.Time) http.Header {
		return http.Header{"X-RateLimit-Limit": {"5000"}, "X-RateLimit-Remaining": {fmt.Sprint(left)},
			"X-RateLimit-Reset": {fmt.Sprint(now.Unix() + 600)}}
	}
}

func TestAnAnswerThatIsNoListProvesNothing(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		missed := in.missInOutage(1)
		for _, body := range []string{"", "null", "{}", "<html>", `[{}]`, `{"data":[{"type":"charge.succeeded"}]}`, `{"data":[],"has_more":true,"meta":{"pagination":{"has_more":true}}}`} {
			in.intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if isList(r) {
					_, _ = w.Write([]byte(body))
				}
				return isList(r)
			})
			in.start()
			in.work()
			in.expectTrouble(catchup.Unreachable, "not in the form")
			if in.status().Checked() {
				in.t.Fatalf("%q passed for a list", body)
			}
		}
		in.intercept(nil)
		in.pass(time.Minute)
		in.expectEvents(missed)
	})
}

func TestADayWithoutTheAPIUsesUpNoEventsTries(t *testing.T) {
	in := newInbox(t, "github")
	missed := in.missInOutage(6)
	var down atomic.Bool
	in.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		down.Store(down.Load() || r.Method == http.MethodPost)
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return down.Load()
	})
	in.pass(day)
	in.expectTrouble(catchup.Unreachable, "503")
	in.intercept(nil)
	in.pass(15 * time.Minute)
	in.expectComplete(len(missed))
}

func TestARefusedKeyIsATroubleUntilItIsReplaced(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.pass(3 * time.Minute)
		checked := in.status().Progress.To
		in.Change(func(a *account) { a.Key += "2" })
		var lost []string
		in.losing(func() { lost = in.Send(1) })
		if _, err := in.service.Count(in.t.Context(), in.source(), time.Time{}); catchup.TroubleOf(err) != catchup.KeyRefused {
			in.t.Errorf("the count gave %v", err)
		}
		in.pass(2 * time.Second)
		in.expectTrouble(catchup.KeyRefused, "401")
		in.pass(time.Hour)
		if s := in.status(); !s.CompleteUpTo().Equal(checked) {
			in.t.Errorf("it claims %v", s.CompleteUpTo())
		}
		in.Must(in.save(fields{"api_key": in.Account().Key}))
		in.pass(4 * time.Second)
		in.expectEvents(lost)
		in.expectComplete(1)
	})
}

func TestADisabledEndpointIsATroubleAndOnlyStripeListsItsEvents(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.passCheck()
		disabledAt := in.Clock.Now()
		in.Change(func(a *account) { a.Disabled = true })
		unsent := in.Send(2)
		in.passCheck()
		in.expectTrouble(catchup.Disabled, "Enable it")
		during := in.status()
		in.Change(func(a *account) { a.Disabled = false })
		enabledAt := in.Clock.Now()
		in.passCheck()
		gaps := in.status().Progress.Gaps
		if in.Preset == "stripe" {
			in.expectEvents(unsent)
			in.expectComplete(2)
		} else if during.CompleteUpTo().After(disabledAt) || len(gaps) != 1 || gaps[0].From.After(disabledAt) || gaps[0].To.Before(enabledAt) {
			in.t.Errorf("it claimed %v, and names %+v", during.CompleteUpTo(), gaps)
		}
		in.expectTrouble("", "")
	})
}

func TestTheTimeBetweenAWebhookAndItsSuccessorIsCheckedOrNamed(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.passCheck()
		deletedAt := in.Clock.Now()
		in.Change(func(a *account) { a.Disabled = true })
		between := in.Send(1)
		in.Clock.Advance(time.Hour)
		in.Change(func(a *account) {
			a.Disabled, a.EndpointID, a.EndpointCreated = false, a.EndpointID+"7", in.Clock.Now()
		})
		in.pass(time.Minute)
		if gaps := in.status().Progress.Gaps; in.Preset == "stripe" {
			in.expectEvents(between)
		} else if len(gaps) != 1 || gaps[0].From.After(deletedAt) || gaps[0].To.Before(deletedAt.Add(time.Hour)) {
			in.t.Errorf("%+v", gaps)
		}
	})
}

// stranger is a server that must get nothing.
func stranger(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a stranger got %s %s", r.Method, r.URL)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestNothingIsAskedForWhileTheEndpointPointsElsewhere(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.pass(3 * time.Minute)
		ours := in.Account().EndpointURL
		in.Change(func(a *account) { a.EndpointURL = stranger(in.t) + "/webhook/" + in.Preset })
		var lost []string
		in.losing(func() { lost = in.Send(2) })
		in.passCheck()
		in.passCheck()
		in.expectTrouble(catchup.Elsewhere, "another URL")
		in.expectEvents()
		in.Change(func(a *account) { a.EndpointURL = ours })
		in.passCheck()
		in.expectEvents(lost)
		in.expectComplete(2)
	})
}

func TestAnUnfamiliarURLIsAcceptedOnceAnEventComesThroughIt(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		in.service.Address = "http://10.0.0.5:8090"
		in.service.PublicURL = &url.URL{Scheme: "https", Host: "inbox.example.com"}
		in.work()
		in.expectTrouble(catchup.Misconfigured, "no webhook with this source's URL")
		in.Must(in.saveOptions(fields{"endpoint": in.Account().EndpointID}, nil))
		in.pass(time.Minute)
		in.expectTrouble(catchup.Elsewhere, "another URL")
		in.Send(1)
		in.pass(4 * time.Second)
		in.expectComplete(0)
	})
}

func TestStripeEndpointsWhoseEventsAreNotListedAreNotCalledComplete(t *testing.T) {
	in := newInbox(t, "stripe")
	in.Change(func(a *account) { a.Types = []string{"v1.billing.meter.no_meter_found"} })
	in.work()
	in.expectTrouble(catchup.Misconfigured, "thin events")
}

func TestTheKeyFollowsNoRedirectAndNoLink(t *testing.T) {
	forEachSender(t, func(in *inbox) {
		elsewhere := stranger(in.t)
		in.Change(func(a *account) { a.PageSize = 1 })
		missed := in.missInOutage(3)
		in.intercept(func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, elsewhere+r.URL.String(), http.StatusTemporaryRedirect)
			return true
		})
		in.work()
		in.expectTrouble(catchup.Misconfigured, "redirect is never followed")

		in.intercept(nil)
		in.Change(func(*account) { in.URL = elsewhere }) // its links to the next page now lead there
		in.passCheck()
		in.expectEvents(missed)
	})
}

func TestTheAPIIsCalledThroughTheAddressGuard(t *testing.T) {
	in := newInbox(t, "stripe")
	in.service.HTTP = httpclient.Guarded(nil, httpclient.Options{})
	in.work()
	in.expectTrouble(catchup.Misconfigured, "ONCEOVER_FORWARD_ALLOW")
	if in.Calls("") > 0 {
		t.Error("it was called")
	}
}

func TestAClockThatRunsAheadLeavesNothingUnchecked(t *testing.T) {
	in := newInbox(t, "stripe")
	theirs := in.Clock.Now().Add(time.Minute)
	in.Clock.Advance(2 * time.Hour)
	in.intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Date", theirs.UTC().Format(http.TimeFormat))
		return false
	})
	in.work()
	var lost string
	in.losing(func() { lost = in.SendAt(in.Type, theirs.Add(time.Minute)) })
	in.passCheck()
	in.expectEvents([]string{lost})
}

func TestASourceWithoutAKeyOrArchivedCallsNobody(t *testing.T) {
	in := newInbox(t, "stripe")
	for _, c := range []struct {
		changes fields
		why     string
	}{{fields{"archived": true}, "archived"}, {fields{"archived": false, "api_key": ""}, "no api_key"}} {
		in.Must(in.save(c.changes))
		in.pass(time.Minute)
		if err := in.service.Start(t.Context(), in.source(), time.Time{}); err == nil || !strings.Contains(err.Error(), c.why) || in.Calls("") > 0 {
			t.Errorf("%v: %v, after %d calls", c.changes, err, in.Calls(""))
		}
	}
}
