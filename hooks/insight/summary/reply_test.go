package summary_test

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary/summarytest"
	"onceover/hooks/store"
)

func raw(status int, body string) summarytest.Reply {
	return summarytest.Reply{Status: status, Body: body}
}

func gemini(status int, message, details string) summarytest.Reply {
	return raw(status, fmt.Sprintf(`[{"error":{"code":%d,"message":%q,"details":[%s]}}]`, status, message, details))
}

func midnight(zone string) time.Time {
	location := must(time.LoadLocation(zone))
	year, month, day := noon.In(location).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, location)
}

// row is what one turn of the worker must make of a model that always replies so.
type row struct {
	name     string
	reply    summarytest.Reply
	variable string
	calls    int    // 0 means 1
	problem  string // in the event's last try
}

func (r row) play(t *testing.T, state store.SummaryState, worker model.State, attempts int) (*fixture, store.Event) {
	t.Helper()
	f := setUp(t, longWaits, cmp.Or(r.variable, longWaits))
	f.model.Always(r.reply)
	event := f.add("a")
	f.step()

	equal(t, "the event", f.event(event).SummaryState, state)
	equal(t, "its line", f.event(event).Summary, "Event a")
	equal(t, "its attempts", f.attempts(), attempts)
	equal(t, "the worker", f.status().State, worker)
	equal(t, "calls", f.model.Calls(""), cmp.Or(r.calls, 1))
	equal(t, "another task at once", f.step(), false)
	tries := f.tries(event)
	contains(t, tries[len(tries)-1].Problem, r.problem)
	lacks(t, fmt.Sprint(tries, f.status()), summarytest.Key)
	return f, event
}

func TestRepliesThatRetryOneEvent(t *testing.T) {
	t.Parallel()
	const short = "ONCEOVER_MODEL_TIMEOUT=1500ms"
	for _, r := range []row{
		{name: "200 with an error", reply: raw(200, `{"error":{"message":"busy"}}`), problem: "fault of its own"},
		{name: "200 with an error as text", reply: raw(200, `{"error":"busy"}`), problem: "fault of its own"},
		{name: "finish_reason error", reply: summarytest.Finish("Half a li", "error"), problem: "fault of its own"},
		{name: "no choices", reply: raw(200, `{"choices":[]}`), problem: "empty"},
		{name: "null content", reply: raw(200, `{"choices":[{"message":{"content":null},"finish_reason":"stop"}]}`), problem: "empty"},
		{name: "unclosed thinking", reply: summarytest.Text("<think>Let me see"), problem: "empty"},
		{name: "only whitespace", reply: raw(200, " \n \n"), problem: "empty"},
		{name: "HTML", reply: raw(200, "<html>Welcome</html>"), problem: "not a chat completion"},
		{name: "cut JSON", reply: raw(200, `{"choices":[{"mess`), problem: "not a chat completion"},
		{name: "a huge answer", reply: summarytest.Text(strings.Repeat("word ", 1<<20)), problem: "not a chat completion"},
		{name: "the key as the answer", reply: summarytest.Text("Bad key " + summarytest.Key), problem: "not a chat completion"},
		{name: "408", reply: raw(408, ""), problem: "fault of its own"},
		{name: "409", reply: summarytest.Error(409, "", "conflict"), problem: "fault of its own"},
		{name: "Groq 422", reply: summarytest.Error(422, "", "could not process"), problem: "fault of its own"},
		{name: "500 that echoes the key", reply: raw(500, "failed for "+summarytest.Key), problem: "fault of its own"},
		{name: "a huge 502", reply: raw(502, strings.Repeat("x", 5<<20)), problem: "fault of its own"},
		{name: "nginx 503", reply: raw(503, "<html><h1>503 Service Unavailable</h1></html>"), problem: "fault of its own"},
		{name: "Cloudflare 524", reply: raw(524, "<html></html>"), problem: "fault of its own"},
		{name: "a cut connection", reply: summarytest.Reply{Cut: true}, problem: "connection"},
		{name: "a cut after the headers", reply: summarytest.Reply{Early: true, Cut: true}, problem: "connection"},
		{name: "silence", reply: summarytest.Hang(), variable: short, problem: "in time"},
		{name: "padding without end", reply: summarytest.Reply{Early: true, Delay: time.Hour}, variable: short, problem: "in time"},
	} {
		t.Run(r.name, func(t *testing.T) {
			f, event := r.play(t, store.SummaryPending, model.Ready, 1)
			if detail := f.tries(event)[0].Detail; len(detail) > 1000 || strings.Contains(detail, "<h1>") {
				t.Errorf("stored detail: %.200s", detail)
			}
			f.model.Script(summarytest.Echo)
			f.sql(`UPDATE summary_queue SET due = 0`)
			f.step()
			equal(t, "the line", f.event(event).Summary, "Model: Event a")
		})
	}
}

