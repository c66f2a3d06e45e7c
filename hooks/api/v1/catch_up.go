package v1

import (
	"net/http"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/platform/clock"
	"onceover/hooks/receive/catchup"
)

type catchUpRequest struct {
	dry
	Since string `json:"since"`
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

func (a *API) startCatchUp(e *core.RequestEvent, request catchUpRequest) (answer catchUpCount, err error) {
	source, err := a.sourceInPath(e)
	if err != nil {
		return answer, err
	}
	since, err := clock.ParseMoment("since", request.Since, a.Store.Clock.Now().UTC())
	if err != nil {
		return answer, e.BadRequestError(err.Error(), nil)
	}
	ctx := e.Request.Context()
	count, err := a.CatchUp.Count(ctx, source, since)
	// A sender that is busy or down is no reason not to start: the check waits for it.
	transient := catchup.Transient(catchup.TroubleOf(err))
	switch {
	case transient && request.DryRun:
		return answer, e.Error(http.StatusServiceUnavailable, err.Error(), nil)
	case transient:
		count = catchup.Count{Partial: true}
	case catchup.TroubleOf(err) != "":
		return answer, e.Error(http.StatusConflict, err.Error(), nil)
	case err != nil:
		return answer, err
	}
	answer = catchUpCount{Count: count.Missing, Partial: count.Partial, From: count.From.UTC(), Started: !request.DryRun}
	if count.Asked.Before(count.From) {
		answer.NotChecked = &catchUpGap{count.Asked.UTC(), count.From.UTC()}
	}
	if request.DryRun {
		return answer, nil
	}
	return answer, a.CatchUp.Start(ctx, source, since)
}

func (a *API) catchUpStatus(e *core.RequestEvent) error {
	source, err := a.sourceInPath(e)
	if err != nil {
		return err
	}
	s, err := catchup.StatusOf(e.Request.Context(), a.Store, source)
	if err != nil {
		return err
	}
	return e.JSON(http.StatusOK, catchUpStateOf(s))
}

func catchUpStateOf(s catchup.Status) catchUpState {
	state := catchUpState{
		On: catchup.On(s.Source), Checking: s.Checking(), From: s.Progress.From.UTC(), CompleteUpTo: s.CompleteUpTo().UTC(),
		NotChecked: []catchUpGap{}, Recovered: s.Recovered, Missing: s.Missing.Wanted, GivenUp: s.Lost(),
		Trouble: s.Progress.Trouble.Kind,
	}
	for _, gap := range s.Progress.Gaps {
		state.NotChecked = append(state.NotChecked, catchUpGap{gap.From.UTC(), gap.To.UTC()})
	}
	return state
}
