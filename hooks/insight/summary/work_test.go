package summary_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"onceover/hooks/event/redact"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/store"
)

const shortWaits = "ONCEOVER_MODEL_BACKOFF=1ms"

func ids(prefix string, n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = prefix + strconv.Itoa(i)
	}
	return list
}

func TestTheModelGetsThePreviewAndItsTryIsKept(t *testing.T) {
	f := setUp(t)
	event := f.add("a")
	equal(t, "oldest waiting", f.status().OldestWaiting.UnixMilli(), event.CreatedAt.UnixMilli())
	f.drain()

	request := f.model.Requests()[0]
	var sent []model.Message
	for _, message := range request.Get("messages").Array() {
		sent = append(sent, model.Message{Role: message.Get("role").Str, Content: message.Get("content").Str})
	}
	// After the summary too: the hint is the built-in line, not the current one.
	if preview := summary.Preview(f.Config(), nil, f.event(event), must(f.db.Body(t.Context(), event.Seq))); !slices.Equal(sent, preview) {
		t.Errorf("sent %v, previewed %v", sent, preview)
	}
	equal(t, "key", request.Authorization, "Bearer "+summarytest.Key)
	equal(t, "author", f.event(event).SummaryBy, summarytest.Model)
	try := f.tries(event)[0]
	try.StartedAt, try.Took = time.Time{}, 0
	equal(t, "try", try, store.Try{Number: 1, Line: "Model: Event a", Model: summarytest.Model, InputTokens: 100, OutputTokens: 10})
	status := f.status()
	equal(t, "status", fmt.Sprint(status.State, status.Backlog, status.CallsToday, status.TokensToday, status.OldestWaiting.IsZero()), "ready0 1 110 true")
}

func TestAnOutageCostsNoAttemptsAndEndsByItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply  summarytest.Reply
		events int
		state  model.State
	}{
		"one event":   {raw(500, ""), 1, model.Down},
		"many events": {raw(502, ""), 30, model.Down},
		"a wrong key": {summarytest.WrongKey(), 3, model.Halted},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, shortWaits, "ONCEOVER_MODEL_CONCURRENCY=1")
			f.model.Always(c.reply)
			f.add(ids("e", c.events)...)
			f.run()
			f.await("the model is probed again and again", func() bool { return f.model.Calls("test_prompt") >= 4 })
			status := f.status()
			equal(t, "state", status.State, c.state)
			equal(t, "delayed", status.Delayed(), true)
			contains(t, status.Sentence(time.UTC), "Events are safe", "delayed")
			if calls := f.model.Calls("Event e"); calls > 5 {
				t.Errorf("%d calls for events during the outage", calls)
			}

			f.model.Script(summarytest.Echo)
			f.awaitEmptyQueue()
			equal(t, "done", f.number(`SELECT count(*) FROM events WHERE summary_state = 'done'`), c.events)
			equal(t, "attempts", f.attempts(), 0)
			equal(t, "state", f.status().State, model.Ready)
		})
	}
}

func TestPoisonousEventsBlockNoOther(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply          summarytest.Reply
		poisons, calls int
	}{
		"one that crashes the model": {raw(500, ""), 1, 8},
		"many that crash the model":  {raw(500, ""), 6, 6 * 20},
		"one that a firewall stops":  {raw(403, "<html>Blocked</html>"), 1, 1},
		"one that is refused":        {summarytest.Error(400, "", "bad input"), 1, 1},
		"one whose words are quoted": {summarytest.Error(400, "", "cannot parse 'invalid model'"), 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, shortWaits)
			f.model.Script(poisoned(c.reply))
			f.add(append(ids("good", 5), ids("poison", c.poisons)...)...)
			for turns := 0; f.status().Backlog > 0; turns++ {
				if turns == 1000 {
					t.Fatalf("the queue does not empty: %+v", f.status())
				}
				if !f.step() {
					f.sql(`UPDATE summary_queue SET due = 0`)
				}
			}
			equal(t, "good events done", f.number(`SELECT count(*) FROM events WHERE summary_state = 'done'`), 5)
			equal(t, "failed", f.number(`SELECT count(*) FROM events WHERE summary_state = 'failed'`), c.poisons)
			equal(t, "state", f.status().State, model.Ready)
			if calls := f.model.Calls("poison"); calls > c.calls || c.poisons == 1 && calls != c.calls {
				t.Errorf("%d calls for poisonous events, want %d", calls, c.calls)
			}
		})
	}
	t.Run("one that draws a rate limit", func(t *testing.T) {
		f := setUp(t, "ONCEOVER_MODEL_BACKOFF=1s")
		f.model.Script(poisoned(raw(429, "").With("Retry-After-Ms", "1")))
		f.add("a", "b", "poison")
		f.run()
		f.await("the others are done", func() bool { return f.status().Backlog == 1 })
		equal(t, "attempts", f.attempts(), 0)
	})
}

