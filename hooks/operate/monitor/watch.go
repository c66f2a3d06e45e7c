package monitor

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/summary"
	"onceover/hooks/platform/worker"
	"onceover/hooks/store"
)

// round is the time between checks. Each reads a few counters.
const round = 2 * time.Second

// Job runs the checks and sends the alerts.
func (s *Service) Job() worker.Job {
	return worker.Step("alerts", worker.Prompt, func(ctx context.Context) (time.Time, error) {
		s.alerts.switchChannel()
		findings, err := s.deps.check(ctx, &s.past)
		s.alerts.update(findings, err == nil)
		s.alerts.send(ctx)
		return s.deps.Store.Clock.Now().Add(round), errors.Join(err, s.alerts.announce(ctx, s.deps))
	})
}

// history is what checks remember from one round to the next.
type history struct {
	diskLow atomic.Bool // intake reads this too
	model   modelCheck
	relay   relayCheck
	quiet   quietCheck
}

// check returns what it found before any error. What needs no database comes first.
func (n Deps) check(ctx context.Context, past *history) ([]finding, error) {
	now, monotonic := n.Store.Clock.Now(), n.Store.Clock.Monotonic()
	past.quiet.pass(monotonic, n.Store.Fault() == nil && !n.Committer.Suspended())
	findings := []finding{checkStorage(n.Store.Fault()), checkDamage(n.Store.Damage()), checkWAL(n.WALDamaged, past.quiet.listening), checkBackup(n.Backups.Last())}
	if n.Relay != nil {
		findings = append(findings, past.relay.check(n.Relay.Status(), monotonic))
	}
	if n.Retention.Days() > 0 {
		findings = append(findings, checkClock(n.Retention.Overdue()))
	}
	r, err := n.read(ctx)
	if r.disk.Total > 0 {
		past.diskLow.Store(r.disk.Free < min(r.disk.reserve(), keptForChecked))
		findings = append(findings, checkDisk(r.disk))
	}
	if err != nil {
		return findings, err
	}
	findings = append(findings, past.model.check(r.model, now), checkDeadLetters(r.deadLetter))
	digest, err := n.Store.Digest(ctx)
	if err != nil {
		return findings, err
	}
	findings = append(findings, checkDigest(digest))
	for _, destination := range r.destinations {
		findings = append(findings, checkDestination(destination))
	}
	for _, source := range r.sources {
		if source.Archived {
			continue
		}
		totals := r.totals.Of(source.ID)
		var latest []store.Refusal
		if now.Sub(totals.LastRefusal) < refusalWindow {
			if latest, err = n.Store.Refusals(ctx, source.ID); err != nil {
				return findings, err
			}
		}
		silence, err := past.quiet.silence(ctx, n.Store, source, totals)
		if err != nil {
			return findings, err
		}
		findings = append(findings, checkRefusals(source, latest, now), checkQuiet(source, totals, silence))
	}
	return findings, nil
}

// reading is the counters and states behind both the checks and the metrics.
type reading struct {
	disk         Disk
	sources      []store.Source // the first is empty, and stands for unknown URLs
	totals       store.SourceTotals
	model        summary.Status
	destinations []forward.Destination
	deadLetter   int64
}

func (n Deps) read(ctx context.Context) (reading, error) {
	r := reading{sources: []store.Source{{}}}
	for _, source := range n.Sources.All() {
		r.sources = append(r.sources, source.Source)
	}
	var errs [5]error
	r.disk, errs[0] = n.disk(ctx)
	r.totals, errs[1] = n.Store.Totals(ctx)
	r.model, errs[2] = n.Summaries.Status(ctx)
	r.destinations, errs[3] = n.Forwarder.Destinations(ctx)
	r.deadLetter, errs[4] = n.Store.DeadLetterCount(ctx)
	return r, errors.Join(errs[:]...)
}
