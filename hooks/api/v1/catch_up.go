package v1

import (
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/receive/catchup"
)

type catchUpRequest struct {
	Since  string `json:"since"`
	DryRun bool   `json:"dry_run"`
}

type catchUpCount struct {
	Count   int       `json:"count"`
	Partial bool      `json:"partial"`
	From    time.Time `json:"from,omitzero"`
	// NotChecked is the part of the period that the sender no longer lists.
	NotChecked *catchUpGap `json:"not_checked,omitempty"`
	Started    bool        `json:"started"`
}

type catchUpGap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

type catchUpState struct {
	On           bool         `json:"on"`
	Checking     bool         `json:"checking"`
	From         time.Time    `json:"from,omitzero"`
	CompleteUpTo time.Time    `json:"complete_up_to,omitzero"`
	NotChecked   []catchUpGap `json:"not_checked"`
	Recovered    int64        `json:"recovered"`
	Missing      int64        `json:"missing"`
	GivenUp      int64        `json:"given_up"`
	Trouble      string       `json:"trouble,omitempty"`
}

func (a *API) startCatchUp(e *core.RequestEvent) error {
	source, err := a.SourceInPath(e)
	if err != nil {
		return err
	}
	var request catchUpRequest
	if err := ReadJSON(e, &request); err != nil {
		return err
	}
	since, err := ParseMoment("since", request.Since, a.Store.Clock.Now())
	if err != nil {
		return e.BadRequestError(err.Error(), nil)
	}
	ctx := e.Request.Context()
	count, err := a.CatchUp.Count(ctx, source, since)
	// A sender that is busy or down is no reason not to start: the check waits for it.
	transient := catchup.Transient(catchup.TroubleOf(err))
	switch {
	case transient && request.DryRun:
		return e.Error(http.StatusServiceUnavailable, err.Error(), nil)
	case transient:
		count = catchup.Count{Partial: true}
	case catchup.TroubleOf(err) != "":
		return e.Error(http.StatusConflict, err.Error(), nil)
	case err != nil:
		return err
	}
	answer := catchUpCount{Count: count.Missing, Partial: count.Partial, From: count.From.UTC(), Started: !request.DryRun}
	if count.Asked.Before(count.From) {
		answer.NotChecked = &catchUpGap{count.Asked.UTC(), count.From.UTC()}
	}
	if !request.DryRun {
		if err := a.CatchUp.Start(ctx, source, since); err != nil {
			return err
		}
	}
	return e.JSON(http.StatusOK, answer)
}

func (a *API) catchUpStatus(e *core.RequestEvent) error {
	source, err := a.SourceInPath(e)
	if err != nil {
		return err
	}
	s, err := catchup.StatusOf(e.Request.Context(), a.Store, source)
	if err != nil {
		return err
	}
	state := catchUpState{
		On: catchup.On(source), Checking: s.Checking(), From: s.Progress.From.UTC(), CompleteUpTo: s.CompleteUpTo().UTC(),
		NotChecked: []catchUpGap{}, Recovered: s.Recovered, Missing: s.Missing.Wanted, GivenUp: s.Lost(),
		Trouble: s.Progress.Trouble.Kind,
	}
	for _, gap := range s.Progress.Gaps {
		state.NotChecked = append(state.NotChecked, catchUpGap{gap.From.UTC(), gap.To.UTC()})
	}
	return e.JSON(http.StatusOK, state)
}
