package monitor

import (
	"slices"
	"testing"
	"time"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/model"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/jobs"
	"onceover/hooks/operate/retention"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/source"
	"onceover/hooks/store/storetest"
)

func TestARelayThatNeverConnectsIsFoundAfterAMinute(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	summaries, err := summary.New(db.Store, model.Config{}, summary.Deps{})
	if err != nil {
		t.Fatal(err)
	}
	node := Deps{
		Store: db.Store, Sources: &source.Set{}, Summaries: summaries, DataDir: db.App.DataDir(),
		Jobs: jobs.New(db.Store, nil), Forwarder: forward.New(db.Store, forward.Config{}, forward.Deps{}, func(job worker.Job) *worker.Loop { return worker.New(job, &db.Clock, nil) }),
		Backups: backup.New(db.App, db.Store, nil), Committer: &intake.Committer{}, Retention: &retention.Service{},
		Relay: relay.NewService(relay.Config{}, db.Store, nil, nil, nil),
	}
	var past history
	for _, after := range []time.Duration{0, relayFor} {
		db.Clock.Advance(after)
		findings, err := node.check(t.Context(), &past)
		found := slices.ContainsFunc(findings, func(f finding) bool { return f.key == "relay" && f.bad })
		if err != nil || found != (after > 0) {
			t.Errorf("after %s: %+v, %v", after, findings, err)
		}
	}
}
