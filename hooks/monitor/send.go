package monitor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"onceover/hooks/forward"
	"onceover/hooks/worker"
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

// send saves the state, then tries the oldest message if it is due. One message
// a round stays within Slack's limit.
func (a *alerts) send(ctx context.Context) {
	a.save()
	if len(a.state.Unsent) == 0 || a.store.Clock.Monotonic() < a.nextTry {
		return
	}
	err := post(ctx, a.to, a.state.Unsent[0])

	defer a.save()
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil {
		a.state.Unsent, a.unsaved = a.state.Unsent[1:], true
		a.failures, a.failure = 0, ""
		return
	}
	if a.failures++; a.failures == 1 {
		slog.Error("could not send an alert to ONCEOVER_ALERT_URL; it will be tried again", "error", err)
	}
	a.failure, a.nextTry = err.Error(), a.store.Clock.Monotonic()+retries.After(a.failures)
}

// post sends one message, and reads nothing of the reply but its status. Its
// errors never hold the URL.
func post(stop context.Context, to *url.URL, text string) error {
	ctx, cancel := worker.WithGrace(stop, stopGrace)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), bytes.NewReader(forward.SlackMessage(text)))
	if err != nil {
		return errors.New("it is not a valid URL")
	}
	request.Header.Set("Content-Type", "application/json")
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
