package kind

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"

	"onceover/hooks/event/payload"
	"onceover/hooks/platform/guard"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
	"onceover/hooks/store/record"
)

// This file is what the kinds that speak HTTP share.

const (
	// maxReply is how much of a reply's body is read.
	maxReply = 16 << 10
	// maxAnswer is the largest body that is passed on to a sender.
	maxAnswer = 1 << 20
	// maxRetryAfter bounds the wait that a destination can ask for.
	maxRetryAfter = 24 * time.Hour

	plainText = "text/plain; charset=utf-8"
)

// Post is a message as a chat service's webhook takes it.
type Post struct {
	Header http.Header // with Content-Type
	Body   []byte
}

// jsonPost takes a struct of texts, numbers and booleans, which always encodes.
func jsonPost[T any](message T) Post {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(message)
	return Post{http.Header{"Content-Type": {"application/json"}}, bytes.TrimSuffix(out.Bytes(), []byte("\n"))}
}

func checkURL(d *store.Destination) error {
	u, err := url.Parse(d.URL)
	isHTTP := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isHTTP || u.Hostname() == "" || strings.ContainsFunc(d.URL, unicode.IsSpace) {
		return record.Invalid("url", "The URL must start with https:// or http://, name a host and hold no spaces, such as https://app.example.com/hooks.")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || port == 0 {
		return record.Invalid("url", "The URL's port must be from 1 to 65535.")
	}
	return nil
}

func sendHTTP(ctx context.Context, s *Sender, r *Request) Result {
	size := r.spooled.Size()
	timeout := s.timeoutFor(r.to) + time.Duration(size>>20)*time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request := (&http.Request{Method: r.Method, URL: r.URL, Header: r.Header, ContentLength: size}).WithContext(ctx)
	if size > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(r.spooled, 0, size)), nil }
		request.Body, _ = request.GetBody()
	}
	response, err := s.HTTP.Do(request, r.dialled, r.to.CA)
	if err != nil {
		return unanswered(r.to, err, ctx.Err() != nil, timeout)
	}
	defer response.Body.Close()

	limit := int64(maxReply)
	if r.Live {
		limit = maxAnswer + 1
	}
	reply, err := io.ReadAll(io.LimitReader(response.Body, limit)) // unless it is live, the status alone decides
	wait, _ := worker.RetryAfter(response.Header.Get("Retry-After"), s.Store.Clock.Now())
	result := answered(response, r.to.AcceptStatuses)
	result.Reply = payload.Line(withoutSecrets(r.to, string(reply[:min(len(reply), maxReply)]), r.secrets...), keptReply)
	switch {
	case !r.Live:
	case err != nil || len(reply) > maxAnswer:
		result.Text += " Its body was cut short or over 1 MiB, so the sender got the fallback."
	default:
		result.Whole = store.AppAnswer{Status: response.StatusCode, Header: response.Header, Body: reply}
	}
	result.RetryAfter = min(wait, maxRetryAfter)
	return result
}

func unanswered(to store.Destination, err error, timeIsUp bool, timeout time.Duration) Result {
	cause := payload.Line(withoutSecrets(to, err.Error()), keptReply)
	result := Result{Unavailable: true, Err: errors.New(cause)}
	blocked, isBlocked := errors.AsType[guard.BlockedError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	proxy, isProxy := errors.AsType[httpclient.ProxyError](err)
	untrusted := httpclient.Untrusted(err, "paste its PEM into the destination’s “Certificate to trust” (ca)")
	switch {
	case isProxy:
		result.Text = "Not sent: " + proxy.Error() + "."
	case untrusted != "":
		result.Text = "Not sent: " + untrusted + "."
	case isBlocked:
		result.Text = "Not sent: " + blocked.Error() + "."
	case isLookup:
		result.Text = "Not sent: the name " + lookup.Name + " could not be resolved."
	case isNetwork && network.Timeout() && timeIsUp:
		result.Text = fmt.Sprintf("No answer within %s.", timeout)
	case isNetwork && network.Timeout():
		result.Text = "Not sent: the connection could not be made in time."
	case errors.Is(err, syscall.ECONNREFUSED):
		result.Text = "The connection was refused."
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		result.Text = "The connection was closed before an answer came."
	default:
		result.Text = "The request failed: " + cause + "."
	}
	return result
}