func poisoned(reply summarytest.Reply) func(summarytest.Request) summarytest.Reply {
	return func(r summarytest.Request) summarytest.Reply {
		if strings.Contains(r.Hint(), "poison") {
			return reply
		}
		return summarytest.Echo(r)
	}
}

func TestTheFirstThreeRetriesComeWithinHalfAMinute(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL_BACKOFF="+configOf().CallBackoff.String())
	f.model.Always(raw(500, ""))
	f.add("a")
	var waited time.Duration
	for range 3 {
		f.step()
		waited += time.Duration(f.number(`SELECT due - (SELECT max(started_at + took_ms) FROM summary_tries) FROM summary_queue`)) * time.Millisecond
		f.sql(`UPDATE summary_queue SET due = 0`)
	}
	if waited < 10*time.Second || waited > 30*time.Second {
		t.Errorf("the waits add up to %s", waited)
	}
}

func TestOnlyTheLatestTriesAreKept(t *testing.T) {
	f := setUp(t)
	event := f.add("a")
	for range 25 {
		equal(t, "asking", f.SummariseAgain(t.Context(), event, true), nil)
		f.step()
	}
	tries := f.tries(event)
	equal(t, "kept", fmt.Sprint(len(tries), tries[0].Number), "20 6")
	f.sql(`DELETE FROM events`)
	equal(t, "after a delete", len(f.tries(event)), 0)
}

func TestTheDailyLimitHoldsUnderConcurrencyUntilTheNextDay(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL_DAILY_LIMIT=5", "ONCEOVER_MODEL_CONCURRENCY=8")
	f.db.Clock.Advance(11*time.Hour + 45*time.Minute) // no call is kept back any more
	f.add(ids("e", 8)...)
	f.run()
	f.await("five are done", func() bool { return f.status().Backlog == 3 })
	status := f.status()
	equal(t, "sentence", status.Sentence(time.UTC), "Events are safe. Summaries resume at 00:00 UTC.")
	equal(t, "calls", f.model.Calls(""), 5)
	equal(t, "the oldest wait", f.number(`SELECT count(*) FROM events WHERE summary_state = 'pending' AND event_id < 'e3'`), 3)

	f.db.Clock.Advance(12 * time.Hour)
	f.wake()
	f.awaitEmptyQueue()
	equal(t, "the new day's calls", f.status().CallsToday, 3)
}

func TestFurtherCallsForAnEventStayInTheBudget(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL_DAILY_LIMIT=1")
	f.model.Always(summarytest.Finish("", "length"))
	event := f.add("a")
	f.drain()
	equal(t, "calls", f.model.Calls(""), 1)
	equal(t, "state", f.event(event).SummaryState, store.SummaryPending)
}

func TestCallsAreSpacedOverTheMinute(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL_RPM=1")
	f.add("a", "b")
	started := f.db.Clock.Now()
	f.drain()
	equal(t, "order", f.order(), "b")
	if _, next := f.claim(); next.Before(started.Add(59*time.Second)) || next.Sub(f.db.Clock.Now()) > time.Minute {
		t.Errorf("the next call is in %s", next.Sub(f.db.Clock.Now()))
	}
}

func TestAProvidersWaitOutlivesARestartButNotNewSettings(t *testing.T) {
	f := setUp(t)
	f.model.Next(raw(429, "").With("Retry-After", "600"))
	f.add("a")
	f.step()
	f.restart()
	equal(t, "state", f.status().State, model.Waiting)
	equal(t, "a task with the same settings", f.step(), false)
	f.restart("ONCEOVER_MODEL=another")
	equal(t, "a task with another model", f.step(), true)
}

