package monitor

import (
	"slices"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/event/preset"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/receive/relay"
	"onceover/hooks/store"
)

func TestWhereEachAlertStartsAndEnds(t *testing.T) {
	t.Parallel()
	now := time.Now()
	ago := func(minutes time.Duration) time.Time { return now.Add(-minutes * time.Minute) }
	refusals := func(n int, kind string, at time.Time) finding {
		return checkRefusals(store.Source{}, slices.Repeat([]store.Refusal{{At: at, Kind: kind}}, n), time.Time{}, now)
	}
	thenDelivered := func(refused, changed, delivered time.Time) finding {
		return checkRefusals(store.Source{SettingsAt: changed}, slices.Repeat([]store.Refusal{{At: refused}}, 20), delivered, now)
	}
	quiet := func(limit int, minutes time.Duration) finding {
		return checkQuiet(store.Source{QuietMinutes: limit}, store.Totals{}, minutes*time.Minute)
	}
	destination := func(health forward.Health, since time.Time) finding {
		return checkDestination(forward.Destination{Health: health, FailingSince: since, TriedAt: now})
	}
	var past modelCheck // its cases follow each other
	modelIs := func(state model.State, backlog, done int64, oldest time.Time) finding {
		return past.check(summary.Status{State: state, Backlog: backlog, OldestWaiting: oldest, Written: done}, now)
	}
	refusedSince := func(since time.Time) finding {
		return new(modelCheck).check(summary.Status{State: model.Waiting, Backlog: 1, OldestWaiting: since, RefusedSince: since}, now)
	}
	var stream relayCheck // and so do these
	relayIs := func(ok bool, at time.Time) finding { return stream.check(relay.Status{OK: ok}, at.Sub(now)) }
	for _, c := range []struct {
		name      string
		got, want finding
	}{
		{"10 refusals", refusals(10, preset.KindSignature, ago(59)), trouble},
		{"9 refusals", refusals(9, preset.KindSignature, now), margin},
		{"2 refusals", refusals(2, preset.KindSignature, now), well},
		{"old refusals", refusals(20, preset.KindSignature, ago(60)), well},
		{"refusals from before the clock was set back", refusals(20, preset.KindSignature, ago(-120)), well},
		{"refusals, a fix and a delivery", thenDelivered(ago(3), ago(2), ago(1)), well},
		{"refusals and a fix that nothing has proved", thenDelivered(ago(3), ago(1), ago(2)), trouble},
		{"refusals among deliveries", thenDelivered(ago(3), ago(90), ago(1)), trouble},
		{"refusals that the sender has put right", thenDelivered(ago(11), ago(90), ago(1)), well},
		{"GETs", refusals(20, preset.KindMethod, now), well},

		{"quiet", quiet(30, 31), trouble},
		{"not yet quiet", quiet(30, 29), well},
		{"no limit", quiet(0, 99), well},

		{"a small disk at 9%", checkDisk(Disk{Free: 90e6, Total: 1e9}), trouble},
		{"a small disk at 12%", checkDisk(Disk{Free: 120e6, Total: 1e9}), margin},
		{"a small disk at 15%", checkDisk(Disk{Free: 150e6, Total: 1e9}), well},
		{"a large disk at 5%", checkDisk(Disk{Free: 50e9, Total: 1e12}), well},
		{"a large disk with 1 GB", checkDisk(Disk{Free: 1e9, Total: 1e12}), trouble},

		{"a failed backup", checkBackup(backup.LastBackup{At: now, Failure: "no room"}), trouble},
		{"no backup", checkBackup(backup.LastBackup{}), well},

		{"one failed try", destination(forward.Failing, now), margin},
		{"failing for a minute", destination(forward.Failing, ago(1)), trouble},
		{"paused while failing", destination(forward.Paused, ago(9)), margin},
		{"gone", destination(forward.Disabled, now), trouble},
		{"healthy", destination(forward.Healthy, time.Time{}), well},

		{"connecting", relayIs(false, ago(9)), margin},
		{"unreachable for a minute", relayIs(false, ago(8)), trouble},
		{"connected", relayIs(true, ago(1).Add(time.Second)), well},
		{"a new problem", relayIs(false, now), margin},

		{"refused for rate a moment", refusedSince(ago(1)), margin},
		{"refused for rate for long", refusedSince(ago(4)), trouble},
		{"ready after a restart, untried", modelIs(model.Ready, 5, 0, ago(60)), margin},
		{"halted", modelIs(model.Halted, 5, 7, now), trouble},
		{"down a moment", modelIs(model.Down, 5, 7, ago(1)), margin},
		{"down for long", modelIs(model.Down, 5, 7, ago(16)), trouble},
		{"answering", modelIs(model.Ready, 4, 8, ago(16)), well},
		{"then out of quota", modelIs(model.Waiting, 4, 8, ago(99)), well},
		{"halted with nothing waiting", modelIs(model.Halted, 0, 8, time.Time{}), well},
		{"down with nothing waiting", modelIs(model.Down, 0, 8, time.Time{}), well},
	} {
		if c.got.bad != c.want.bad || c.got.good != c.want.good {
			t.Errorf("%s: got bad %v and good %v", c.name, c.got.bad, c.got.good)
		}
	}
}