func TestRepliesThatFailOneEvent(t *testing.T) {
	t.Parallel()
	for _, r := range []row{
		{name: "length, twice", reply: summarytest.Finish("", "length"), calls: 2, problem: "used up its output"},
		{name: "length with half a line", reply: summarytest.Finish("The order was", "length"), calls: 2, problem: "used up its output"},
		{name: "cut off, as a 400", reply: summarytest.Error(400, "", "Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens."),
			variable: "ONCEOVER_MODEL=gpt-5-mini", calls: 2, problem: "used up its output"},
		{name: "an invented number", reply: summarytest.Text("Order 9876 was refunded"), calls: 2, problem: "not in the event"},
		{name: "content_filter", reply: summarytest.Finish("", "content_filter"), problem: "declined"},
		{name: "a refusal", reply: raw(200, `{"choices":[{"message":{"refusal":"I cannot"},"finish_reason":"stop"}]}`), problem: "declined"},
		{name: "403 moderation", reply: summarytest.Error(403, "403", "This model requires moderation. Your input was flagged"), problem: "declined"},
		{name: "403 guardrail", reply: summarytest.Error(403, "403", "Blocked by a guardrail"), problem: "declined"},
		{name: "413 coded as a rate limit", reply: summarytest.Error(413, "rate_limit_exceeded", "Limit 8000").With("Retry-After", "9"), calls: 3, problem: "too large"},
		{name: "429 too large", reply: summarytest.Error(429, "rate_limit_exceeded", "Request too large for the model"), calls: 3, problem: "too large"},
		{name: "400 context length", reply: summarytest.Error(400, "", "This model's maximum context length is 512 tokens; lower max_tokens"), calls: 3, problem: "too large"},
		{name: "llama.cpp context", reply: raw(400, `{"error":{"code":400,"message":"no","type":"exceed_context_size_error"}}`), calls: 3, problem: "too large"},
		{name: "an invented link", reply: summarytest.Text("Pay at https://pay.example.net/now"), calls: 2, problem: "link"},
	} {
		t.Run(r.name, func(t *testing.T) { r.play(t, store.SummaryFailed, model.Ready, 0) })
	}
}

func TestRepliesThatHaltTheWorker(t *testing.T) {
	t.Parallel()
	for _, r := range []row{
		{name: "401", reply: summarytest.WrongKey(), problem: "API key"},
		{name: "401 inside a 200", reply: raw(200, `{"error":{"code":401,"message":"No auth"}}`), problem: "API key"},
		{name: "402", reply: summarytest.Error(402, "402", "Insufficient credits"), problem: "no credit"},
		{name: "insufficient_quota", reply: summarytest.Error(429, "insufficient_quota", "You exceeded your current quota"), problem: "no credit"},
		{name: "Gemini limit 0", reply: gemini(429, "Quota exceeded for metric: requests_per_day, limit: 0, model: x", ""), problem: "no credit"},
		{name: "404", reply: summarytest.UnknownModel(), problem: "does not know"},
		{name: "Ollama 404", reply: raw(404, `{"error":"model not found, try pulling it first"}`), problem: "does not know"},
		{name: "a redirect", reply: raw(301, "").With("Location", "/v1/chat/completions"), problem: "redirects"},
		// These are put to the test prompt, which fails too.
		{name: "403", reply: summarytest.Error(403, "unsupported_country", "Region not supported"), calls: 2, problem: "denied"},
		{name: "Gemini bad key", reply: gemini(400, "API key not valid. Please pass a valid API key.", ""), calls: 2, problem: "API key"},
		{name: "Groq retired model", reply: summarytest.Error(400, "model_decommissioned", "No longer supported"), calls: 2, problem: "does not know"},
		{name: "OpenRouter unknown model", reply: summarytest.Error(400, "400", "x/y is not a valid model ID"), calls: 2, problem: "does not know"},
		{name: "another 4xx", reply: raw(405, ""), calls: 2, problem: "refused"},
		{name: "both cap fields refused", reply: summarytest.Error(400, "", "Unknown field max_tokens or max_completion_tokens"), calls: 4, problem: "output limit"},
	} {
		t.Run(r.name, func(t *testing.T) {
			f, event := r.play(t, store.SummaryPending, model.Halted, 0)
			contains(t, f.status().Cause, r.problem)
			f.model.Script(summarytest.Echo)
			equal(t, "the test passes", f.Test(t.Context()).OK, true)
			f.sql(`UPDATE summary_queue SET due = 0`)
			f.step()
			equal(t, "after the halt", f.event(event).SummaryState, store.SummaryDone)
		})
	}
}

