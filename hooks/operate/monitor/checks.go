package monitor

import (
	"fmt"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/preset"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/retention"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/receive/relay"
	"onceover/hooks/store"
)

// The limits of the checks. No finding holds words from a sender, a destination or a model's provider.
const (
	refusalWindow = time.Hour
	manyRefusals  = 10 // at most store.KeptRefusals, from which they are counted
	fewRefusals   = 2

	modelDownFor = 15 * time.Minute
	// modelRefusedFor is how long the provider must refuse calls before that is an alert. It is longer than
	// any per-minute limit lasts.
	modelRefusedFor = 3 * time.Minute
	destinationFor  = time.Minute
	// refusedTries is how often one forward must fail before that is an alert. That many tries take over a minute.
	refusedTries = 5
	relayFor     = time.Minute
	// storageCalm is how long writes must work before the alert ends. On a nearly full disk, small events
	// still fit while large ones fail.
	storageCalm = 15 * time.Second
)

// SeeStatus ends the detail of an alert whose cause is on the status page.
const SeeStatus = "The status page says why."

func checkStorage(fault *sqlite.Fault) finding {
	f := finding{key: "storage", bad: fault != nil, good: fault == nil, calm: storageCalm, title: "Events cannot be stored."}
	if f.bad {
		cause, advice := explain(fault.Kind)
		f.cause = string(fault.Kind)
		f.detail = fmt.Sprintf("Senders get 503 because %s. Events from senders that never retry are being lost. %s", cause, advice)
	}
	return f
}

func checkDamage(damage *sqlite.Fault) finding {
	return finding{key: "damage", bad: damage != nil, good: damage == nil,
		title: "The database is damaged.", detail: DamageAdvice}
}

// checkWAL reports commits that were lost before the start. Nothing can repair that, so the alert simply
// ends after the first hour of up-time.
func checkWAL(damaged bool, up time.Duration) finding {
	bad := damaged && up < time.Hour
	return finding{key: "wal", bad: bad, good: !bad, title: "Acknowledged events may have been lost.",
		moot:   "only their senders can send them again",
		detail: "The write-ahead log was damaged after an unclean stop, so its last commits were dropped. Check the disk. The status page lists the period."}
}

func checkDisk(d Disk) finding {
	return finding{key: "disk", bad: d.Low(), good: d.Free >= d.reserve()*3/2, title: "The disk is nearly full.",
		detail: fmt.Sprintf("%s of %s is free. Delete old backups, enlarge the disk or shorten retention (ONCEOVER_RETENTION_DAYS).",
			humanize.Bytes(d.Free), humanize.Bytes(d.Total))}
}

func checkBackup(last backup.LastBackup) finding {
	return finding{key: "backup", bad: last.Failure != "", good: last.Failure == "",
		title: "The last backup failed.", detail: SeeStatus}
}

// checkRefusals takes a source's latest refusals, newest first. The source with no id is every unknown URL.
// Refusals count as put right once a delivery has followed them, after a change of the settings or a quiet time.
func checkRefusals(source store.Source, latest []store.Refusal, lastDelivery, now time.Time) finding {
	const quiet = 10 * time.Minute
	var recent []store.Refusal
	next := now
	for _, refusal := range latest {
		changed := source.SettingsAt.After(refusal.At) && lastDelivery.After(source.SettingsAt)
		if changed || lastDelivery.After(refusal.At) && next.Sub(refusal.At) > quiet {
			break
		}
		// Uptime checkers and link previews send GETs for ever, and lose no event.
		if refusal.Kind != preset.KindMethod && isRecent(refusal.At, now) {
			recent = append(recent, refusal)
			next = refusal.At
		}
	}
	f := finding{key: "refusals:" + source.ID, bad: len(recent) >= manyRefusals, good: len(recent) <= fewRefusals,
		title: fmt.Sprintf("Refusals are piling up for the source %s.", source.Title())}
	if source.ID == "" {
		f.title = "Refusals are piling up for URLs that belong to no source."
	}
	if !f.good {
		f.cause = recent[0].Kind
		f.detail = fmt.Sprintf("%d or more requests were refused within an hour, the latest with %d %s (%s). The Sources page says why.",
			len(recent), recent[0].Status, http.StatusText(recent[0].Status), recent[0].Kind)
	}
	return f
}

// isRecent leaves out the future, which would keep an alert open until a clock that was set back caught up.
func isRecent(at, now time.Time) bool {
	return now.Sub(at) < refusalWindow && at.Sub(now) < store.ClockStep
}

