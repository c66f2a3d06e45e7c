package tests

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"onceover/hooks/insight/summary/summarytest"
	"onceover/tests/harness"
)

const summaryDoneCount = `SELECT count(*) FROM events WHERE summary_state = 'done'`

func summaryInbox(t *testing.T, env ...string) (*harness.Inbox, *summarytest.Server) {
	t.Helper()
	model := summarytest.New()
	t.Cleanup(model.Close)
	return harness.Start(t, model.Env(env...)...), model
}

func summaryAwaitCalls(t *testing.T, model *summarytest.Server, least int) {
	t.Helper()
	harness.Eventually(t, "the model is called", func() bool { return model.Calls("") >= least })
}

func summaryExpectCalls(t *testing.T, model *summarytest.Server, want int) {
	t.Helper()
	if got := model.Calls(""); got != want {
		t.Fatalf("the model got %d calls, want %d", got, want)
	}
}

func TestSummaryASlowModelDelaysNoAnswer(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t)
	release := make(chan struct{})
	model.Always(summarytest.Text("A basket was left.").When(release))
	const body = `{"event_id":"e1","text":"basket left"}`
	in.Post(body).Exactly(answerNew)
	summaryAwaitCalls(t, model, 1)
	in.Post(body).Exactly(answerDuplicate)
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary = 'basket left' AND summary_state = 'pending' AND duplicate_count = 1`)

	close(release)
	in.AwaitInt(1, summaryDoneCount+` AND summary = 'A basket was left.' AND summary_by = ?`, summarytest.Model)
	in.AwaitInt(1, `SELECT count(*) FROM search WHERE search MATCH 'was'`)
	in.ExpectInt(110, `SELECT sum(tokens) FROM model_usage`)
	summaryExpectCalls(t, model, 1)
	in.ExpectConsistent()
}

func TestSummaryOfTheOriginalIncidentIsWrittenOnce(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t)
	release := make(chan struct{})
	model.Always(summarytest.Text("An item was added to the cart.").When(release))

	// The gateway hands the request on, and drops the sender's first connection.
	var cut atomic.Bool
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", in.Addr }}
	proxy.ModifyResponse = func(answer *http.Response) error {
		if cut.CompareAndSwap(false, true) {
			answer.Body.Close()
			panic(http.ErrAbortHandler)
		}
		return nil
	}
	gateway := httptest.NewServer(proxy)
	defer gateway.Close()

	const body = `{"event_id":"evt_replay_001","text":"user added item to cart"}`
	if first := harness.Do(nil, http.MethodPost, gateway.URL+"/webhook", body); first.Err == nil {
		t.Fatalf("the first answer got through: %s", first.Body)
	}
	summaryAwaitCalls(t, model, 1)
	harness.Must(t, harness.Do(nil, http.MethodPost, gateway.URL+"/webhook", body)).Exactly(answerDuplicate)
	close(release)
	in.AwaitInt(1, summaryDoneCount+` AND summary = 'An item was added to the cart.' AND duplicate_count = 1`)

	in.Post(body).Exactly(answerDuplicate)
	in.Stop()
	in.ExpectInt(1, `SELECT count(*) FROM events`)
	in.ExpectInt(1, summaryDoneCount)
	summaryExpectCalls(t, model, 1)
}

func TestSummaryIsWrittenAfterAnInterruptedCall(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t, "ONCEOVER_MODEL_TIMEOUT=1h")
	model.Next(summarytest.Hang(), summarytest.Hang())
	in.Post(`{"event_id":"e4"}`)
	summaryAwaitCalls(t, model, 1)
	in.Kill()
	in.Resume()

	summaryAwaitCalls(t, model, 2)
	in.Stop() // long before the call's timeout
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary_state = 'pending' AND seq NOT IN (SELECT seq FROM summary_queue WHERE lease != '')`)

	// A start with no model leaves the event waiting, whatever keys are set.
	withModel := in.Env
	in.Env = append(slices.Clone(withModel), "ONCEOVER_MODEL=")
	in.Resume()
	in.Post(`{"event_id":"e4"}`).Exactly(answerDuplicate)
	in.Post(`{"event_id":"without"}`)
	in.Stop()
	summaryExpectCalls(t, model, 2)

	in.Env = withModel
	in.Resume()
	in.AwaitInt(1, summaryDoneCount+` AND event_id = 'e4'`)
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary_state = 'skipped'`)
	summaryExpectCalls(t, model, 3)
}

func TestSummaryIsNeverAnErrorOrAnEmptyAnswer(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t)
	model.Next(summarytest.WrongKey(), summarytest.Text("The key works now."),
		summarytest.Reply{Body: `{"error":{"message":"busy"}}`}, summarytest.Finish("", "length"))
	in.Post(`{"event_id":"a","text":"basket left"}`)
	in.AwaitInt(1, summaryDoneCount+` AND summary = 'Model: basket left'`)
	in.ExpectInt(3, `SELECT count(*) FROM summary_tries WHERE problem != ''`)
	if calls := model.Requests(); calls[4].Get("max_tokens").Int() <= calls[3].Get("max_tokens").Int() {
		t.Errorf("the cap did not grow: %s", calls[4].Body)
	}
	if kept := in.Output() + in.Text(`SELECT group_concat(detail) FROM summary_tries`); strings.Contains(kept, summarytest.Key) {
		t.Errorf("the key is in: %s", kept)
	}
}

func TestSummaryOfALargeEventUsesATrimmedMaskedPrompt(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t)
	body := `{"event_id":"big","attachment":"` + strings.Repeat("QUJD", 1<<19) + `","email":"jo@example.com","order_number":1234}`
	in.Post(body)
	in.AwaitInt(1, summaryDoneCount)
	in.ExpectInt(len(body), `SELECT size FROM bodies`)
	request := model.Requests()[0]
	if len(request.Body) > 5000 || strings.Contains(request.Body, "jo@") || !strings.Contains(request.Event(), `"order_number":1234`) {
		t.Errorf("the model got %d bytes: %.5000s", len(request.Body), request.Body)
	}
}

func TestSummaryQuotaOutlivesARestart(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t, "ONCEOVER_MODEL_DAILY_LIMIT=2")
	// Problems may use all of a day's calls.
	in.Post(`[{"event_id":"a","type":"a.failed"},{"event_id":"b","type":"b.failed"},{"event_id":"c","type":"c.failed"}]`)
	in.AwaitInt(2, summaryDoneCount+` AND event_id != 'a'`)
	in.Kill()

	// Had the count been forgotten, a limit of three would let both a and d through.
	in.Env = append(in.Env, "ONCEOVER_MODEL_DAILY_LIMIT=3")
	in.Resume()
	in.AwaitInt(3, summaryDoneCount)
	in.Post(`{"event_id":"d","type":"d.failed"}`)
	in.AwaitInt(1, `SELECT count(*) FROM search WHERE search MATCH 'd'`)
	in.Stop()
	in.ExpectInt(1, `SELECT count(*) FROM events WHERE summary_state = 'pending'`)
	summaryExpectCalls(t, model, 3)
}

func TestSummaryFollowsEditsInTheDashboard(t *testing.T) {
	t.Parallel()
	in, model := summaryInbox(t, "ONCEOVER_MODEL_CONCURRENCY=1")
	release := make(chan struct{})
	model.Next(summarytest.Text("Too late").When(release))
	in.Post(`[{"event_id":"waiting"},{"event_id":"edited"}]`)
	summaryAwaitCalls(t, model, 1)

	patch := func(collection, id, body string) {
		t.Helper()
		in.API(http.MethodPatch, "/collections/"+collection+"/records/"+id, body).Expect(http.StatusOK)
	}
	source := in.Text(`SELECT id FROM sources`)
	patch("events", in.RecordID("edited"), `{"summary":"By the admin"}`)
	patch("sources", source, `{"skip_model":true}`)
	in.AwaitInt(1, `SELECT count(*) FROM events WHERE summary_state = 'skipped'`)
	close(release)
	in.AwaitInt(1, `SELECT count(*) FROM summary_tries`)
	in.ExpectInt(1, summaryDoneCount+` AND summary = 'By the admin'`)
	summaryExpectCalls(t, model, 1)

	patch("sources", source, `{"skip_model":false}`)
	patch("events", in.RecordID("waiting"), `{"summary_state":"pending"}`)
	in.AwaitInt(2, summaryDoneCount)
	in.ExpectConsistent()
}

// summaryFlaky fails half of all calls, test prompts included. Each event draws
// from its own seeded sequence, so its fate does not depend on the order of calls.
type summaryFlaky struct {
	mu       sync.Mutex
	draws    map[string]*rand.Rand
	answered map[string]int
}

func (f *summaryFlaky) reply(r summarytest.Request) summarytest.Reply {
	faults := []summarytest.Reply{
		summarytest.Error(500, "", "oops"),
		{Status: 502, Body: "<html>Bad Gateway</html>"},
		summarytest.Error(429, "rate_limit_exceeded", "Slow down"),
		summarytest.Error(429, "rate_limit_exceeded", "Slow down").With("Retry-After", "0.005"),
		{Status: 503, Header: []string{"Retry-After-Ms", "5"}},
		{Body: `{"error":{"message":"busy"}}`},
		{Body: `{"choices":[{"mess`},
		summarytest.Text(""),
		{Cut: true},
		{Early: true, Cut: true},
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	line := r.Hint()
	if f.draws[line] == nil {
		f.draws[line] = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(line))))
	}
	if draw := f.draws[line].IntN(2 * len(faults)); draw < len(faults) {
		return faults[draw]
	}
	if !r.IsTest() {
		f.answered[line]++
	}
	return summarytest.Echo(r)
}

