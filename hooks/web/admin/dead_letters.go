package admin

import (
	"context"
	"fmt"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
	"onceover/hooks/receive/relay"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/admin"
)

const shownDeadLetters = 10

func (p *Pages) relayStatus(ctx context.Context) (*view.RelayStatus, error) {
	n, err := p.Store.RelayDeadLetterCount(ctx)
	if err != nil || (p.Relay == nil && n == 0) {
		return nil, err
	}
	status := &view.RelayStatus{DeadLetters: n}
	status.Sentence = "The relay is off, but it left messages that could not be stored."
	if p.Relay != nil {
		status.Status = p.Relay.Status()
	}
	status.LatestDeadLetters, err = p.Store.LatestRelayDeadLetters(ctx, shownDeadLetters)
	return status, err
}

func (p *Pages) retryRelayDeadLetters(e *core.RequestEvent) error {
	if p.Relay == nil && p.Store.Replica == nil {
		return e.BadRequestError("The relay is off. Set ONCEOVER_NATS_URL and restart.", nil)
	}
	retried, err := p.Storer.RetryDeadLetters(e.Request.Context())
	if err != nil {
		return err
	}
	result := fmt.Sprintf("%s stored; %d still set aside.", views.Count(retried.Stored, "message"), retried.Kept)
	return p.Done(e, "/status", views.Plain, result)
}

func deadLetterID(e *core.RequestEvent) int64 {
	id, _ := strconv.ParseInt(e.Request.PathValue("id"), 10, 64) // no message has the id 0
	return id
}

func (p *Pages) downloadDeadLetter(e *core.RequestEvent) error {
	message, err := p.Store.RelayDeadLetter(e.Request.Context(), deadLetterID(e))
	if err != nil {
		return err
	}
	audit.Record(e.Request.Context(), p.Store, store.AuditEntry{Kind: store.AuditExport,
		Action: "Downloaded a message that was set aside", Subject: e.Request.PathValue("id")})
	return web.Download(e, fmt.Sprintf("set-aside-%d.txt", deadLetterID(e)), message)
}

func (p *Pages) confirmDeleteDeadLetter(e *core.RequestEvent) error {
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Delete this message?", Button: "Delete", Danger: true,
		Explanation: "Its sender was told that it arrived, and this is the only copy.", Action: e.Request.URL.Path, Back: "/status"}))
}

func (p *Pages) deleteDeadLetter(e *core.RequestEvent) error {
	if err := relay.DeleteDeadLetter(e.Request.Context(), p.Store, deadLetterID(e)); err != nil {
		return err
	}
	return p.Done(e, "/status", views.Good, "The message is deleted.")
}