// modelCheck remembers whether the model has shown that it works. A restart
// forgets a halt, so the mere absence of one ends no alert. An empty queue does:
// with nothing waiting, the model is not tried again.
type modelCheck struct {
	written  int64 // the model's lines at the last check
	answered bool
}

func (m *modelCheck) check(status summary.Status, now time.Time) finding {
	refused := !status.RefusedSince.IsZero()
	stopped := status.State == model.Halted || status.State == model.Down || refused
	m.answered = !stopped && (m.answered || status.Written > m.written)
	m.written = status.Written
	needsSomeone := status.State == model.Halted || now.Sub(status.OldestWaiting) > modelDownFor
	f := finding{
		key:   "model",
		bad:   stopped && status.Backlog > 0 && needsSomeone,
		good:  m.answered || status.Backlog == 0 || status.State == model.Off,
		title: "The model has halted.", detail: status.Sentence(time.UTC), cause: string(status.State),
	}
	if refused {
		f.bad = status.Backlog > 0 && now.Sub(status.RefusedSince) > modelRefusedFor
		f.title = "The model's provider refuses every call for its rate."
		f.detail = "Events are safe. Refused calls use none of the day's budget, and are tried less and less often."
	}
	switch {
	case status.State == model.Off:
		f.moot = "the model was turned off"
	case stopped:
		f.moot = "nothing waits for it any more"
	case status.State == model.Ready:
		f.detail = "Events are safe. It is being tried again, and has written no summary yet."
	}
	return f
}

// checkDestination waits for failures that span a while: one failed try, or a destination's restart, is no trouble.
func checkDestination(d forward.Destination) finding {
	f := finding{key: "destination:" + d.ID, detail: fmt.Sprintf("%s Forwards waiting: %s.", d.Note, d.Waiting())}
	failing := !d.FailingSince.IsZero()
	forLong := failing && d.TriedAt.Sub(d.FailingSince) >= destinationFor
	if d.Health == forward.Disabled || d.Health == forward.Failing && forLong {
		f.bad = true
		f.title = fmt.Sprintf("The destination %s is failing.", d.Title())
		f.cause = d.LastAnswer
		return f
	}
	// It may take most events, and so never fail for long, while it turns one kind down for good.
	f.bad = d.Failed > 0 || d.MostFailures >= refusedTries
	f.good = !failing && d.Failed == 0 && d.MostFailures == 0
	f.title = fmt.Sprintf("The destination %s refuses some events.", d.Title())
	f.cause = "Some events are refused."
	if d.Failed > 0 {
		f.cause = "Some events were given up."
	}
	return f
}

func checkDigest(d store.Digest) finding {
	f := finding{key: "digest", bad: d.Failure != "", good: d.Failure == "",
		title: "The daily digest has not gone out.", detail: "Its page says why."}
	if !d.On() {
		f.moot = "the digest was turned off"
	}
	return f
}

func checkClock(overdue retention.Overdue) finding {
	return finding{key: "clock", bad: overdue.Jump > 0, good: overdue.Counted && overdue.Jump == 0,
		title:  "The clock has jumped forward.",
		detail: "Retention counts that time as not having passed until an admin confirms the date on the status page."}
}

// relayCheck remembers since when the relay has had a problem: a start, or the
// brokers' election of a leader, is no trouble.
type relayCheck struct{ since *time.Duration }

// check takes monotonic time. It leaves out the status's sentence, which may name a broker's host.
func (r *relayCheck) check(status relay.Status, now time.Duration) finding {
	if status.OK || r.since == nil {
		r.since = &now
	}
	f := finding{key: "relay", bad: now-*r.since >= relayFor, good: status.OK,
		title: "The relay has a problem.", cause: "unreachable",
		detail: "The stream does not answer this node, and edges that cannot reach it either answer 503. " + SeeStatus}
	if status.Connected {
		f.cause = "connected"
		f.detail = fmt.Sprintf("Requests waiting in the stream: %d. "+SeeStatus, status.Waiting)
	}
	return f
}

func checkRelayDeadLetters(count int64) finding {
	return finding{key: "set aside", bad: count > 0, good: count == 0, title: "Messages from edges are set aside.",
		detail: fmt.Sprintf("Their senders were answered 200, but they could not be stored. Messages so far: %d. "+
			SeeStatus, count)}
}
