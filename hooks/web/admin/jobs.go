package admin

import (
	"context"
	"errors"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/admin"
)

func (p *Pages) jobsStatus(ctx context.Context) (status view.JobsStatus, err error) {
	health, healthErr := p.Jobs.Health(ctx)
	letters, err := p.Jobs.DeadLetters(ctx)
	status.Jobs = health
	for _, letter := range letters {
		title := "a deleted source"
		if from := p.Sources.ByID(letter.SourceID); from != nil {
			title = from.Title()
		}
		status.Add(letter, title)
	}
	return status, errors.Join(healthErr, err)
}

// deadLetterForm names one event, or with 0 all.
type deadLetterForm struct {
	Seq int64 `form:"seq"`
}

func (p *Pages) retryDeadLetters(e *core.RequestEvent) error {
	return p.closeDeadLetters(e, p.Jobs.Retry, "Trying again. An event that fails twice more comes back to the list.")
}

func (p *Pages) dismissDeadLetters(e *core.RequestEvent) error {
	return p.closeDeadLetters(e, p.Jobs.Dismiss, "Dismissed. The event stays stored, and those jobs go on passing over it.")
}

func (p *Pages) closeDeadLetters(
	e *core.RequestEvent, act func(context.Context, int64) (int64, error), done string,
) error {
	form, err := web.Fields[deadLetterForm](e)
	if err != nil {
		return err
	}
	n, err := act(e.Request.Context(), form.Seq)
	if err != nil {
		return err
	}
	if n == 0 {
		return p.Done(e, "/status", views.Plain, "That has been dealt with already.")
	}
	return p.Done(e, "/status", views.Good, done)
}
