package forward

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"onceover/hooks/guard"
	"onceover/hooks/memory"
	"onceover/hooks/route"
	"onceover/hooks/store"
	"onceover/hooks/worker"
)

// maxReply is how much of a reply's body is read, and maxReplyHeader of its headers.
const (
	maxReply       = 16 << 10
	maxReplyHeader = 64 << 10
)

// client makes signed requests to the addresses that the guard lets through.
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
			MaxIdleConnsPerHost:    width,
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
func (c *client) post(ctx context.Context, to store.Destination, id string, body *memory.Spooled) reply {
	timeout := c.timeout + time.Duration(body.Size()>>20)*time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := signedRequest(ctx, to, id, body)
	if err != nil {
		return reply{Answer: noAnswer(to, err, timeout)}
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{Answer: noAnswer(to, err, timeout)}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // the status alone decides
	wait, _ := worker.RetryAfter(response.Header.Get("Retry-After"), time.Now())
	return reply{Answer: answered(to, response.StatusCode, string(text)), retryAfter: min(wait, maxRetryAfter)}
}

// signedRequest follows Standard Webhooks. Its library's Sign is not used,
// because that makes three more copies of a body that may be 25 MiB.
func signedRequest(ctx context.Context, to store.Destination, id string, body *memory.Spooled) (*http.Request, error) {
	key, err := route.SigningKey(to.Secret)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, nil)
	if err != nil {
		return nil, err
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	request.ContentLength = body.Size()
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(body, 0, body.Size())), nil }
	request.Body, _ = request.GetBody()
	if _, err := io.Copy(mac, io.NewSectionReader(body, 0, body.Size())); err != nil {
		return nil, err
	}

	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Onceover")
	request.Header.Set("Idempotency-Key", id)
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return request, nil
}
