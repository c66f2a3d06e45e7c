package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/sashabaranov/go-openai"

	"onceover/hooks/payload"
	"onceover/hooks/redact"
	"onceover/hooks/store"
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

	grown, swapped bool
	shrinks        int
}

// adjust changes the shape to get round a problem, and reports whether it could.
// Each change is made a bounded number of times.
func (s *shape) adjust(p Problem) bool {
	switch {
	case p == cutOff && !s.grown:
		s.outputCap, s.grown = s.outputCap*capGrowth, true
	case p == TooLarge && s.shrinks < maxShrinks:
		s.promptBytes, s.outputCap, s.shrinks = s.promptBytes/shrinkRatio, s.outputCap/2, s.shrinks+1
	case p == capFieldRefused && !s.swapped:
		s.completionCap, s.swapped = !s.completionCap, true
	case p == effortRefused && s.effort != "":
		s.effort = ""
	default:
		return false
	}
	return true
}

// Client makes calls, and remembers the shape of request that works. It is safe for concurrent use.
type Client struct {
	store  *store.Store
	config Config
	http   *http.Client

	mu    sync.Mutex
	known shape
}

// NewClient returns a client for a checked config.
func NewClient(s *store.Store, config Config) *Client {
	c := &Client{
		store: s, config: config,
		// A redirect would turn the POST into a GET, or take the event elsewhere.
		http:  &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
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

// remember keeps what a successful call showed about the model, which saves the
// next prompt the same refusals. A smaller prompt was that call's need alone.
func (c *Client) remember(s shape) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s.swapped {
		c.known.completionCap = s.completionCap
	}
	if s.effort == "" {
		c.known.effort = ""
	}
	if s.grown || s.shrinks > 0 {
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
	for _, message := range messages {
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: message.Role, Content: message.Content})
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
	config.BaseURL, config.HTTPClient = c.config.endpoint(), seen
	completion, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, c.request(prompt.Messages(s.promptBytes), s))

	r := classify(seen, completion, err, c.store.Clock.Now())
	r.Detail = c.scrub(r.Detail)
	if r.Problem == NoProblem {
		r.Text, r.Problem = prompt.Read(r.Text)
	}
	// Anything shorter is a placeholder, such as "ollama", and may be a real word.
	if len(c.config.APIKey) >= 12 && strings.Contains(r.Text, c.config.APIKey) {
		r.Problem = unreadable
	}
	if r.Problem != NoProblem {
		r.Text = ""
	}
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
	e.status, e.header = response.StatusCode, response.Header
	response.Body = io.NopCloser(bytes.NewReader(e.body))
	return response, nil
}
