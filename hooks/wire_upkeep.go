package hooks

import (
	"log/slog"

	"onceover/hooks/monitor"
	"onceover/hooks/upkeep"
)

func (in *inbox) addUpkeep() (err error) {
	if in.uptime, err = upkeep.StartUptime(in.store); err != nil {
		return err
	}
	in.onStored = append(in.onStored, in.loop(in.uptime.Job()), in.loop(upkeep.Checkpoints(in.store)))
	backups := upkeep.NewBackups(in.store, in.app.DataDir(), in.committer.Suspend)
	in.app.OnBackupCreate().BindFunc(backups.Create)
	in.app.OnBackupRestore().BindFunc(backups.Restore)

	if in.monitor, err = monitor.New(monitor.Node{
		Store: in.store, Sources: &in.sources, Committer: in.committer, Summaries: in.summaries, Forwarder: in.forwarder, Relay: in.relay, Backups: backups,
		DataDir: in.app.DataDir(), RetentionDays: in.config.RetentionDays, AlertURL: in.config.AlertURL, PublicURL: in.config.PublicURL,
	}); err != nil {
		return err
	}
	in.loop(in.monitor.Job())

	// This replaces PocketBase's nightly job, whose truncating checkpoint would
	// hold the writer for up to 10 s behind a midnight backup.
	return in.app.Cron().Add("__pbDBOptimize__", "0 0 * * *", func() {
		if err := in.store.Optimize(); err != nil {
			slog.Warn("could not refresh the database's statistics", "error", err)
		}
	})
}
