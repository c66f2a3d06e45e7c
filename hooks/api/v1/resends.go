package v1

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/deliver/forward"
	"onceover/hooks/store"
)

type resendRequest struct {
	dry
	selection
	Destination string `json:"destination"`
	KeepIDs     bool   `json:"keep_ids"`
}

type resendAnswer struct {
	selected
	AtMost bool   `json:"at_most,omitempty"`
	ID     string `json:"id,omitempty"`
}

type resendProgress struct {
	ID          string    `json:"id"`
	Destination string    `json:"destination"`
	State       string    `json:"state"`
	StartedAt   time.Time `json:"started_at"`
	Note        string    `json:"note"` // how the destination is doing

	Delivered int64 `json:"delivered"`
	Waiting   int64 `json:"waiting"`
	Failed    int64 `json:"failed"`
	Skipped   int64 `json:"skipped"`
	LeftOut   int64 `json:"left_out"`
	Retried   int64 `json:"retried"`
}

func (a *API) resend(e *core.RequestEvent, request resendRequest) (answer resendAnswer, err error) {
	ctx := e.Request.Context()
	d, err := a.destination(e, request.Destination)
	if err != nil {
		return answer, err
	}
	events, err := request.read(a, e, d.Slug)
	if err != nil {
		return answer, err
	}
	tallies, err := a.Forwarder.Count(ctx, events.Filter, d.Destination)
	answer = resendAnswer{selected: selected{tallies[0].Taken, *request.Through}, AtMost: tallies[0].AtMost}
	if err != nil || request.DryRun {
		return answer, err
	}
	events.KeepIDs = request.KeepIDs
	resend, err := a.Forwarder.Resend(ctx, d, events)
	answer.ID = fmt.Sprintf("%s_%s", d.ID, resend)
	return answer, err
}

func (a *API) resendInPath(e *core.RequestEvent) (d forward.Destination, b store.Backfill, err error) {
	destinationID, number, _ := strings.Cut(e.Request.PathValue("id"), "_")
	resend, _ := store.ParseResend(number) // a damaged one names nothing
	if d, err = a.Forwarder.Destination(e.Request.Context(), destinationID); err == nil {
		b, err = a.Store.Backfill(e.Request.Context(), d.Outbox, resend)
	}
	return d, b, err
}

func (a *API) resendProgress(e *core.RequestEvent) error {
	d, b, err := a.resendInPath(e)
	if err != nil {
		return err
	}
	p := resendProgress{ID: e.Request.PathValue("id"), Destination: d.Slug, State: "running", StartedAt: b.StartedAt,
		Note: d.Note, Delivered: b.Delivered, Waiting: b.Pending + max(0, b.Total-b.Seen), Failed: b.Failed,
		Skipped: b.Skipped, LeftOut: b.LeftOut(), Retried: b.Owed}
	switch {
	case b.Cancelled:
		p.State, p.Skipped, p.Waiting = "cancelled", p.Skipped+p.Waiting, 0
	case !b.Running():
		p.State, p.Waiting = "done", 0
	case d.Paused:
		p.State = "paused"
	}
	return e.JSON(http.StatusOK, p)
}

func (a *API) cancelResend(e *core.RequestEvent) error {
	d, b, err := a.resendInPath(e)
	if err == nil {
		err = a.Forwarder.CancelResend(e.Request.Context(), d, b.Resend)
	}
	if err != nil {
		return err
	}
	return a.resendProgress(e)
}