func TestRepliesThatPauseAllCalls(t *testing.T) {
	t.Parallel()
	limited := summarytest.Error(429, "rate_limit_exceeded", "Slow down")
	soon := noon.Add(40 * time.Minute)
	reset := strconv.FormatInt(soon.UnixMilli(), 10)
	const retryInfo = `{"@type":"RetryInfo","retryDelay":"145.8s"}`
	for _, r := range []struct {
		name  string
		reply summarytest.Reply
		wait  time.Duration
		until time.Time
	}{
		{name: "seconds", reply: limited.With("Retry-After", "120.5"), wait: 120500 * time.Millisecond},
		{name: "a date", reply: limited.With("Retry-After", soon.UTC().Format(http.TimeFormat)), until: soon},
		{name: "milliseconds first", reply: limited.With("Retry-After", "500").With("retry-after-ms", "90000"), wait: 90 * time.Second},
		{name: "a year, clamped", reply: limited.With("Retry-After", "31536000"), wait: time.Hour},
		{name: "Groq tokens", reply: limited.With("x-ratelimit-reset-tokens", "2m59.56s").With("x-ratelimit-reset-requests", "50m"), wait: 179560 * time.Millisecond},
		{name: "Groq requests", reply: limited.With("x-ratelimit-remaining-requests", "0").With("x-ratelimit-reset-requests", "50m"), wait: 50 * time.Minute},
		{name: "Groq day", reply: summarytest.Error(429, "", "Limit reached on tokens per day (TPD). Please try again in 3h2m1s."), wait: 3*time.Hour + 121*time.Second},
		{name: "Groq 498", reply: raw(498, "").With("Retry-After", "100"), wait: 100 * time.Second},
		{name: "OpenRouter header", reply: limited.With("X-RateLimit-Reset", reset), until: soon},
		{name: "OpenRouter day", reply: raw(429, `{"error":{"message":"free-models-per-day","metadata":{"headers":{"X-RateLimit-Reset":"`+reset+`"}}}}`), until: soon},
		{name: "a day with no time", reply: summarytest.DailyQuota(), until: midnight("UTC")},
		{name: "Gemini minute", reply: gemini(429, "You exceeded your current quota, limit: 0.5", `{"violations":[{"quotaId":"RequestsPerMinute"}]},`+retryInfo), wait: 145800 * time.Millisecond},
		{name: "Gemini day", reply: gemini(429, "You exceeded your current quota", `{"violations":[{"quotaId":"RequestsPerDayPerProject"}]},`+retryInfo), until: midnight("America/Los_Angeles")},
		{name: "429 inside a 200", reply: raw(200, `{"choices":[{"finish_reason":"error","error":{"code":429,"message":"Retry in 300s"}}]}`), wait: 5 * time.Minute},
		{name: "402 with a time", reply: raw(402, "").With("Retry-After", "100"), wait: 100 * time.Second},
		{name: "503 with a time", reply: raw(503, "").With("Retry-After", "100"), wait: 100 * time.Second},
	} {
		t.Run(r.name, func(t *testing.T) {
			f, event := row{reply: r.reply}.play(t, store.SummaryPending, model.Waiting, 0)
			try, got := f.tries(event)[0], f.status().ResumeAt
			earliest, latest := r.until.Add(-time.Millisecond), r.until.Add(time.Millisecond)
			if r.until.IsZero() {
				earliest, latest = try.StartedAt.Add(r.wait), try.StartedAt.Add(r.wait+try.Took+2*time.Millisecond)
			}
			if got.Before(earliest) || got.After(latest) {
				t.Errorf("resumes at %s, want %s", got, earliest)
			}
		})
	}
	t.Run("no hint", func(t *testing.T) {
		row{reply: limited.With("Retry-After", "soon"), problem: "pause"}.play(t, store.SummaryPending, model.Waiting, 0)
	})
}

