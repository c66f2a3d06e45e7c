package forward

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/memory"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// maxReply is how much of a reply's body is read, and maxReplyHeader of its headers.
const (
	maxReply       = 16 << 10
	maxReplyHeader = 64 << 10
)

// client makes requests to the addresses that the guard lets through.
type client struct {
	http    *http.Client
	timeout time.Duration
}

func newClient(config Config) *client {
	return &client{timeout: config.Timeout, http: &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		// No proxy: the guard would see its address and not the destination's.
		Transport: &http.Transport{
			DialContext:            (&net.Dialer{Control: guard.Control(config.Allow), Timeout: config.Timeout}).DialContext,
			TLSHandshakeTimeout:    config.Timeout,
			MaxIdleConnsPerHost:    mostConcurrency,
			IdleConnTimeout:        30 * time.Second,
			MaxResponseHeaderBytes: maxReplyHeader,
			DisableCompression:     true,
		},
	}}
}

// reply is an answer, with the wait that it asked for.
type reply struct {
	store.Answer
	retryAfter time.Duration
	took       time.Duration
}

// unavailable reports a failure that any other event would have met too.
func (r reply) unavailable() bool {
	switch r.Status {
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

// post makes one try. Nothing in its reply gives away the URL or the secret.
func (c *client) post(ctx context.Context, to store.Destination, r *request, body *memory.Spooled) reply {
	timeout := c.timeout + time.Duration(body.Size()>>20)*time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request := (&http.Request{Method: r.method, URL: r.url, Header: r.header, ContentLength: body.Size()}).WithContext(ctx)
	if body.Size() > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(body, 0, body.Size())), nil }
		request.Body, _ = request.GetBody()
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{Answer: noAnswer(to, err, timeout)}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // the status alone decides
	wait, _ := worker.RetryAfter(response.Header.Get("Retry-After"), time.Now())
	return reply{Answer: answered(to, r, response.StatusCode, string(text)), retryAfter: min(wait, maxRetryAfter)}
}

// mailTaken stands for a mail server's acceptance, as SMTP numbers it.
const mailTaken = 250

// mail makes one try of an e-mail. The operator chose the mail server, so the guard does not apply.
func (c *client) mail(ctx context.Context, mailer *chat.Mailer, to store.Destination, r *request) reply {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if err := mailer.Send(ctx, to.URL, r.id, r.mail); err != nil {
		return reply{Text: "Not sent: " + payload.Line(err.Error(), keptReply) + "."}
	}
	return reply{Status: mailTaken, Text: "The mail server took it."}
}
