package hooks

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"
	"github.com/spf13/cobra"

	"onceover/hooks/access/token"
	"onceover/hooks/deliver/forward"
	"onceover/hooks/insight/digest"
	"onceover/hooks/insight/story"
	"onceover/hooks/insight/summary"
	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/jobs"
	"onceover/hooks/operate/manifest"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/retention"
	"onceover/hooks/operate/settings"
	"onceover/hooks/operate/uptime"
	"onceover/hooks/platform/socket"
	"onceover/hooks/platform/worker"
	"onceover/hooks/receive/catchup"
	"onceover/hooks/receive/intake"
	"onceover/hooks/receive/relay"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/web"
)

// inbox is one running main node. The add methods in wire_*.go fill in its fields.
type inbox struct {
	*host
	address string // of its own pages
	app     core.App
	version string

	store     *store.Store
	sources   source.Set
	stories   story.Finder
	committer *intake.Committer
	intake    *intake.Handler
	catchUp   *catchup.Service
	uptime    *uptime.Recorder
	backups   *backup.Service
	settings  *settings.Service
	retention *retention.Service
	summaries *summary.Service // never nil, even with no model set
	forwarder *forward.Forwarder
	relay     *relay.Service // nil without ONCEOVER_NATS_URL
	storer    *relay.Storer
	turn      *socket.Turn
	monitor   *monitor.Service
	digests   *digest.Service
	routes    http.Handler // PocketBase's router, once every route is added

	owned      manifest.Owned      // by the server's file
	adminToken *token.FromVariable // nil without ONCEOVER_ADMIN_TOKEN

	jobs      *jobs.Service
	onStored  []*worker.Loop // woken when an event or its summary changes
	pruner    *worker.Loop   // woken when retention changes
	indexer   *worker.Loop
	merger    *worker.Loop // woken when the search index changes
	publisher *worker.Loop // woken when the sources change, for the standbys; nil without a replica
	writing   worker.Group // the committer, which stops before the loops
	relaying  worker.Group
	reloading sync.Mutex
}

// serve builds every part, in the order in which they depend on each other, and starts the background
// work. It runs after the migrations, and returns with the server about to listen.
func (in *inbox) serve(e *core.ServeEvent, command *cobra.Command) error {
	if err := in.listen(e.Server.Addr); err != nil {
		return err
	}
	in.turn = in.socket.Turn()
	e.Listener = in.turn
	in.address = ownAddress(e, in.config, command)
	in.addRecordRules()
	if err := applyEnvironment(e.App, in.config); err != nil {
		return err
	}
	for _, add := range []func() error{
		in.addStore, in.addIntake, in.addReplica, in.addSearch, in.addSummaries, in.addForwards,
		in.addCatchUp, in.addOperate, in.addAttention,
	} {
		if err := add(); err != nil {
			return err
		}
	}
	if err := in.addConfig(); err != nil {
		return err
	}
	if err := in.addRoutes(e); err != nil {
		return err
	}

	e.Listener = limitConnections(e.Server, e.Listener)
	e.InstallerFunc = func(_ core.App, installer *core.Record, _ string) error {
		return printSetUpLink(installer, in.address, in.config)
	}
	if err := e.Next(); err != nil {
		return err
	}
	in.routes = e.Server.Handler
	e.Server.Handler = web.StripPrefix(in.config.PublicURL, in.intake.Before(in.routes))
	if in.signalled != nil && in.signalled.Err() != nil {
		return errStopped
	}

	in.start()
	if in.standby != nil {
		in.standby.handOver(e.Server.Handler)
	}
	in.turn.Watch(e.Server)
	printWelcome(e, in.address, in.sources.BySlug(store.DefaultSlug), in.config)
	return nil
}

// loop registers a background job. It begins to run in start.
func (in *inbox) loop(job worker.Job) *worker.Loop { return in.jobs.Add(job) }

// wake tells the readers of the log that something was stored. It never blocks.
func (in *inbox) wake() {
	for _, loop := range in.onStored {
		loop.Wake()
	}
}

func (in *inbox) start() {
	in.startReplica()
	in.writing.Go(in.committer.Run)
	in.jobs.Start()
	if in.relay != nil {
		in.relaying.Go(in.relay.Run)
	}

	// At priority -9999 PocketBase ends every request's context, which ends the long polls, and closes the idle
	// connections. Requests are given time on either side of that.
	drain := func(priority int, limit time.Duration) {
		in.app.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{Priority: priority,
			Func: func(e *core.TerminateEvent) error {
				ctx, cancel := context.WithTimeout(context.Background(), limit)
				defer cancel()
				in.turn.End()
				in.socket.Close()
				in.turn.Drain(ctx)
				if in.standby != nil { // its open connections lead here too
					in.standby.turn.Drain(ctx)
				}
				in.committer.Stopping()
				return e.Next()
			}})
	}
	drain(-10000, drainTime/2)
	drain(-9998, drainTime)
	stop := sync.OnceFunc(in.stop)
	in.app.OnTerminate().BindFunc(func(e *core.TerminateEvent) error {
		stop()
		return e.Next()
	})
}

// stop finishes accepted writes before PocketBase closes the database.
func (in *inbox) stop() {
	in.writing.Stop()
	in.relaying.Stop()
	stopped := in.jobs.Stop()
	in.forwarder.Close()
	if err := errors.Join(stopped, in.refusals.Flush(in.store.SaveRefusals), in.uptime.End()); err != nil {
		slog.Warn("could not record the stop", "error", err)
	}
	slog.Info("stopped")
}
