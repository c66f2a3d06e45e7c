package monitor

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"time"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/httpclient"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

const (
	sendTimeout = 10 * time.Second
	// stopGrace lets a message under way finish at a stop, so that it is not sent twice.
	stopGrace = time.Second
)

var retries = worker.Schedule{
	time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute,
}

// newSender has no guard, since the operator chose the URL.
func newSender(s *store.Store, mailer *chat.Mailer) *kind.Sender {
	client := httpclient.NewApps(httpclient.New(httpclient.Options{NoKeepAlive: true}))
	return &kind.Sender{Store: s, HTTP: client, Mailer: mailer, Timeout: sendTimeout}
}

// send saves the state, then tries the oldest message if it is due.
func (a *alerts) send(ctx context.Context) {
	a.save()
	if len(a.state.Unsent) == 0 || a.store.Clock.Monotonic() < a.nextTry {
		return
	}
	result := a.say(ctx, messageOf(a.state.Unsent[0]))
	if !a.tried(result) {
		return
	}
	a.mu.Lock()
	a.state.Unsent = a.state.Unsent[1:]
	a.unsaved = true
	a.mu.Unlock()
	a.save()
}

// tried sets the time of the next try by the result of this one, and reports whether it was delivered.
func (a *alerts) tried(result kind.Result) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.store.Clock.Monotonic()
	if result.Outcome == kind.Delivered {
		a.failures = 0
		a.failure = ""
		a.messageID = rand.Text()
		a.nextTry = now + a.kind.Gap
		return true
	}
	a.failures++
	if a.failures == 1 {
		slog.Error("could not send an alert to ONCEOVER_ALERT_URL; it will be tried again", "error", result.Err)
	}
	a.failure = result.Err.Error()
	a.nextTry = now + max(retries.After(a.failures), a.kind.Gap, result.RetryAfter)
	return false
}

// messageOf reads what [alerts.queue] stored.
func messageOf(stored string) chat.Message {
	if text, link, _ := strings.CutLast(stored, " "); strings.Contains(link, "://") {
		return chat.Message{Text: text, Link: link}
	}
	return chat.Message{Text: stored}
}

// say makes one try.
func (a *alerts) say(stop context.Context, message chat.Message) kind.Result {
	ctx, cancel := worker.WithGrace(stop, stopGrace)
	defer cancel()
	if a.kind.TextOnly && message.Link != "" {
		message.Text += " " + message.Link
	}
	to := store.Destination{Format: a.kind.Name, URL: a.to.String()}
	result, err := a.sender.SendMessage(ctx, to, a.messageID, message)
	if err != nil {
		return kind.Result{Outcome: kind.Retry, Err: err}
	}
	return result
}
