package admin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/operate/backup"
	"onceover/hooks/platform/clock"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/admin"
)

func (p *Pages) backups(e *core.RequestEvent) error {
	status := p.Backups.Status(e.Request.Context())
	return p.Show(e, view.Backups(status, views.Form{Values: view.ScheduleFields(status)}, p.Owned.Backups()))
}

// backToBackups ends every form on the page, so that a reload repeats none. Work
// that has only begun has no message: the page shows how it goes.
func (p *Pages) backToBackups(e *core.RequestEvent, err error, message string) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return p.Done(e, "/backups", views.Bad, "That is no longer there.")
	case err != nil:
		return p.Done(e, "/backups", views.Bad, "Nothing was changed: "+err.Error())
	case message != "":
		return p.Done(e, "/backups", views.Good, message)
	}
	return e.Redirect(http.StatusSeeOther, "/backups")
}

func (p *Pages) makeBackup(e *core.RequestEvent) error {
	return p.backToBackups(e, p.Backups.StartBackup(e.Request.Context()), "")
}

func (p *Pages) scheduleBackups(e *core.RequestEvent) error {
	if p.Owned.Backups() {
		return p.refuseOwned(e, "/backups")
	}
	form, err := web.Fields[struct {
		Cron string     `form:"cron"`
		Keep web.Number `form:"keep"`
	}](e)
	if err != nil {
		return err
	}
	status := p.Backups.Status(e.Request.Context())
	if stale := web.Stale(e, view.ScheduleFields(status)); stale != nil {
		return p.RefuseForm(e, *stale, view.Backups(status, *stale, false))
	}
	if form.Cron == view.NoSchedule {
		return p.backToBackups(e, p.Backups.Unschedule(e.App), "The schedule is off.")
	}
	return p.backToBackups(e, p.Backups.Schedule(e.App, form.Cron, int(form.Keep)), "The schedule is saved.")
}

func (p *Pages) archive(e *core.RequestEvent) (backup.Archive, error) {
	return p.Backups.Find(e.Request.Context(), e.Request.PathValue("name"))
}

func backupOf(e *core.RequestEvent, archive backup.Archive) string {
	return "the backup of " + archive.At.In(web.ZoneOf(e)).Format("2 Jan 2006, 15:04")
}

func (p *Pages) downloadBackup(e *core.RequestEvent) error {
	archive, err := p.archive(e)
	if err != nil {
		return err
	}
	// A large one outlasts the server's usual limit, which stays if it cannot be lifted.
	_ = http.NewResponseController(e.Response).SetWriteDeadline(clock.Deadline(24 * time.Hour))
	if e.Request.Method != http.MethodHead {
		entry := store.AuditEntry{Kind: store.AuditExport, Action: "Downloaded the backup", Subject: archive.Name}
		audit.Record(e.Request.Context(), p.Store, entry)
	}
	return p.Backups.Serve(e.Response, e.Request, archive)
}

// previewWait is within any proxy's timeout. The page of a backup that takes longer to check reloads itself.
const previewWait = 20 * time.Second

func (p *Pages) confirmRestore(e *core.RequestEvent) error {
	name := e.Request.PathValue("name")
	page := view.RestorePage{Name: name, Action: "/backups/" + url.PathEscape(name) + "/restore"}
	return p.showPreview(e, page, p.Backups.PreviewRestore)
}

func (p *Pages) confirmPutBack(e *core.RequestEvent) error {
	page := view.RestorePage{Name: e.Request.PathValue("id"), Action: e.Request.URL.Path, PutBack: true}
	return p.showPreview(e, page, p.Backups.PreviewPutBack)
}

func (p *Pages) showPreview(
	e *core.RequestEvent, page view.RestorePage, preview func(context.Context, string) (backup.Outcome, error),
) (err error) {
	ctx, cancel := context.WithTimeout(e.Request.Context(), previewWait)
	defer cancel()
	page.Outcome, err = preview(ctx, page.Name)
	unfit, isUnfit := errors.AsType[backup.Unfit](err)
	switch {
	case errors.Is(err, backup.ErrChecking), errors.Is(err, backup.ErrBusy):
		page.Waiting = true
		e.Response.Header().Set("Refresh", "2")
	case isUnfit:
		page.Unfit = unfit.Error()
	case err != nil:
		return err
	}
	return p.Show(e, view.Restore(page))
}

func (p *Pages) restoreBackup(e *core.RequestEvent) error {
	err := p.Backups.StartRestore(e.Request.Context(), e.Request.PathValue("name"))
	return p.backToBackups(e, err, "")
}

func (p *Pages) confirmDeleteBackup(e *core.RequestEvent) error {
	archive, err := p.archive(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Delete " + backupOf(e, archive) + "?", Button: "Delete", Danger: true,
		Explanation: archive.Name + " will be gone for good. The events in the inbox are not touched.",
		Action:      "/backups/" + url.PathEscape(archive.Name) + "/delete", Back: "/backups",
	}))
}

func (p *Pages) deleteBackup(e *core.RequestEvent) error {
	err := p.Backups.Delete(e.Request.Context(), e.Request.PathValue("name"))
	return p.backToBackups(e, err, "The backup is deleted.")
}

func (p *Pages) putBack(e *core.RequestEvent) error {
	err := p.Backups.StartPutBack(e.Request.Context(), e.Request.PathValue("id"))
	return p.backToBackups(e, err, "")
}

func (p *Pages) confirmDiscard(e *core.RequestEvent) error {
	if _, err := p.Backups.FindReplaced(e.Request.PathValue("id")); err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Discard this database?", Button: "Discard", Danger: true,
		Explanation: "It may hold the only copy of the events that arrived between the backup and its restore. This cannot be undone.",
		Action:      e.Request.URL.Path, Back: "/backups",
	}))
}

func (p *Pages) discardReplaced(e *core.RequestEvent) error {
	err := p.Backups.Discard(e.Request.Context(), e.Request.PathValue("id"))
	return p.backToBackups(e, err, "The replaced database is discarded.")
}
