package model

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"onceover/hooks/event/payload"
)

// Reply is what one call came to.
type Reply struct {
	Problem Problem
	Text    string // the answer, as [Prompt.Read] left it; also one that must not be used
	status  int
	at      time.Time     // when it came
	Detail  string        // the provider's words, or the objection to Text
	Hint    time.Duration // how long it asked us to wait; 0 when it did not say

	refused  bool // the request itself was turned down
	objected bool

	inputTokens, outputTokens int64
}

// Cause explains the problem with the words of the provider, for admins.
func (r Reply) Cause() string {
	if r.Detail == "" {
		return r.Problem.Explain()
	}
	return r.Problem.Explain() + " (" + r.Detail + ")"
}

func classify(seen *exchange, completion openai.ChatCompletionResponse, err error, now time.Time) Reply {
	if !seen.sent {
		return Reply{Problem: unsupported, Detail: err.Error(), refused: true}
	}
	if seen.status == 0 {
		return classifyTransport(err)
	}
	var body gjson.Result
	if gjson.ValidBytes(seen.body) {
		body = gjson.ParseBytes(seen.body)
	}
	if body.IsArray() { // Gemini's errors
		body = body.Get("0")
	}

	f := failure{status: seen.status, header: seen.header, error: firstPresent(body, "error", "choices.0.error")}
	r := Reply{status: seen.status, at: now}
	switch {
	case seen.status >= 300:
		if !f.error.Exists() {
			f.error = body
		}
		r.Problem, r.Hint = f.classify(now)
		r.Detail = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", seen.status, cmp.Or(f.message(), withoutMarkup(seen.body))), ": ")
	case f.error.Exists() || body.Get("choices.0.finish_reason").Str == "error":
		f.status = f.innerStatus()
		r.Problem, r.Hint = f.classify(now)
		r.Detail = "an error inside HTTP 200: " + cmp.Or(f.message(), "no message")
	case err != nil && strings.TrimSpace(string(seen.body)) != "":
		r.Problem = unreadable
		if len(seen.body) == maxReply {
			r.Detail = "the reply is larger than 1 MiB"
		}
	default:
		r.Text, r.Problem = readAnswer(completion)
	}
	r.refused = f.invalid()
	const plausible = 10_000_000
	r.inputTokens = int64(min(max(completion.Usage.PromptTokens, 0), plausible))
	r.outputTokens = int64(min(max(completion.Usage.CompletionTokens, 0), plausible))
	return r
}

func readAnswer(completion openai.ChatCompletionResponse) (string, Problem) {
	if len(completion.Choices) == 0 {
		return "", EmptyAnswer
	}
	choice := completion.Choices[0]
	switch {
	case choice.FinishReason == openai.FinishReasonLength:
		return "", cutOff
	case strings.HasPrefix(string(choice.FinishReason), string(openai.FinishReasonContentFilter)),
		choice.Message.Refusal != "":
		return "", filtered
	}
	var text strings.Builder
	text.WriteString(choice.Message.Content)
	for _, part := range choice.Message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			text.WriteString(part.Text)
		}
	}
	return text.String(), NoProblem
}

func classifyTransport(err error) Reply {
	// The URL is left out, since it may carry a secret.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	r := Reply{Problem: dropped, Detail: err.Error()}
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case certificate, errors.Is(err, http.ErrSchemeMismatch):
		r.Problem = badCertificate
	case network != nil && (network.Op == "dial" || network.Op == "proxyconnect"):
		r.Problem = unreachable
	case errors.Is(err, context.DeadlineExceeded):
		r = Reply{Problem: timedOut}
	}
	return r
}

// failure is a provider's error, whether it came with its own status or inside a 200.
type failure struct {
	status int
	header http.Header
	error  gjson.Result
}

func (f failure) message() string {
	if f.error.Type == gjson.String {
		return f.error.Str
	}
	return firstPresent(f.error, "message", "detail", "code").String()
}

func (f failure) invalid() bool {
	return f.status == http.StatusBadRequest || f.status == http.StatusUnprocessableEntity
}

