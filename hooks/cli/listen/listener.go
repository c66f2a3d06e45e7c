package listen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"onceover/hooks/cli/remote"
	"onceover/hooks/deliver/stream"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/worker"
	"onceover/hooks/source"
)

const (
	// pollSeconds is below the 30 s after which many proxies end a request.
	pollSeconds = "25"
	// sleepGap is a gap between two one-second ticks so long that the computer must have been asleep.
	sleepGap = 5 * time.Second
)

var inboxWaits = worker.Schedule{
	100 * time.Millisecond, 500 * time.Millisecond, time.Second, 2 * time.Second, 3 * time.Second,
}

type listener struct {
	inbox               *remote.Client
	app                 remote.App
	slug, secret, since string
	types               []string
	named               bool // its lines name the source, since there are several
	state               state
	terminal            *terminal
	keys                chan key
	clock               *clock.Clock

	source  *source.Source // nil until the inbox has answered
	signing string         // the secret that requests are signed with
	last    *stream.Pulled
	told    map[string]bool
}

// say prints a line about the listener itself.
func (l *listener) say(format string, args ...any) {
	l.terminal.printf("%s  %s%s\n", l.clock.Now().Format(time.TimeOnly), l.name(), fmt.Sprintf(format, args...))
}

func (l *listener) name() string {
	if l.named {
		return l.slug + "  "
	}
	return ""
}

// explain prints a text only the first time.
func (l *listener) explain(text string) {
	if !l.told[text] {
		l.told[text] = true
		l.terminal.printf("%10s%s\n", "", text)
	}
}

// run returns when ctx ends, or when the inbox refuses for good. The cursor moves
// only after the app has answered, so a kill can repeat one request and never loses one.
func (l *listener) run(ctx context.Context) error {
	l.told = map[string]bool{}
	if l.slug != "" && l.state.Source != "" && l.slug != l.state.Source {
		return fmt.Errorf("%s holds the cursor of the source %s; name another file with --state", l.state.path, l.state.Source)
	}
	l.slug = cmp.Or(l.slug, l.state.Source)
	workedBefore := l.state.Cursor != ""
	if l.since != "" && l.since != l.state.Since {
		l.state.Cursor = ""
	}
	l.state.Since = l.since

	for failures := 0; ; {
		page, err := l.poll(ctx, failures == 0 && l.source != nil)
		refusal, refused := errors.AsType[*remote.Refusal](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case refused && refusal.Status == http.StatusGone && refusal.Next != "":
			l.say("%s Going on from there.", refusal.Message)
			l.state.Cursor = refusal.Next
			continue
		case refused && refusal.Status == http.StatusBadRequest && l.slug == "":
			return fmt.Errorf("--source is missing: %w", err)
		case errors.Is(err, errSlept):
			continue
		case refused && refusal.Lasting(), err != nil && !workedBefore: // which is most likely a mistyped URL
			return err
		case err != nil:
			failures++
			if failures == 1 {
				l.say("Trying again until the inbox is back: %s", err)
			}
			l.pause(ctx, inboxWaits.After(failures))
			continue
		case failures > 0:
			l.say("Connected again.")
		}
		failures = 0
		workedBefore = true
		if err := l.handle(ctx, page); err != nil {
			return err
		}
	}
}

func (l *listener) handle(ctx context.Context, page stream.Originals) error {
	if l.source == nil {
		if err := l.begin(page); err != nil {
			return err
		}
	}
	l.source.Options = page.Source.Options
	for _, r := range page.Requests {
		if err := l.deliver(ctx, r); err != nil {
			return err
		}
		if err := l.state.moveTo(r.Cursor); err != nil {
			return err
		}
	}
	return l.state.moveTo(page.Next)
}

// begin settles the secret, and says what the app must be set to.
func (l *listener) begin(page stream.Originals) error {
	from := page.Source
	kind, known := preset.Find(from.Preset)
	if !known {
		return fmt.Errorf("this release of onceover does not know the preset %q; use the inbox's release", from.Preset)
	}
	if err := kind.With(from.Options).CheckSecret(l.secret); err != nil && !kind.CanSign(from.Options, l.secret) {
		return fmt.Errorf("--secret: %w", err)
	}
	s := &l.state
	resumed := s.Cursor != ""
	if s.Preset != kind.Name || kind.HasRules() && !kind.CanSign(from.Options, s.Signing) {
		s.Signing, s.Verifying = kind.ExampleSecrets(from.Options)
	}
	s.Source = from.Slug
	s.Preset = kind.Name
	l.slug = from.Slug
	l.source = &source.Source{Preset: kind, Options: from.Options}
	l.signing = cmp.Or(l.secret, s.Signing)

	secret := s.Verifying
	switch {
	case !kind.CanSign(from.Options, s.Signing):
		secret = "none: only " + kind.Title + " can sign. With a token for whole bodies, its own signature is passed on"
	case l.secret != "" && !kind.CanSign(from.Options, l.secret):
		return errors.New("--secret cannot sign in this sender's scheme; give a private key, or leave it out to have a pair made up")
	case l.secret != "":
		secret = "the one that you gave"
	}
	start := "new events"
	if resumed {
		start = "where the last run stopped"
	} else if l.since != "" {
		start = "the events since " + l.since
	}
	// Saving now refuses a file that cannot be written before any event depends on it.
	s.Cursor = page.After
	if err := s.save(); err != nil {
		return err
	}
	l.terminal.printf("Listening to %s (%s) at %s\n\n  Posting to:  %s\n  Secret:      %s\n  Beginning:   %s\n  Cursor:      %s\n\n"+
		"Press Enter to send the last event again, and Ctrl+C to stop.\n\n",
		from.Slug, kind.Title, l.inbox.URL, l.app.To.Redacted(), secret, start, s.path)
	return nil
}

var errSlept = errors.New("the machine has slept")

// poll asks for the next page, and acts on keys meanwhile.
func (l *listener) poll(ctx context.Context, wait bool) (page stream.Originals, err error) {
	query := url.Values{"source": {l.slug}, "after": {l.state.Cursor}, "since": {l.since}}
	if l.state.Cursor == "" && l.since == "" {
		query.Set("after", "end")
	}
	if len(l.types) > 0 {
		query["type"] = l.types
	}
	if wait {
		query.Set("wait", pollSeconds)
	}
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan error, 1)
	go func() { answered <- l.inbox.Get(asking, "/stream/original", query, &page) }()

	// Timeouts stand still during a sleep, and would keep a dead connection for most of a minute after it.
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for seen := l.clock.Now().Round(0); ; seen = l.clock.Now().Round(0) {
		select {
		case err := <-answered:
			return page, err
		case k := <-l.keys:
			l.press(ctx, k)
		case <-tick.C:
			if l.clock.Now().Round(0).Sub(seen) > sleepGap {
				cancel()
				<-answered //nolint:errcheck // it only says that the request was cancelled
				return page, errSlept
			}
		}
	}
}

func (l *listener) pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case k := <-l.keys:
		l.press(ctx, k)
	case <-ctx.Done():
	}
}
