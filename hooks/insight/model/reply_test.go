package model

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"onceover/hooks/platform/clock"
)

const testKey = "insight-key-0123456789"

// replyTo makes one call, at noon, to a server that answers as it is told.
func replyTo(t *testing.T, status int, header, body string) Reply {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if name, value, ok := strings.Cut(header, ": "); ok {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	var now clock.Clock
	now.Set(noon)
	client := NewClient(&now, Config{Name: "m", BaseURL: server.URL, APIKey: testKey, CallTimeout: time.Minute})
	prompt := Prompt{
		Messages: func(int) []Message { return []Message{{"user", "hello"}} },
		Read:     func(text string) Reading { return Reading{Text: text} },
	}
	once := AfterFirst(func(context.Context) error { return ErrEnough })
	reply, _ := client.Ask(t.Context(), prompt, once)
	return reply
}

func errorSaying(message string) string { return `{"error":{"message":"` + message + `"}}` }

func choiceOf(message, reason string) string {
	return `{"choices":[{"message":` + message + `,"finish_reason":"` + reason + `"}]}`
}

func TestEachKindOfReplyIsToldApart(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   Problem
	}{
		{200, choiceOf(`{"content":"Paid"}`, "stop"), NoProblem},
		{200, choiceOf(`{"content":[{"type":"text","text":"Pa"},{"type":"text","text":"id"}]}`, "stop"), NoProblem},
		{200, choiceOf(`{"content":"Pa"}`, "length"), cutOff},
		{200, choiceOf(`{"refusal":"No"}`, "stop"), filtered},
		{200, choiceOf(`{"content":"Paid with `+testKey+`"}`, "stop"), unreadable},
		{200, `{"choices":[]}`, EmptyAnswer},
		{200, `<html>Welcome</html>`, unreadable},
		{200, `{"error":{"code":429}}`, RateLimited},
		{200, `{"error":{"code":"invalid_api_key"}}`, wrongKey},
		{200, `{"error":"overloaded"}`, serverError},
		{301, ``, redirected},
		{400, errorSaying("maximum context length is 4096"), TooLarge},
		{400, `[` + errorSaying("API key not valid") + `]`, wrongKey400},
		{400, errorSaying("unknown model"), unknownModel400},
		{400, errorSaying("use max_completion_tokens"), capFieldRefused},
		{400, errorSaying("no"), RefusedRequest},
		{401, ``, wrongKey},
		{402, ``, noCredit},
		{403, errorSaying("flagged by moderation"), filtered},
		{403, `<h1>Forbidden</h1>`, forbidden},
		{404, ``, unknownModel},
		{429, errorSaying("slow down"), RateLimited},
		{429, errorSaying("requests per day"), dailyQuota},
		{429, errorSaying("insufficient_quota"), noCredit},
		{429, errorSaying("Request too large"), TooLarge},
		{503, ``, serverError},
	} {
		got := replyTo(t, c.status, "", c.body)
		if got.Problem != c.want || (got.Text == "Paid") != (c.want == NoProblem) {
			t.Errorf("%d %s: %q, %q; want %q", c.status, c.body, got.Text, got.Problem.text, c.want.text)
		}
	}
}

func TestAWaitIsReadInEachProvidersWayAndBounded(t *testing.T) {
	for _, c := range []struct {
		header, body string
		want         time.Duration
	}{
		{"Retry-After: 7", ``, 7 * time.Second},
		{"Retry-After-Ms: 9000", ``, 9 * time.Second},
		{"Retry-After: " + noon.Add(time.Minute).Format(http.TimeFormat), ``, time.Minute},
		{"Retry-After: 999999", ``, time.Hour},
		{"Retry-After: soon", ``, 0},
		{"X-RateLimit-Reset: 40", ``, 40 * time.Second},
		{"X-RateLimit-Reset-Tokens: 6s", ``, 6 * time.Second},
		{"X-RateLimit-Reset-Requests: 9h", ``, 0}, // it is not that allowance which ran out
		{"", errorSaying("Please try again in 1m30s."), 90 * time.Second},
		{"", `{"error":{"details":[{},{"retryDelay":"31s"}]}}`, 31 * time.Second},
		{"", errorSaying("daily limit"), 12 * time.Hour},
		{"Retry-After: 999999", errorSaying("daily limit"), 25 * time.Hour},
	} {
		if got := replyTo(t, 429, c.header, c.body).Hint; got > c.want || got < c.want-5*time.Second {
			t.Errorf("%s %s: %v, want %v", c.header, c.body, got, c.want)
		}
	}
}

func TestAProvidersWordsAreKeptWithoutTheKeyOrMarkup(t *testing.T) {
	for body, want := range map[string]string{
		errorSaying("Wrong: " + testKey):       "HTTP 401: Wrong: [secret]",
		errorSaying("Wrong: insig*******6789"): "HTTP 401: Wrong: [secret]",
		`<style>p{}</style><p>Go away</p>`:     "HTTP 401: Go away",
	} {
		if got := replyTo(t, 401, "", body).Detail; got != want {
			t.Errorf("%s: %q, want %q", body, got, want)
		}
	}
}