// innerStatus is the status that an error inside a 200 stands for.
func (f failure) innerStatus() int {
	if code := int(f.error.Get("code").Int()); code >= 400 && code < 600 {
		return code
	}
	names := f.error.Get("code").Str + " " + f.error.Get("type").Str
	switch {
	case strings.Contains(names, "rate_limit"), strings.Contains(names, "insufficient_quota"):
		return http.StatusTooManyRequests
	case strings.Contains(names, "invalid_api_key"):
		return http.StatusUnauthorized
	case strings.Contains(names, "invalid_request"), strings.Contains(names, "context_length"),
		strings.Contains(names, "model_not_found"):
		return http.StatusBadRequest
	}
	return http.StatusBadGateway
}

var (
	saysModerated = regexp.MustCompile(`moderation|guardrail|flagged|content[_ ](filter|policy|management)`)
	saysTooLong   = regexp.MustCompile(`context[_ ](length|size|window)|too many tokens|(prompt|input) is too long|reduce the length|` +
		`input token count|max_\w*tokens.{0,20}(too large|must be less)`)
	saysNoQuota  = regexp.MustCompile(`insufficient_quota|limit: 0([^.\d]|\.\D|\.?$)`)
	saysDaily    = regexp.MustCompile(`per[-_ ]?day|daily|\([rt]pd\)`)
	saysWrongKey = regexp.MustCompile(`api[_ ]key[_ ](not valid|invalid|expired)|(valid|incorrect)[_ ]api[_ ]key`)
	saysNoModel  = regexp.MustCompile(`model_decommissioned|model_not_found|not a valid model|(invalid|unknown) model|model.{0,100}(not found|does not exist)`)
	saysCapField = regexp.MustCompile(`max_(completion_)?tokens`)
	saysCutOff   = regexp.MustCompile(`could not finish the message|output limit was reached`)
)

// statusOverCapacity is Groq's answer when its cheaper tier is full.
const statusOverCapacity = 498

// classify is the table of failures. The first match wins.
func (f failure) classify(now time.Time) (Problem, time.Duration) {
	text := strings.ToLower(payload.ClipWords(f.error.Raw, 16<<10))
	status, hint := f.status, f.hint(now)
	limited := status == http.StatusTooManyRequests
	invalid := f.invalid()
	switch {
	case status < 400:
		return redirected, 0
	case (status == http.StatusForbidden || invalid) && saysModerated.MatchString(text):
		return filtered, 0
	case status == http.StatusRequestEntityTooLarge, limited && strings.Contains(text, "request too large"),
		invalid && saysTooLong.MatchString(text):
		return TooLarge, 0
	case limited && saysNoQuota.MatchString(text):
		return noCredit, 0
	case limited && saysDaily.MatchString(text):
		return dailyQuota, untilReset(text, hint, now)
	case limited, status == statusOverCapacity:
		return RateLimited, min(hint, longestHint)
	case (status == http.StatusPaymentRequired || status == http.StatusServiceUnavailable) && f.retryAfter(now) > 0:
		return RateLimited, min(hint, longestHint)
	case status == http.StatusUnauthorized:
		return wrongKey, 0
	case status == http.StatusPaymentRequired:
		return noCredit, 0
	case status == http.StatusForbidden:
		return forbidden, 0
	case status == http.StatusNotFound:
		return unknownModel, 0
	case invalid && saysWrongKey.MatchString(text):
		return wrongKey400, 0
	case invalid && saysNoModel.MatchString(text):
		return unknownModel400, 0
	case invalid && saysCutOff.MatchString(text):
		return cutOff, 0
	case invalid && saysCapField.MatchString(text):
		return capFieldRefused, 0
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusConflict,
		status == http.StatusUnprocessableEntity:
		return serverError, min(f.retryAfter(now), longestHint)
	}
	return RefusedRequest, 0
}

// firstPresent returns the first of the paths that holds more than null, false or "".
func firstPresent(in gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := in.Get(path); found.String() != "" && found.Type != gjson.False {
			return found
		}
	}
	return gjson.Result{}
}

var markup = regexp.MustCompile(`(?is)<(style|script).*?</(style|script)>|<[^>]*>`)

// withoutMarkup gives the words of a proxy's error page.
func withoutMarkup(body []byte) string {
	return strings.TrimSpace(markup.ReplaceAllString(payload.ClipWords(string(body), 16<<10), " "))
}
