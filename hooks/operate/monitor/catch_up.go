package monitor

import (
	"context"
	"fmt"
	"time"

	"onceover/hooks/receive/catchup"
)

const (
	// An API that does not answer is an alert once it has failed for a while, and the last check is old.
	apiDownFor, uncheckedFor = 2 * time.Minute, time.Hour
	// unexplainedFor is how long the alert about a missing event lasts. Recovering it does not remove the cause.
	unexplainedFor = time.Hour
)

func (d Deps) checkCatchUp(ctx context.Context, now time.Time) (findings []finding, err error) {
	statuses, err := catchup.Statuses(ctx, d.Store, d.Sources.All(), "")
	for _, s := range statuses {
		findings = append(findings, checkSenderAPI(s, now), checkUnexplained(s, now), checkGivenUp(s))
	}
	return findings, err
}

func checkSenderAPI(s catchup.Status, now time.Time) finding {
	t, sender, source := s.Progress.Trouble, catchup.NameOf(s.Source), s.Source.Title()
	f := finding{key: "catch-up:" + s.Source.ID, bad: t.Kind != "", good: t.Kind == "", cause: t.Kind, detail: t.Message,
		title: fmt.Sprintf("The source %s cannot be checked against %s.", source, sender)}
	switch t.Kind {
	case catchup.KeyRefused:
		f.title = fmt.Sprintf("%s refuses the API key of the source %s.", sender, source)
	case catchup.Disabled:
		f.title = fmt.Sprintf("%s has disabled the webhook of the source %s.", sender, source)
	case catchup.Elsewhere:
		f.title = fmt.Sprintf("%s's webhook for the source %s points elsewhere.", sender, source)
	case catchup.Unreachable, catchup.Limited:
		f.bad = now.Sub(t.Since) > apiDownFor && now.Sub(s.Progress.To) > uncheckedFor
		f.detail = "Its API does not answer, or only with its rate limit. Catch-up goes on trying."
	}
	return f
}

func checkUnexplained(s catchup.Status, now time.Time) finding {
	bad := now.Sub(s.UnexplainedAt).Abs() < unexplainedFor
	return finding{key: "missing:" + s.Source.ID, bad: bad, good: !bad,
		title:  fmt.Sprintf("Events of the source %s were missing although the inbox was up.", s.Source.Title()),
		detail: "Catch-up is recovering them. They were refused, or something between the sender and the inbox lost them: see the source's refusals, and any proxy or firewall."}
}

func checkGivenUp(s catchup.Status) finding {
	f := finding{key: "given up:" + s.Source.ID, bad: s.Missing.GivenUp > 0, good: s.Missing.GivenUp == 0,
		title:  fmt.Sprintf("Some events of the source %s could not be recovered.", s.Source.Title()),
		detail: fmt.Sprintf("Its catch-up page lists them, and says why. Events so far: %d.", s.Missing.GivenUp)}
	if s.Missing.Dismissed > 0 {
		f.moot = "they were dismissed"
	}
	return f
}

func (s samples) catchUp(status catchup.Status) {
	s.gauge("catch_up_complete_timestamp_seconds", "Up to when the sender has confirmed that nothing is missing; 0 for never.",
		timestamp(status.CompleteUpTo()))
	s.gauge("catch_up_missing", "Events that are being recovered.", float64(status.Missing.Wanted))
	s.gauge("catch_up_given_up", "Events that could not be recovered, and were not dismissed.",
		float64(status.Missing.GivenUp))
	s.gauge("catch_up_failing", "1 while the sender cannot be checked.", oneIf(status.Progress.Trouble.Kind != ""))
	s.counter("catch_up_recovered_total", "Events that were recovered.", status.Recovered)
}
