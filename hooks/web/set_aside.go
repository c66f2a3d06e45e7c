package web

import (
	"context"
	"fmt"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/views"
)

const shownSetAside = 10

func (s *Site) relayStatus(ctx context.Context) (*views.RelayStatus, error) {
	n, err := s.Store.SetAsideCount(ctx)
	if err != nil || (s.Relay == nil && n == 0) {
		return nil, err
	}
	status := &views.RelayStatus{SetAside: n}
	status.Sentence = "The relay is off, but it left messages that could not be stored."
	if s.Relay != nil {
		status.Status = s.Relay.Status()
	}
	status.LatestSetAside, err = s.Store.LatestSetAside(ctx, shownSetAside)
	return status, err
}

func (s *Site) retrySetAside(e *core.RequestEvent) error {
	if s.Relay == nil {
		return e.BadRequestError("The relay is off. Set ONCEOVER_NATS_URL and restart.", nil)
	}
	stored, kept, err := s.Relay.TryAgain(e.Request.Context())
	if err != nil {
		return err
	}
	audit.Detail(e, fmt.Sprintf("%d stored", stored))
	return s.done(e, "/status", views.Plain, fmt.Sprintf("%s stored; %d still set aside.", views.Count(int64(stored), "message"), kept))
}

func setAsideID(e *core.RequestEvent) int64 {
	id, _ := strconv.ParseInt(e.Request.PathValue("id"), 10, 64) // no message has the id 0
	return id
}

func (s *Site) setAsideMessage(e *core.RequestEvent) error {
	message, err := s.Store.SetAsideMessage(e.Request.Context(), setAsideID(e))
	if err != nil {
		return err
	}
	return download(e, fmt.Sprintf("set-aside-%d.txt", setAsideID(e)), message)
}

func (s *Site) confirmDeleteSetAside(e *core.RequestEvent) error {
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete this message?", Button: "Delete", Danger: true,
		Explanation: "Its sender was told that it arrived, and this is the only copy.", Action: e.Request.URL.Path, Back: "/status"}))
}

func (s *Site) deleteSetAside(e *core.RequestEvent) error {
	if err := s.Store.DeleteSetAside(setAsideID(e)); err != nil {
		return err
	}
	return s.done(e, "/status", views.Good, "The message is deleted.")
}
