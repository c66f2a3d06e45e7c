package hooks

import (
	"fmt"
	"log/slog"

	"onceover/hooks/operate/backup"
	"onceover/hooks/operate/datafolder"
	"onceover/hooks/operate/monitor"
	"onceover/hooks/operate/retention"
	"onceover/hooks/operate/uptime"
	"onceover/hooks/platform/chat"
	"onceover/hooks/web"
	"onceover/hooks/web/admin"
)

func (in *inbox) addOperate() (err error) {
	in.backups = backup.New(in.app, in.store, in.committer.Suspend)
	in.app.OnBackupCreate().BindFunc(in.backups.OnCreate)
	in.app.OnBackupRestore().BindFunc(in.backups.OnRestore)

	if err := in.store.Watch(); err != nil {
		return fmt.Errorf("watch the database: %w", err)
	}
	if in.walDamaged {
		slog.Error("the write-ahead log was damaged, so the last events before the stop may be gone")
		if err := in.store.MarkWALDamaged(); err != nil {
			slog.Warn("could not record the lost period", "error", err)
		}
	}
	integrity := datafolder.StartIntegrity(in.store)
	in.loop(integrity.Job())
	if in.uptime, err = uptime.Start(in.store); err != nil {
		return err
	}
	in.onStored = append(in.onStored, in.loop(in.uptime.Job()), in.loop(datafolder.Checkpoints(in.store)))

	in.loop(retention.Scrubber(in.store))
	in.loop(in.backups.Job())

	in.monitor, err = monitor.New(monitor.Deps{
		Store: in.store, Sources: &in.sources, Committer: in.committer, Relay: in.relay,
		Summaries: in.summaries, Forwarder: in.forwarder,
		Backups: in.backups, Retention: in.retention, Integrity: integrity, Jobs: in.jobs,
		Replica: in.replica, DataDir: in.app.DataDir(), WALDamaged: in.walDamaged,
		Config: in.settings.Values().Alerts, Mailer: chat.NewMailer(in.app), PublicURL: in.config.PublicURL,
	})
	if err != nil {
		return err
	}
	in.loop(in.monitor.Job())
	in.intake.DiskLow = in.monitor.DiskLow

	// This replaces PocketBase's nightly job, whose truncating checkpoint would
	// hold the writer for up to 10 s behind a midnight backup.
	return in.app.Cron().Add("__pbDBOptimize__", "0 0 * * *", func() {
		if err := in.store.Optimize(); err != nil {
			slog.Warn("could not refresh the database's statistics", "error", err)
		}
	})
}

func (in *inbox) adminPages(site *web.Site) web.Area {
	return &admin.Pages{Site: site, Version: in.version, Jobs: in.jobs, Storer: in.storer,
		Forwarder: in.forwarder, Summaries: in.summaries, Digests: in.digests, Relay: in.relay,
		Monitor: in.monitor, Backups: in.backups, Retention: in.retention, Settings: in.settings}
}
