// Package hooks wires Onceover into PocketBase: its commands, record rules,
// routes and background work, and the order in which they start and stop.
package hooks

import (
	"log/slog"
	"os"
	"time"

	"github.com/pocketbase/pocketbase"
	"github.com/pocketbase/pocketbase/core"
	"github.com/pocketbase/pocketbase/tools/hook"

	"onceover/hooks/operate/datafolder"
	"onceover/hooks/operate/monitor"
)

// stopDeadline keeps the exit within 5 s of a signal, whatever holds up the
// stop. That is as safe as a kill: every answered event is on disk.
const stopDeadline = 4500 * time.Millisecond

// Register adds Onceover to a PocketBase app that has not started yet.
func Register(app *pocketbase.PocketBase, config Config) {
	addCommands(app, config)

	// The host comes before the bootstrap, which would empty the temporary folder under a running
	// server's backup, and make an empty database where the replica's belongs.
	h := &host{config: config, dir: app.DataDir(), lock: datafolder.NewLock(app.DataDir())}
	app.OnBootstrap().BindFunc(func(e *core.BootstrapEvent) error {
		command := chosenCommand(app)
		if command.Name() != "serve" {
			return e.Next()
		}
		err := h.prepare(readServeFlags(command, &h.config))
		if err == nil {
			err = e.Next()
		}
		if err != nil {
			h.leave(false)
		}
		return err
	})
	app.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{Priority: 1, Func: h.release})
	app.OnModelCreate(core.LogsTableName).BindFunc(monitor.ScrubLog)
	app.OnModelCreate(core.LogsTableName).BindFunc(monitor.PrintLog)
	app.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{Priority: -20000, Func: exitInTime})

	app.OnServe().BindFunc(func(e *core.ServeEvent) error {
		in := &inbox{app: e.App, host: h, version: app.RootCmd.Version}
		return in.serve(e, chosenCommand(app))
	})
}

func exitInTime(e *core.TerminateEvent) error {
	if !e.IsRestart {
		time.AfterFunc(stopDeadline, func() {
			slog.Error("the stop took too long; exiting now, with every answered event on disk")
			os.Exit(1)
		})
	}
	return e.Next()
}
