package listen

import (
	"context"
	"net/http"
	"strings"
	"time"

	"onceover/hooks/cli/remote"
	"onceover/hooks/deliver/stream"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

var appWaits = worker.Schedule{100 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond, time.Second}

// down reports an answer that a proxy gives for an app which is not there.
func down(a remote.Answer) bool {
	return a.Status == http.StatusBadGateway || a.Status == http.StatusServiceUnavailable ||
		a.Status == http.StatusGatewayTimeout
}

// deliver posts a request until the app answers or the person skips it. An app's
// own error counts as an answer: its developer is watching, and can send it again.
func (l *listener) deliver(ctx context.Context, r stream.Pulled) error {
	if r.Original == nil {
		l.print(r, "held back")
		l.explain("This body has what looks like a secret, which can be hidden only in JSON, so it was not posted. A token made with --bodies gets it.")
		return nil
	}
	l.last = &r
	for failures := 1; ; failures++ {
		l.terminal.focusOn(l.keys)
		request, signed, err := r.Original.Signed(l.app.URL, l.source, l.signing, l.clock.Now())
		if err != nil {
			l.print(r, "not sent")
			l.explain("It could not be signed: " + err.Error())
			return nil //nolint:nilerr // one event that cannot be signed must not hold up the rest
		}
		request.Header = preset.Spelled(request.Header, l.source.Options)
		answer, err := l.app.Post(ctx, request)
		switch {
		case err == nil && (answer.OK || !down(answer)):
			l.report(r, answer, signed)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case failures > 1:
		case err == nil:
			l.say("Waiting for the app, which answered %d. Type s and Enter to skip %s.", answer.Status, describe(r.Events[0]))
		default:
			l.say("Waiting for the app: %s. Type s and Enter to skip %s.", err, describe(r.Events[0]))
		}
		select {
		case <-time.After(appWaits.After(failures)):
		case <-ctx.Done():
			return ctx.Err()
		case k := <-l.keys:
			if k == skip {
				l.print(r, "skipped")
				return nil
			}
		}
	}
}

func (l *listener) press(ctx context.Context, k key) {
	switch {
	case k != again:
	case l.last == nil:
		l.say("No event has been sent yet. To begin with stored ones, start with --since 1h.")
	default:
		_ = l.deliver(ctx, *l.last) // fails only when ctx ends, which the caller sees
	}
}

func (l *listener) report(r stream.Pulled, answer remote.Answer, signed bool) {
	l.print(r, answer.String())
	if r.Original.Withheld {
		l.terminal.printf("%10s%s\n", "", "Posted with its secrets hidden. A token made with --bodies gets them.")
	}
	if !answer.OK && answer.Text != "" {
		l.terminal.printf("%10s%s\n", "", answer.Text)
	}
	switch {
	case !r.Original.Checked:
		l.explain("This came unchecked, to a source with no secret, so it is posted as it came and not signed.")
	case signed && (answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden):
		l.explain("Check that the app has the secret above, and not the source's own.")
	}
}

// print gives each event its line, with the time when the inbox got it.
func (l *listener) print(r stream.Pulled, outcome string) {
	for _, event := range r.Events {
		at := event.ReceivedAt.Local()
		layout := time.TimeOnly
		if at.Format(time.DateOnly) != l.clock.Now().Format(time.DateOnly) {
			layout = "2 Jan " + layout
		}
		line := store.Event{Summary: payload.Line(event.Summary, 300), SummaryBy: event.SummaryBy}.Labelled()
		l.terminal.printf("%s  %s%-12s  %s  %s\n", at.Format(layout), l.name(), outcome, describe(event), line)
	}
}

func describe(event stream.PulledEvent) string {
	return strings.TrimSpace(payload.Line(event.Type, 80) + " [" + payload.Line(event.EventID, 60) + "]")
}
