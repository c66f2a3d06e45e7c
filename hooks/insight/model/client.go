package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sashabaranov/go-openai"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/httpclient"
)

const (
	// maxReply bounds what is read of a reply; go-openai would read all of it.
	maxReply  = 1 << 20
	maxDetail = 400

	// A reasoning model spends its cap before it writes, yet some providers charge
	// the whole cap against the minute's tokens. So it starts low and grows.
	firstCap    = 512
	capGrowth   = 4
	maxShrinks  = 2
	shrinkRatio = 3
)

// shape is the part of a request that can be changed when a provider objects.
type shape struct {
	promptBytes   int
	outputCap     int
	completionCap bool // max_completion_tokens in place of max_tokens; never both
	effort        string
	effortWorks   bool      // a request with it has been answered
	objection     []Message // the model's answer, and what is wrong with it

	grown, swapped bool
	shrinks        int
}

// adjust changes the shape to get round a reply, and reports whether it could.
// Each change is made a bounded number of times.
func (s *shape) adjust(r Reply) bool {
	p := r.Problem
	switch {
	case r.objected && s.objection == nil:
		s.objection = []Message{
			{"assistant", r.Text},
			{"user", "That cannot be used: " + r.Detail + ". Answer again, by the same rules."},
		}
	case p == cutOff && !s.grown:
		s.outputCap *= capGrowth
		s.grown = true
	case p == TooLarge && s.shrinks < maxShrinks:
		s.promptBytes /= shrinkRatio
		s.outputCap /= 2
		s.shrinks++
	case p == capFieldRefused && !s.swapped:
		s.completionCap = !s.completionCap
		s.swapped = true
	// Providers word a refused effort in too many ways to list, so any refusal is tried without it.
	case r.refused && p.Action != Fail && s.effort != "" && !s.effortWorks:
		s.effort = ""
	default:
		return false
	}
	return true
}

// Client makes calls, and remembers the shape of request that works. It is safe for concurrent use.
type Client struct {
	clock  *clock.Clock
	config Config
	http   *http.Client

	mu    sync.Mutex
	known shape
}

// NewClient returns a client for a checked config.
func NewClient(clock *clock.Clock, config Config) *Client {
	c := &Client{
		clock: clock, config: config,
		http:  httpclient.New(httpclient.Options{}),
		known: shape{outputCap: firstCap, effort: strings.ToLower(config.ReasoningEffort)},
	}
	err := openai.NewReasoningValidator().Validate(c.request(nil, c.known))
	c.known.completionCap = errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated)
	return c
}

func (c *Client) shape() shape {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known
}

// remember keeps the parameters that the provider accepted, so that the next prompt does not meet the same
// refusals. A shortened prompt is not remembered, since only that event needed it.
func (c *Client) remember(s shape, finished bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.swapped {
		c.known.completionCap = s.completionCap
	}
	if !c.known.effortWorks {
		c.known.effort = s.effort
		c.known.effortWorks = s.effort != ""
	}
	if finished && (s.grown || s.shrinks > 0) {
		c.known.outputCap = min(max(s.outputCap, firstCap), firstCap*capGrowth)
	}
}

func (c *Client) request(messages []Message, s shape) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: c.config.Name, ReasoningEffort: s.effort}
	if s.completionCap {
		request.MaxCompletionTokens = s.outputCap
	} else {
		request.MaxTokens = s.outputCap //nolint:staticcheck // the only cap that Ollama reads
	}
	for _, message := range slices.Concat(messages, s.objection) {
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{
			Role: message.Role, Content: message.Content,
		})
	}
	return request
}

// call makes one request. The deadline covers all of it, since some providers
// send their headers early and then pad the body with spaces.
func (c *Client) call(ctx context.Context, prompt Prompt, s shape) Reply {
	ctx, cancel := context.WithTimeout(ctx, c.config.CallTimeout)
	defer cancel()
	seen := &exchange{client: c.http}
	config := openai.DefaultConfig(c.config.APIKey)
	config.BaseURL = c.config.Endpoint()
	config.HTTPClient = seen
	request := c.request(prompt.Messages(s.promptBytes), s)
	completion, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, request)

	r := classify(seen, completion, err, c.clock.Now())
	// Anything shorter is a placeholder, such as "ollama", and may be a real word.
	if len(c.config.APIKey) >= 12 && strings.Contains(r.Text, c.config.APIKey) {
		r.Text = ""
		r.Problem = unreadable
	}
	if r.Problem == NoProblem {
		reading := prompt.Read(r.Text)
		r.Text = reading.Text
		r.Problem = reading.Problem
		r.Detail = reading.Objection
		r.objected = reading.Objection != ""
	}
	r.Detail = c.scrub(r.Detail)
	return r
}

var starredKey = regexp.MustCompile(`[\w-]+\*{3,}[\w-]*`)

// scrub makes a provider's words fit to store. Providers echo the key, whole or
// with stars in the middle.
func (c *Client) scrub(text string) string {
	if key := c.config.APIKey; len(key) >= 4 {
		text = strings.ReplaceAll(text, key, redact.SecretMask)
	}
	text = starredKey.ReplaceAllString(payload.ClipWords(text, 4*maxDetail), redact.SecretMask)
	return payload.Line(redact.MaskText(text), maxDetail)
}

// exchange is the HTTP client of one call. It keeps what go-openai's errors
// lose, and bounds the body.
type exchange struct {
	client *http.Client

	sent   bool
	status int // 0 when no whole reply came
	header http.Header
	body   []byte
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	e.sent = true
	response, err := e.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	// An error's status and headers say enough when its body is cut short.
	if e.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil && response.StatusCode < 300 {
		return nil, err
	}
	e.status = response.StatusCode
	e.header = response.Header
	response.Body = io.NopCloser(bytes.NewReader(e.body))
	return response, nil
}
