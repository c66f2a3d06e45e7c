package monitor

import (
	"slices"
	"testing"
	"time"

	"onceover/hooks/forward"
	"onceover/hooks/intake"
	"onceover/hooks/relay"
	"onceover/hooks/store/storetest"
	"onceover/hooks/summary"
	"onceover/hooks/upkeep"
	"onceover/hooks/worker"
)

func TestARelayThatNeverConnectsIsFoundAfterAMinute(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	summaries, err := summary.New(db.Store, summary.Config{}, func() {})
	if err != nil {
		t.Fatal(err)
	}
	node := Node{
		Store: db.Store, Sources: &intake.Sources{}, Summaries: summaries, DataDir: db.App.DataDir(),
		Forwarder: forward.New(db.Store, forward.Config{}, func(job worker.Job) *worker.Loop { return worker.New(job, &db.Clock, nil) }),
		Backups:   upkeep.NewBackups(db.Store, db.App.DataDir(), nil),
		Relay:     relay.NewService(relay.Config{}, db.Store, nil, nil, nil),
	}
	var past history
	start := time.Now()
	for _, after := range []time.Duration{0, relayFor} {
		findings, err := node.check(t.Context(), &past, start.Add(after))
		found := slices.ContainsFunc(findings, func(f finding) bool { return f.key == "relay" && f.bad })
		if err != nil || found != (after > 0) {
			t.Errorf("after %s: %+v, %v", after, findings, err)
		}
	}
}
