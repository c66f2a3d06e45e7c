package v1

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/store"
)

type heldRequest struct {
	ID         int64     `json:"id"`
	ReceivedAt time.Time `json:"received_at"`
	Status     int       `json:"status"`
	Reason     string    `json:"reason"`
	Size       int       `json:"size"`
}

type heldPage struct {
	Held []heldRequest `json:"held"`
	Next *string       `json:"next"`
}

func (a *API) held(e *core.RequestEvent) error {
	source, err := a.sourceInPath(e)
	if err != nil {
		return err
	}
	limit, after, err := pageOf(e)
	if err != nil {
		return err
	}
	list, err := a.Store.HeldList(e.Request.Context(), source.ID, after, limit+1)
	if err != nil {
		return err
	}
	page := heldPage{Held: []heldRequest{}}
	list, page.Next = cutPage(list, limit, func(last store.Held) string { return strconv.FormatInt(last.ID, 10) })
	for _, h := range list {
		page.Held = append(page.Held, heldRequest{h.ID, h.At, h.Status, h.Message, h.Size})
	}
	return e.JSON(http.StatusOK, page)
}

type heldOutcome struct {
	Passed     int64  `json:"passed"`
	Refused    int64  `json:"refused"`
	Events     int64  `json:"events"`
	Duplicates int64  `json:"duplicates"`
	Copies     int64  `json:"copies"`
	Reason     string `json:"reason,omitempty"`
}

func (a *API) checkHeld(e *core.RequestEvent, request dry) (heldOutcome, error) {
	source, err := a.sourceInPath(e)
	if err != nil {
		return heldOutcome{}, err
	}
	check := a.Holder.CheckAllAgain
	if request.DryRun {
		check = a.Holder.Foresee
	}
	o, err := check(e.Request.Context(), source)
	return heldOutcome{o.Passed, o.Refused, o.Events, o.Duplicates, o.Copies, o.Reason}, err
}

type deleteHeldRequest struct {
	dry
	// Through is from a dry run, and spares the requests that were held since.
	Through *int64 `json:"through"`
}

func (a *API) deleteHeld(e *core.RequestEvent, request deleteHeldRequest) (answer selected, err error) {
	source, err := a.sourceInPath(e)
	if err != nil {
		return answer, err
	}
	ids, err := a.Holder.Through(e.Request.Context(), source, *cmp.Or(request.Through, new(int64(math.MaxInt64))))
	if err != nil || len(ids) == 0 {
		return answer, err
	}
	answer = selected{int64(len(ids)), ids[len(ids)-1]}
	if !request.DryRun {
		answer.Count, err = a.Holder.DeleteThrough(e.Request.Context(), source, answer.Through)
	}
	return answer, err
}