func TestARestartFreesLeasesAndKeepsBackoff(t *testing.T) {
	f := setUp(t, longWaits)
	leased := f.add("leased")
	f.add("backing-off")
	f.model.Next(raw(500, ""))
	f.step()
	lost, _ := f.claim()

	f.restart(longWaits)
	f.model.Next(summarytest.Text("From the new process"), summarytest.Text("From the old lease"))
	f.drain()
	equal(t, "order", f.order(), "backing-off leased")
	_ = lost(t.Context())
	equal(t, "line", f.event(leased).Summary, "From the new process")
}

func TestAnExpiredLeaseIsDueAgainAndTheOldOneVoid(t *testing.T) {
	f := setUp(t)
	event := f.add("a")
	first, _ := f.claim()
	equal(t, "a task during the lease", f.step(), false)
	f.sql(`UPDATE summary_queue SET due = 1`)
	second, _ := f.claim()
	_ = first(t.Context())
	equal(t, "after the old lease", f.event(event).SummaryState, store.SummaryPending)
	_ = second(t.Context())
	equal(t, "after the new lease", f.event(event).SummaryState, store.SummaryDone)
}

func TestAStopDuringACallCostsNothing(t *testing.T) {
	f := setUp(t)
	ctx, stop := context.WithCancel(t.Context())
	f.model.Script(func(summarytest.Request) summarytest.Reply {
		stop()
		return summarytest.Hang()
	})
	f.add("a")
	task, _ := f.claim()
	_ = task(ctx)
	equal(t, "untouched events", f.number(`SELECT count(*) FROM events
		WHERE summary_state = 'pending' AND seq IN (SELECT seq FROM summary_queue WHERE attempts + due = 0 AND lease = '')`), 1)
}

func TestAnEventErasedDuringItsCallKeepsNothingOfIt(t *testing.T) {
	f := setUp(t)
	event := f.add("a")
	f.model.Next(summarytest.Error(500, "", "cannot read 'private words'"))
	f.step()
	equal(t, "asking", f.SummariseAgain(t.Context(), event, true), nil)
	f.model.Script(func(summarytest.Request) summarytest.Reply {
		equal(t, "erasing", f.db.Erase(event.Seq, redact.WithoutItem), nil)
		return summarytest.Text("private words")
	})
	f.step()
	equal(t, "calls", f.model.Calls(""), 2)
	lacks(t, f.event(event).Summary, "private")
	equal(t, "tries", len(f.tries(event)), 0)
	equal(t, "asking", f.SummariseAgain(t.Context(), f.event(event), true), summary.ErrBodyGone)
}

func TestTurningASourceOffKeepsItsWaitingEventsFromTheModel(t *testing.T) {
	f := setUp(t)
	event := f.add(ids("e", 250)...)
	f.sql(`UPDATE sources SET skip_model = TRUE`)
	// The worker may get there before the queue is normalised.
	task, _, err := f.jobs[callJob].Claim(t.Context())
	equal(t, "a task", task == nil && err == nil, true)
	f.drain()
	equal(t, "calls", f.model.Calls(""), 0)
	equal(t, "skipped", f.number(`SELECT skipped FROM source_totals`), 250)
	equal(t, "asking", f.SummariseAgain(t.Context(), event, true), summary.ErrSourceOff)
	equal(t, "to ask for", must(f.CountSummarisable(t.Context(), store.SummarySkipped)), 0)
}

func TestWithNoModelNothingIsCalledAndNothingLost(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL=")
	event := f.add("a")
	f.drain()
	_, err := f.SummariseAll(t.Context(), store.SummarySkipped)
	equal(t, "asking for all", err, summary.ErrNoModel)
	equal(t, "asking", f.SummariseAgain(t.Context(), event, true), summary.ErrNoModel)
	contains(t, f.Test(t.Context()).Message, "ONCEOVER_MODEL")
	status := f.status()
	equal(t, "status", fmt.Sprint(status.State, status.Backlog, status.Delayed()), "off1 false")
	equal(t, "calls", f.model.Calls(""), 0)
}

