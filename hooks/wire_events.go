package hooks

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/chat"
	"onceover/hooks/convert"
	"onceover/hooks/fetch"
	"onceover/hooks/forward"
	"onceover/hooks/intake"
	"onceover/hooks/memory"
	"onceover/hooks/records"
	"onceover/hooks/relay"
	"onceover/hooks/search"
	"onceover/hooks/settings"
	"onceover/hooks/store"
	"onceover/hooks/story"
	"onceover/hooks/upkeep"
	"onceover/hooks/worker"
)

func (in *inbox) addIntake() (err error) {
	in.store = store.New(in.app)
	in.store.Memory = memory.New(int64(in.config.MaxBody))
	in.store.SecretKeys = in.sources.SecretKeys
	if in.settings, err = settings.Load(in.store, in.config.environment); err != nil {
		return err
	}
	in.settings.Apply = in.applySettings
	in.committer = intake.NewCommitter(in.store, in.settings.Values().Model.Name != "", in.wake)
	in.intake = &intake.Handler{Sources: &in.sources, Sink: in.committer, Clock: &in.store.Clock, Memory: in.store.Memory,
		Refusals: &in.refusals, PublicURL: in.config.PublicURL, SaveKey: records.SaveOfferedKey(in.app)}
	in.sources.Fetcher = fetch.New(fetch.Guarded(in.config.Forward.Allow), &in.store.Clock)
	if in.config.Relay.BrokerURL != "" {
		in.relay = relay.NewService(in.config.Relay, in.store, in.committer, &in.sources, &in.refusals)
	}
	in.stories = story.Finder{Store: in.store, Senders: in.sources.Sender}
	in.merger = in.loop(search.Merger(in.store))
	in.onStored = append(in.onStored, in.loop(search.Indexer(in.store, in.stories.Senders, in.merger.Wake)))
	in.loop(search.TypeIndexer(in.store))
	in.loop(convert.Job(in.store, in.stories.Senders, in.merger.Wake))
	in.refusals.Added = in.loop(in.refusals.Job(in.store.SaveRefusals)).Wake

	// An admin may edit a summary, set an event to pending, or turn a source's model off.
	in.app.OnRecordUpdateExecute("events").BindFunc(records.FollowEdit(in.store))
	in.afterChange("events", func() error { in.merger.Wake(); return nil })
	in.afterChange("sources", in.reloadSources)
	if err := in.reloadSources(); err != nil {
		return err
	}
	return in.addHolder()
}

func (in *inbox) addHolder() error {
	holder, err := intake.NewHolder(in.store, in.committer)
	if err != nil {
		return err
	}
	in.intake.Held, holder.Added = holder, in.loop(holder.Job()).Wake
	in.loop(upkeep.HeldExpiry(in.store, func() int { return upkeep.HeldDays(in.retention.Days()) }))
	// At this priority the server has stopped listening, and the database is still open.
	in.app.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{Priority: -9000, Func: func(e *core.TerminateEvent) error {
		if err := holder.Flush(); err != nil {
			slog.Warn("could not save the last held requests", "error", err)
		}
		return e.Next()
	}})
	return nil
}

func (in *inbox) addForwards() error {
	in.forwarder = forward.New(in.store, in.config.Forward,
		forward.Inbox{Sender: in.sender, Mailer: chat.NewMailer(in.app), Address: in.address, ModelBack: in.summaries.Back}, in.loop)
	in.onStored = append(in.onStored, in.forwarder.Waiting()...)
	in.loop(upkeep.Waits(in.store, in.wake))
	in.retention = upkeep.NewRetention(in.store, in.settings.Values().RetentionDays, in.merger.Wake)
	in.pruner = in.loop(in.retention.Job())
	in.afterChange("destinations", in.forwarder.Reload)
	return in.forwarder.Reload()
}

func (in *inbox) sender(sourceID string) (forward.Sender, bool) {
	source := in.sources.ByID(sourceID)
	if source == nil {
		return forward.Sender{}, false
	}
	return forward.Sender{Kind: source.Kind, Options: source.Options, Secret: source.Secret}, true
}

// afterChange calls react, and wakes the loops, once a record of the collection is
// saved or deleted. If react fails, it is tried again until it works: until then, a
// secret that was just retired would still be accepted.
func (in *inbox) afterChange(collection string, react func() error) {
	var owed atomic.Bool
	apply := func() error {
		defer in.wake()
		owed.Store(false)
		err := react()
		if err != nil {
			owed.Store(true)
		}
		return err
	}
	retry := in.loop(worker.Step("apply a change to "+collection, worker.Prompt, func(context.Context) (time.Time, error) {
		if !owed.Load() {
			return time.Time{}, nil
		}
		return time.Time{}, apply()
	}))
	handler := func(e *core.RecordEvent) error {
		if apply() != nil {
			retry.Wake()
		}
		return e.Next()
	}
	in.app.OnRecordAfterCreateSuccess(collection).BindFunc(handler)
	in.app.OnRecordAfterUpdateSuccess(collection).BindFunc(handler)
	in.app.OnRecordAfterDeleteSuccess(collection).BindFunc(handler)
}

func (in *inbox) reloadSources() error {
	in.reloading.Lock() // so that an older list never replaces a newer one
	defer in.reloading.Unlock()
	rows, err := in.store.Sources(context.Background())
	if err != nil {
		return fmt.Errorf("load the sources: %w", err)
	}
	if err := in.sources.Replace(rows); err != nil {
		slog.Error("a source is left out", "error", err)
	}
	if in.relay != nil {
		in.relay.SourcesChanged()
	}
	return nil
}