func TestFaultsBeforeAnyReplyCostNoAttemptAndNoQuota(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	t.Cleanup(untrusted.Close)
	for name, c := range map[string]struct {
		variable, problem string
		state             model.State
	}{
		"a bad certificate":    {"OPENAI_BASE_URL=" + untrusted.URL + "/path-secret", "secure connection", model.Halted},
		"the local validator":  {"ONCEOVER_MODEL=text-davinci-003", "cannot be called", model.Halted},
		"a server that is off": {longWaits, "could not be reached", model.Down},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, longWaits, c.variable)
			f.model.Close()
			f.add("a")
			f.step()
			status := f.status()
			equal(t, "state", status.State, c.state)
			equal(t, "attempts and calls", f.attempts()+int(status.CallsToday), 0)
			contains(t, status.Cause, c.problem)
			lacks(t, status.Cause, "path-secret")
			contains(t, f.Test(t.Context()).Message, c.problem)
		})
	}
}

func TestARequestIsAdjustedAndTheChangeRemembered(t *testing.T) {
	t.Parallel()
	shapeOf := func(r summarytest.Request) string {
		return r.Get("[max_tokens,max_completion_tokens]").Raw + r.Get("{max_completion_tokens,reasoning_effort}|@keys").Raw
	}
	const plain, swapped = `[512][]`, `[512]["max_completion_tokens"]`
	const minimal = "ONCEOVER_MODEL_REASONING_EFFORT=minimal"
	effortDropped := []string{`[512]["reasoning_effort"]`, plain, plain}
	for name, c := range map[string]struct {
		variable string
		first    summarytest.Reply
		shapes   []string // of the calls for two events
	}{
		"a larger cap":     {longWaits, summarytest.Finish("", "length"), []string{plain, `[2048][]`, `[2048][]`}},
		"the other field":  {longWaits, summarytest.Error(400, "unsupported_parameter", "'max_tokens' is not supported. Use 'max_completion_tokens'."), []string{plain, swapped, swapped}},
		"by the validator": {"ONCEOVER_MODEL=o3-mini", summarytest.Text("Fine"), []string{swapped, swapped}},
		"no effort":        {"ONCEOVER_MODEL_REASONING_EFFORT=Low", summarytest.Error(400, "", "`reasoning_effort` is not supported"), effortDropped},
		"Gemini's words":   {minimal, gemini(400, "Thinking level MINIMAL is not supported for this model.", ""), effortDropped},
		"OpenRouter's":     {minimal, summarytest.Error(400, "400", "Reasoning is mandatory for this endpoint and cannot be disabled."), effortDropped},
		"Ollama's":         {minimal, raw(400, `{"error":{"message":"invalid reasoning value: 'minimal'"}}`), effortDropped},
		"in words unknown": {minimal, raw(422, `{"detail":"nope"}`), effortDropped},
		"a smaller cap":    {longWaits, raw(413, ""), []string{plain, `[256][]`, plain}},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, c.variable)
			f.model.Next(c.first)
			f.add("a", "b")
			f.drain()
			var shapes []string
			for _, request := range f.model.Requests() {
				shapes = append(shapes, shapeOf(request))
			}
			equal(t, "requests", fmt.Sprint(shapes), fmt.Sprint(c.shapes))
			equal(t, "done", f.number(`SELECT count(*) FROM events WHERE summary_state = 'done'`), 2)
			equal(t, "calls counted", int(f.status().CallsToday), len(shapes))
		})
	}
}

func TestAPromptThatIsTooLargeShrinks(t *testing.T) {
	f := setUp(t)
	f.model.Script(func(r summarytest.Request) summarytest.Reply {
		if len(r.Event()) > 400 {
			return summarytest.Error(400, "context_length_exceeded", "Too long")
		}
		return summarytest.Echo(r)
	})
	arrival := f.db.Arrival("a")
	arrival.Events[0].Body = []byte(`{"lines":[` + strings.Repeat(`"`+strings.Repeat("word ", 50)+`",`, 50) + `""],"status":"paid"}`)
	event := f.db.Add(arrival)
	f.step()
	equal(t, "state", f.event(event).SummaryState, store.SummaryDone)
	contains(t, f.model.Requests()[2].Event(), `"status":"paid"`)
}

func TestAnswersInOtherShapesAreRead(t *testing.T) {
	f := setUp(t)
	for _, reply := range []summarytest.Reply{
		{Early: true, Body: "\n\n" + summarytest.Text("Paid").Body},
		raw(200, `{"error":null,"choices":[{"message":{"content":"Paid","reasoning":"hm"},"finish_reason":null}]}`),
		raw(200, `{"choices":[{"message":{"content":[{"type":"thinking","text":"hm"},{"type":"text","text":"Paid"}]}}]}`),
	} {
		f.model.Always(reply)
		equal(t, reply.Body, f.Test(t.Context()).Line, "Paid")
	}
}
