package monitor

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/deliver/kind"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

const (
	// If a trouble returns within relapseWindow of its end, it must next stay away for relapseCalm to end. So
	// one that comes and goes is one alert, and not a stream of them.
	relapseWindow = time.Hour
	relapseCalm   = 15 * time.Minute
	// maxUnsent bounds what waits for an alert URL that is down; the oldest go first.
	maxUnsent = 200
	// maxCauses bounds the messages of one alert whose cause keeps changing.
	maxCauses = 5
)

// finding is what one check says about one subject. Between bad and good lies a
// margin in which an alert neither starts nor ends.
type finding struct {
	key           string
	bad, good     bool
	calm          time.Duration // how long it must stay good before the alert ends
	title, detail string
	// cause is one line that tells this trouble from another with the same key. Each is announced once.
	cause string
	// moot says why a good finding is no recovery, such as "its limit was changed".
	moot string
}

// AlertStatus is how the alerts stand.
type AlertStatus struct {
	Configured bool          // whether there is an alert channel; without one, alerts are only logged and shown
	Open       []store.Alert // oldest first
	Unsent     int           // messages that the URL has not taken yet
	Failure    string        // why it did not take the last one, without the URL; or empty
}

// alerts turns findings into one message at each start, new cause and end.
// Memory is the truth and the database a copy, since a full disk must still be
// reported. Only status may be called from another goroutine.
type alerts struct {
	store  *store.Store
	to     *url.URL
	kind   *kind.Kind
	sender *kind.Sender
	public *url.URL // nil when a message can have no link

	next atomic.Pointer[Config] // the channel to switch to

	mu      sync.Mutex // held to change to, state and failure
	state   store.Alerts
	failure string

	unsaved   bool
	failures  int
	messageID string // of the oldest unsent message, the same on every try
	// These are monotonic, so that a step of the clock neither ends an alert nor holds back a message.
	began, goodSince, ended map[string]time.Duration
	nextTry, nextEntries    time.Duration
}

func loadAlerts(s *store.Store, config Config, mailer *chat.Mailer, public *url.URL) (a *alerts, err error) {
	a = &alerts{
		store: s, to: config.AlertURL, kind: config.kind(), sender: newSender(s, mailer),
		public: public, messageID: rand.Text(),
		began: map[string]time.Duration{}, goodSince: map[string]time.Duration{}, ended: map[string]time.Duration{},
	}
	a.state, err = s.Alerts(context.Background())
	if sqlite.IsDamage(err) {
		a.state, err = store.Alerts{}, nil // the damage itself must still be reported
	}
	if a.to == nil {
		a.state.Unsent = nil
	}
	return a, err
}

func (a *alerts) status() AlertStatus {
	a.mu.Lock()
	defer a.mu.Unlock()
	return AlertStatus{
		Configured: a.to != nil, Open: slices.Clone(a.state.Open), Unsent: len(a.state.Unsent), Failure: a.failure,
	}
}

// update applies one round of findings. When the round is complete, an alert
// with no finding has lost its subject, and is closed.
func (a *alerts) update(findings []finding, complete bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var open []store.Alert
	for _, alert := range a.state.Open {
		i := slices.IndexFunc(findings, func(f finding) bool { return f.key == alert.Key })
		stays := !complete
		if i >= 0 {
			stays = a.follow(&alert, findings[i])
		} else if complete {
			a.end(alert, lostSubject(alert.Key))
		}
		if stays {
			open = append(open, alert)
		}
	}
	a.state.Open = open
	for _, f := range findings {
		if f.bad && !slices.ContainsFunc(a.state.Open, func(alert store.Alert) bool { return alert.Key == f.key }) {
			a.start(f)
		}
	}
	// This includes those that started before there was an alert URL.
	for i := range a.state.Open {
		if alert := &a.state.Open[i]; !alert.Announced && !alert.Recovering && a.to != nil {
			alert.Announced = true
			a.queue(*alert, fmt.Sprintf("Onceover alert: %s %s", alert.Title, alert.Detail), alert.Since)
		}
	}
}

