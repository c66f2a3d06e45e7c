package admin

import (
	"context"
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/views"
	view "onceover/views/admin"
)

func (p *Pages) keeping(ctx context.Context) (k view.Keeping, err error) {
	k.Days = p.Retention.Days()
	k.Overdue = p.Retention.Overdue()
	var conversionErr, scrubErr error
	k.Conversion, conversionErr = p.Store.Conversion(ctx)
	k.Clearing, scrubErr = p.Store.ScrubOwed(ctx)
	size, sizeErr := p.Store.Size(ctx)
	k.Used = size.Used
	return k, errors.Join(conversionErr, scrubErr, sizeErr)
}

func (p *Pages) confirmClock(e *core.RequestEvent) error {
	if p.Retention.Days() == 0 {
		return e.Redirect(http.StatusSeeOther, "/status")
	}
	const layout = "2 January 2006"
	now := p.Now(e)
	cutoff := now.AddDate(0, 0, -p.Retention.Days())
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Is today " + now.Format(layout) + "?", Button: "Yes, prune by this date", Danger: true,
		Explanation: "That is the date on this server. If it is right, the bodies of events from before " +
			cutoff.Format(layout) +
			" are pruned, which cannot be undone. If it is wrong, correct the server’s clock, and this question goes away.",
		Action: e.Request.URL.Path, Back: "/status",
	}))
}

func (p *Pages) acceptClock(e *core.RequestEvent) error {
	if p.Retention.Days() == 0 {
		return e.Redirect(http.StatusSeeOther, "/status")
	}
	if err := p.Retention.ConfirmClock(e.Request.Context()); err != nil {
		return err
	}
	return p.Done(e, "/status", views.Good, "Retention goes by this server’s date.")
}
