package monitor

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/worker"
)

const (
	sendTimeout = 10 * time.Second
	// stopGrace lets a message under way finish at a stop, so that it is not sent twice.
	stopGrace = time.Second
)

var (
	retries = worker.Schedule{time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute}
	// The operator chose the URL, so any address is allowed, but no other.
	alertClient = &http.Client{
		Timeout:       sendTimeout,
		Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
)

// send saves the state, then tries the oldest message if it is due.
func (a *alerts) send(ctx context.Context) {
	a.save()
	if len(a.state.Unsent) == 0 || a.store.Clock.Monotonic() < a.nextTry {
		return
	}
	if a.tried(a.deliver(ctx, a.state.Unsent[0])) {
		a.mu.Lock()
		a.state.Unsent, a.unsaved = a.state.Unsent[1:], true
		a.mu.Unlock()
		a.save()
	}
}

// tried sets the time of the next try by the result of this one, and reports whether it worked.
func (a *alerts) tried(err error) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil {
		a.failures, a.failure = 0, ""
		a.mailID, a.nextTry = rand.Text(), a.store.Clock.Monotonic()+chat.Gap(a.format)
		return true
	}
	a.failures++
	if a.failures == 1 {
		slog.Error("could not send an alert to ONCEOVER_ALERT_URL; it will be tried again", "error", err)
	}
	a.failure, a.nextTry = err.Error(), a.store.Clock.Monotonic()+max(retries.After(a.failures), chat.Gap(a.format))
	return false
}

// deliver sends one stored message.
func (a *alerts) deliver(ctx context.Context, stored string) error {
	if text, link, _ := strings.CutLast(stored, " "); strings.Contains(link, "://") {
		return a.say(ctx, chat.Message{Text: text, Link: link})
	}
	return a.say(ctx, chat.Message{Text: stored})
}

func (a *alerts) say(stop context.Context, message chat.Message) error {
	ctx, cancel := worker.WithGrace(stop, stopGrace)
	defer cancel()
	ctx, cancel = context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	// Programs that take Slack's format read only its text, so the link goes there too.
	if a.format == chat.Slack && message.Link != "" {
		message.Text += " " + message.Link
	}
	if a.format == chat.Email {
		return a.mailer.Send(ctx, a.to.String(), a.mailID, message)
	}
	return post(ctx, a.to, chat.Write(a.format, message))
}

// post reads nothing of the reply but its status. Its errors never hold the URL.
func post(ctx context.Context, to *url.URL, message chat.Post) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), bytes.NewReader(message.Body))
	if err != nil {
		return errors.New("it is not a valid URL")
	}
	request.Header = message.Header
	response, err := alertClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // always a *url.Error, which quotes the URL
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
