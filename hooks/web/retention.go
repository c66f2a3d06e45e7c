package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/pocketbase/pocketbase/core"

	"onceover/views"
)

func (s *Site) keeping(ctx context.Context) (k views.Keeping, err error) {
	k.Days, k.Overdue = s.Retention.Days(), s.Retention.Overdue()
	var conversionErr, purgeErr error
	k.Conversion, conversionErr = s.Store.Conversion(ctx)
	k.Purging, purgeErr = s.Store.PurgeOwed(ctx)
	size, sizeErr := s.Store.Size(ctx)
	k.Used = size.Used
	return k, errors.Join(conversionErr, purgeErr, sizeErr)
}

func (s *Site) confirmClock(e *core.RequestEvent) error {
	if s.Retention.Days() == 0 {
		return e.Redirect(http.StatusSeeOther, "/status")
	}
	const layout = "2 January 2006"
	now := s.Store.Clock.Now().In(zoneOf(e))
	return s.show(e, views.Confirm(views.Confirmation{Question: "Is today " + now.Format(layout) + "?", Button: "Yes, prune by this date", Danger: true,
		Explanation: "That is the date on this server. If it is right, the bodies of events from before " + now.AddDate(0, 0, -s.Retention.Days()).Format(layout) +
			" are pruned, which cannot be undone. If it is wrong, correct the server’s clock, and this question goes away.",
		Action: e.Request.URL.Path, Back: "/status"}))
}

func (s *Site) acceptClock(e *core.RequestEvent) error {
	if s.Retention.Days() == 0 {
		return e.Redirect(http.StatusSeeOther, "/status")
	}
	if err := s.Retention.ConfirmClock(); err != nil {
		return err
	}
	return s.done(e, "/status", views.Good, "Retention goes by this server’s date.")
}
