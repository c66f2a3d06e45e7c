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

	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/datafolder"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/platform/sqlite"
	"onceover/hooks/store"
)

// stopDeadline keeps the exit within 5 s of a signal, whatever holds up the
// stop. That is as safe as a kill: every answered event is on disk.
const stopDeadline = 4500 * time.Millisecond

// Register adds Onceover to a PocketBase app that has not started yet.
func Register(app *pocketbase.PocketBase, config Config) {
	addCommands(app, config)

	// The lock comes before the bootstrap, which would empty the temporary folder
	// under a running server's backup.
	lock := datafolder.NewLock(app.DataDir())
	var walDamaged bool
	app.OnBootstrap().BindFunc(func(e *core.BootstrapEvent) error {
		if chosenCommand(app).Name() == "serve" {
			if err := lock.Take(); err != nil {
				return err
			}
			if err := backup.FinishRestore(app.DataDir()); err != nil {
				return err
			}
			walDamaged = sqlite.WALIsDamaged(store.FileIn(app.DataDir()))
		}
		return e.Next()
	})
	app.OnModelCreate(core.LogsTableName).BindFunc(monitor.ScrubLog)
	app.OnModelCreate(core.LogsTableName).BindFunc(monitor.PrintLog)
	app.OnTerminate().Bind(&hook.Handler[*core.TerminateEvent]{Priority: -20000, Func: exitInTime})

	app.OnServe().BindFunc(func(e *core.ServeEvent) error {
		in := &inbox{app: e.App, config: config, version: app.RootCmd.Version, walDamaged: walDamaged}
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
