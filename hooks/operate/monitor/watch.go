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
		err = errors.Join(err, s.alerts.announce(ctx, s.deps))
		return s.deps.Store.Clock.Now().Add(round), err
	})
}

// history is what checks remember from one round to the next.
type history struct {
	diskLow atomic.Bool // intake reads this too
	model   modelCheck
	relay   relayCheck
	replica replicaCheck
	quiet   quietCheck
}

// check returns what it found before any error. What needs no database comes first.
func (d Deps) check(ctx context.Context, past *history) ([]finding, error) {
	now, monotonic := d.Store.Clock.Now(), d.Store.Clock.Monotonic()
	past.quiet.pass(monotonic, d.Store.Fault() == nil && !d.Committer.Suspended())
	findings := []finding{
		checkStorage(d.Store.Fault()),
		checkDamage(d.Store.Damage()),
		checkWAL(d.WALDamaged, past.quiet.listening),
		checkBackup(d.Backups.Last()),
	}
	if d.Replica != nil {
		findings = append(findings, past.replica.check(d.Replica.Status(), monotonic)...)
	}
	if d.Relay != nil {
		findings = append(findings, past.relay.check(d.Relay.Status(), monotonic))
	}
	if d.Retention.Days() > 0 {
		findings = append(findings, checkClock(d.Retention.Overdue()))
	}
	health, _ := d.Jobs.Health(ctx) // what keeps a lag from being read fails the reading below too
	explained := d.Store.Fault() != nil || d.Store.Damage() != nil ||
		d.Replica != nil && d.Replica.Status().Failure != nil
	for _, job := range health {
		findings = append(findings, checkJob(job, explained))
	}
	r, err := d.read(ctx)
	if r.disk.Total > 0 {
		past.diskLow.Store(r.disk.Free < min(r.disk.reserve(), keptForChecked))
		findings = append(findings, checkDisk(r.disk))
	}
	if err != nil {
		return findings, err
	}
	findings = append(findings, past.model.check(r.model, now), checkRelayDeadLetters(r.relayDeadLetters))
	findings = append(findings, checkDeadLetters(r.deadLetters))
	digest, err := d.Store.Digest(ctx)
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
			if latest, err = d.Store.Refusals(ctx, source.ID); err != nil {
				return findings, err
			}
		}
		silence, err := past.quiet.silence(ctx, d.Store, source, totals)
		if err != nil {
			return findings, err
		}
		findings = append(findings, checkRefusals(source, latest, totals.LastDelivery, now),
			checkQuiet(source, totals, silence))
	}
	catchUp, err := d.checkCatchUp(ctx, now)
	return append(findings, catchUp...), err
}

// reading is the counters and states behind both the checks and the metrics.
type reading struct {
	disk             Disk
	sources          []store.Source // the first is empty, and stands for unknown URLs
	totals           store.SourceTotals
	model            summary.Status
	destinations     []forward.Destination
	deadLetters      []store.DeadLetter
	relayDeadLetters int64
}

func (d Deps) read(ctx context.Context) (reading, error) {
	r := reading{sources: []store.Source{{}}}
	for _, source := range d.Sources.All() {
		r.sources = append(r.sources, source.Source)
	}
	var errs [6]error
	r.disk, errs[0] = d.disk(ctx)
	r.totals, errs[1] = d.Store.Totals(ctx)
	r.model, errs[2] = d.Summaries.Status(ctx)
	r.destinations, errs[3] = d.Forwarder.Destinations(ctx)
	r.relayDeadLetters, errs[4] = d.Store.RelayDeadLetterCount(ctx)
	r.deadLetters, errs[5] = d.Jobs.DeadLetters(ctx)
	return r, errors.Join(errs[:]...)
}