// follow brings an open alert up to date, and reports whether it stays open.
func (a *alerts) follow(alert *store.Alert, f finding) bool {
	now := a.store.Clock.Monotonic()
	if !f.good {
		delete(a.goodSince, f.key)
		alert.Title = f.title
		alert.Detail = f.detail
		alert.Recovering = false
		if f.bad {
			a.noteCause(alert, f.cause)
		}
		return true
	}
	if !alert.Recovering {
		if f.moot != "" {
			a.end(*alert, f.moot)
			return false
		}
		alert.Recovering = true
		a.goodSince[f.key] = now
	}
	if alert.Relapsed {
		f.calm = relapseCalm
	}
	if now-a.goodSince[f.key] < f.calm {
		return true
	}
	a.end(*alert, "")
	return false
}

func (a *alerts) noteCause(alert *store.Alert, cause string) {
	known := slices.Collect(strings.Lines(alert.Causes))
	if cause == "" || slices.Contains(known, cause+"\n") || len(known) >= maxCauses {
		return
	}
	alert.Causes += cause + "\n"
	a.unsaved = true
	if len(known) > 0 {
		slog.Warn("an alert has a new cause", "alert", alert.Title, "detail", alert.Detail)
		if alert.Announced && a.to != nil {
			text := fmt.Sprintf("Onceover alert, with a new cause: %s %s", alert.Title, alert.Detail)
			a.queue(*alert, text, a.store.Clock.Now())
		}
	}
}

func (a *alerts) start(f finding) {
	slog.Warn("an alert started", "alert", f.title, "detail", f.detail)
	now := a.store.Clock.Monotonic()
	ended, before := a.ended[f.key]
	alert := store.Alert{Key: f.key, Title: f.title, Detail: f.detail, Since: a.store.Clock.Now()}
	alert.Relapsed = before && now-ended < relapseWindow
	a.noteCause(&alert, f.cause)
	a.state.Open = append(a.state.Open, alert)
	a.began[f.key] = now
	a.unsaved = true
}

// end says "resolved" only if there is no other reason why the alert is over.
func (a *alerts) end(alert store.Alert, moot string) {
	now := a.store.Clock.Now()
	monotonic := a.store.Clock.Monotonic()
	lasted := now.Sub(alert.Since) // all that is known of one from before this start
	if began, ok := a.began[alert.Key]; ok {
		lasted = monotonic - began
	}
	delete(a.began, alert.Key)
	delete(a.goodSince, alert.Key)
	a.ended[alert.Key] = monotonic
	a.unsaved = true
	how := "resolved after " + span(lasted)
	if moot != "" {
		how = "closed after " + span(lasted) + " without a fix, because " + moot
	}
	slog.Info("an alert ended", "alert", alert.Title, "how", how)
	if moot != "" {
		alert.Key = "" // its subject's page may be gone
	}
	if alert.Announced && a.to != nil {
		a.queue(alert, fmt.Sprintf("Onceover, %s: %s", how, alert.Title), now)
	}
}

func lostSubject(key string) string {
	check, _, _ := strings.Cut(key, ":")
	switch check {
	case "destination":
		return "the destination was deleted"
	case "quiet", "refusals":
		return "the source was archived or deleted"
	case "catch-up", "missing", "given up":
		return "the source no longer catches up"
	}
	return "it is no longer checked"
}

// PageOf returns the path of the page that helps with an alert, or "" if that is the status page.
func PageOf(alert store.Alert) string {
	check, id, _ := strings.Cut(alert.Key, ":")
	switch check {
	case "refusals", "quiet":
		return path.Join("/sources", id)
	case "catch-up", "missing", "given up":
		return path.Join("/sources", id, "catch-up")
	case "destination":
		return "/destinations/" + id
	case "backup", "disk":
		return "/backups"
	case "digest":
		return "/digest"
	}
	return ""
}

// queue adds the time to a message, since it may arrive much later. Its link is stored as its last word.
func (a *alerts) queue(about store.Alert, text string, at time.Time) {
	text += at.UTC().Format(" (2 Jan 15:04 UTC)")
	if a.public != nil {
		text += " " + a.public.JoinPath(cmp.Or(PageOf(about), "status")).String()
	}
	unsent := append(a.state.Unsent, text)
	a.state.Unsent = unsent[max(0, len(unsent)-maxUnsent):]
	a.unsaved = true
}

// save is tried again each round until it works. The store reports a failing disk itself.
func (a *alerts) save() {
	if a.unsaved {
		a.unsaved = a.store.SaveAlerts(a.state) != nil
	}
}

// span words a duration, such as "3 hours".
func span(d time.Duration) string {
	var zero time.Time
	end := zero.Add(max(d, 0) + time.Second) // under a second would read "now"
	return strings.TrimSpace(humanize.RelTime(zero, end, "", ""))
}
