package hooks

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/operate/jobs"
	"onceover/hooks/operate/retention"
	"onceover/hooks/operate/settings"
	"onceover/hooks/platform/memory"
	"onceover/hooks/receive/fetch"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/hooks/web/sources"
)

func (in *inbox) addStore() (err error) {
	in.store = store.New(in.app)
	in.store.Memory = memory.New(int64(in.config.MaxBody))
	in.store.SecretKeys = in.sources.SecretKeys
	in.settings, err = settings.Load(in.store, in.config.environment)
	if err != nil {
		return err
	}
	in.settings.Apply = in.applySettings
	return nil
}

// addIntake builds the way from a request to its answer: the sources in memory, the handler and the committer.
func (in *inbox) addIntake() error {
	in.committer = intake.NewCommitter(in.store, in.settings.Values().Model.Name != "", in.wake)
	in.jobs = jobs.New(in.store, in.committer.Busy)
	in.intake = &intake.Handler{Sources: &in.sources, Sink: in.committer, Clock: &in.store.Clock, Memory: in.store.Memory,
		Refusals: &in.refusals, PublicURL: in.config.PublicURL, SaveKey: source.SaveOfferedKey(in.app)}
	in.sources.Fetcher = fetch.New(fetch.Guarded(in.config.Forward.Allow, in.config.Forward.Proxy), &in.store.Clock)
	in.storer = relay.NewStorer(in.store, in.committer, &in.sources)
	if in.config.Relay.BrokerURL != "" {
		in.relay = relay.NewService(in.config.Relay, in.store, in.committer, &in.sources, &in.refusals)
	}
	in.refusals.Added = in.loop(in.refusals.Job(in.store)).Wake

	in.afterChange("sources", in.reloadSources)
	if err := in.reloadSources(); err != nil {
		return err
	}
	return in.addHolder()
}

// addHolder keeps refused requests, so that an admin can check them again.
func (in *inbox) addHolder() error {
	holder, err := intake.NewHolder(in.store, in.committer)
	if err != nil {
		return err
	}
	in.intake.Held = holder
	holder.Added = in.loop(holder.Job()).Wake
	in.loop(retention.HeldExpiry(in.store, func() int { return retention.HeldDays(in.retention.Days()) }))
	flush := func(e *core.TerminateEvent) error {
		if err := holder.Flush(); err != nil {
			slog.Warn("could not save the last held requests", "error", err)
		}
		return e.Next()
	}
	// At this priority the server has stopped listening, and the database is still open.
	in.app.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{Priority: -9000, Func: flush})
	return nil
}

// reloadSources replaces the sources that intake holds in memory, and has the edges' copies replaced.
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
	if in.publisher != nil {
		in.publisher.Wake()
	}
	return nil
}

func (in *inbox) sourcePages(site *web.Site) web.Area {
	return &sources.Pages{
		Site: site, Intake: in.intake, Monitor: in.monitor, Retention: in.retention,
		Relay: in.relay, CatchUp: in.catchUp, TokenFromEnvironment: in.config.WebhookToken != "",
	}
}