func TestSummariesOfAThousandEventsSurviveAFlakyModelAndTwoKills(t *testing.T) {
	t.Parallel()
	const events, atOnce, kills = 1000, 8, 2
	in, model := summaryInbox(t, "ONCEOVER_MODEL_BACKOFF=2ms", fmt.Sprint("ONCEOVER_MODEL_CONCURRENCY=", atOnce))
	flaky := &summaryFlaky{draws: map[string]*rand.Rand{}, answered: map[string]int{}}
	model.Script(flaky.reply)
	items := make([]string, events)
	for i := range items {
		items[i] = fmt.Sprintf(`{"event_id":"e%d","text":"event %d"}`, i, i)
	}
	batch := "[" + strings.Join(items, ",") + "]"
	const allKnown = `{"ok":true,"accepted":0,"duplicates":1000}`

	in.Post(batch)
	for kill := range kills {
		summaryAwaitCalls(t, model, 600*(kill+1))
		in.Kill()
		in.Resume()
		in.Post(batch).Exactly(allKnown)
	}
	in.AwaitInt(0, `SELECT pending FROM source_totals`)
	calls := model.Calls("")
	in.Post(batch).Exactly(allKnown)
	in.Stop()

	in.ExpectInt(events, summaryDoneCount+` AND summary = 'Model: event ' || substr(event_id, 2)`)
	in.ExpectInt(events, `SELECT count(*) FROM summary_tries WHERE problem = ''`)
	in.ExpectConsistent()
	summaryExpectCalls(t, model, calls)
	model.Close()
	repeated := -events
	for _, times := range flaky.answered {
		repeated += times
	}
	t.Logf("%d calls, %d of them test prompts; %d answers lost to kills", calls, model.Calls("test_prompt"), repeated)
	if repeated > kills*atOnce || calls < 1800 {
		t.Errorf("%d calls, and %d answers were asked for again", calls, repeated)
	}
}