func TestTheTestCallTellsFaultsApart(t *testing.T) {
	f := setUp(t, "ONCEOVER_MODEL_DAILY_LIMIT=1", "ONCEOVER_MODEL_RPM=1")
	for message, reply := range map[string]summarytest.Reply{
		"Check the key (OPENAI_API_KEY)": summarytest.Error(401, "", "Incorrect API key provided: scri****6789, or "+summarytest.Key),
		"does not know this model":       summarytest.UnknownModel(),
		"empty answer":                   summarytest.Text(""),
		"REASONING_EFFORT":               summarytest.Finish("", "length"),
		"The model answered.":            summarytest.Text("Order 1001 was paid."),
	} {
		f.model.Always(reply)
		result := f.Test(t.Context())
		contains(t, result.Message, message)
		lacks(t, fmt.Sprint(result), "6789")
		equal(t, message, result.OK, result.Line == "Order 1001 was paid.")
	}
}

func TestSettingsAreCheckedByName(t *testing.T) {
	t.Parallel()
	good := []string{"ONCEOVER_MODEL=m", "OPENAI_BASE_URL=http://127.0.0.1/v1"}
	equal(t, "good settings", configOf(good...).Check(), nil)
	equal(t, "another program's variable", configOf("OPENAI_BASE_URL=nonsense").Check(), nil)
	for _, bad := range []string{
		"OPENAI_BASE_URL=localhost:11434/v1", "OPENAI_BASE_URL=http://127.0.0.1/v1?key=hush", "OPENAI_API_KEY=Bearer hush",
		"ONCEOVER_MODEL_TIMEOUT=0s", "ONCEOVER_MODEL_CONCURRENCY=0", "ONCEOVER_MODEL_RPM=-1", "ONCEOVER_MODEL_DAILY_LIMIT=-1", "ONCEOVER_MODEL_BACKOFF=0s",
	} {
		name, _, _ := strings.Cut(bad, "=")
		message := fmt.Sprint(configOf(slices.Concat(good, []string{bad})...).Check())
		contains(t, message, name)
		lacks(t, message, "hush")
	}
}

func TestABaseURLFromACurlExampleWorksWithoutAKey(t *testing.T) {
	f := setUp(t)
	f.restart("OPENAI_BASE_URL="+f.model.URL+"/chat/completions/", "OPENAI_API_KEY=")
	equal(t, "the test passes", f.Test(t.Context()).OK, true)
	equal(t, "authorization", f.model.Requests()[0].Authorization, "")
}

func TestARetryThatWasSetWhileTheClockWasAheadIsDue(t *testing.T) {
	f := setUp(t, longWaits)
	f.db.Clock.Set(noon.AddDate(1, 0, 0))
	event := f.add("a")
	f.model.Next(summarytest.Error(500, "", "busy"))
	f.drain()
	equal(t, "before the retry", f.event(event).SummaryState, store.SummaryPending)
	f.db.Clock.Set(noon)
	f.drain()
	equal(t, "with the clock put right", f.event(event).SummaryState, store.SummaryDone)
}

func TestAWordingThatWasPutOffWhileTheClockWasAheadIsDue(t *testing.T) {
	f := setUp(t, longWaits)
	f.db.Must(f.db.AskWording(f.db.DefaultSource, "a"))
	for _, c := range []struct {
		until time.Time
		want  error
	}{{noon.Add(time.Hour), store.ErrNotFound}, {noon.AddDate(1, 0, 0), nil}} {
		f.db.Must(f.db.FinishWording(store.WordingRequest{SourceID: f.db.DefaultSource, Type: "a", Open: true}, c.until))
		_, _, err := f.db.DueWording(t.Context(), noon, 1)
		equal(t, c.until.String(), err, c.want)
	}
}

func TestTheQueueLagsByItsOldestUnrankedEvent(t *testing.T) {
	f := setUp(t)
	oldest := func() time.Time { return must(f.jobs[queueJob].Oldest(t.Context())) }
	f.add("ranked")
	f.claim()
	equal(t, "with all ranked", oldest().IsZero(), true)
	f.db.Clock.Advance(time.Hour)
	first := f.add("first")
	f.db.Clock.Advance(time.Hour)
	f.add("second")
	equal(t, "the oldest", oldest().UnixMilli(), first.CreatedAt.UnixMilli())
	f.db.Must(f.Configure(configOf()))
	equal(t, "with no model", oldest().IsZero(), true)
}
