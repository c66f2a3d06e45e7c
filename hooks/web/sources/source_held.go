package sources

import (
	"cmp"
	"log/slog"
	"math"
	"strconv"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/operate/retention"
	"onceover/hooks/receive/intake"
	"onceover/hooks/source"
	"onceover/hooks/store"
	"onceover/hooks/web"
	"onceover/views"
	view "onceover/views/sources"
)

const heldPerPage = 50

func heldPath(source *source.Source) string { return "/sources/" + source.ID + "/held" }

// idIn reads a held request's id. Any other text gives 0, which none has.
func idIn(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

func (p *Pages) heldDays() int { return retention.HeldDays(p.Retention.Days()) }

func (p *Pages) heldList(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	ctx := e.Request.Context()
	totals, err := p.Store.Totals(ctx)
	if err != nil {
		return err
	}
	page := view.HeldList{
		Source: source, Days: p.heldDays(), HasEdges: p.Relay != nil, LastUnheld: totals.Of(source.ID).LastUnheld,
		Before: idIn(e.Request.URL.Query().Get("before")),
	}
	page.Count, err = p.Store.HeldCount(ctx, source.ID)
	if err != nil {
		return err
	}
	page.Requests, err = p.Store.HeldList(ctx, source.ID, page.Before, heldPerPage+1)
	if err != nil {
		return err
	}
	page.More = len(page.Requests) > heldPerPage
	if page.More {
		page.Requests = page.Requests[:heldPerPage]
	}
	return p.Show(e, view.HeldRequests(page))
}

func (p *Pages) heldOf(e *core.RequestEvent) (*source.Source, store.HeldRequest, error) {
	source, err := p.sourceOf(e)
	if err != nil {
		return nil, store.HeldRequest{}, err
	}
	held, err := p.Store.HeldRequest(e.Request.Context(), source.ID, idIn(e.Request.PathValue("held")))
	if err == nil && held.Pasted {
		err = store.ErrNotFound
	}
	return source, held, err
}

func (p *Pages) heldRequest(e *core.RequestEvent) error {
	source, held, err := p.heldOf(e)
	if err != nil {
		return err
	}
	page := view.HeldPage{
		Source: source, Held: held.Held, Days: p.heldDays(), Request: shownRequest(source, held.Head, held.Body),
	}
	if page.Foreseen, err = p.Intake.Held.ForeseeSome(e.Request.Context(), source, held.ID); err != nil {
		return err
	}
	return p.Show(e, view.HeldRequest(page))
}

// shownRequest hides secrets from admins too: a refused request may carry the
// right token, and no saved secret is ever shown again.
func shownRequest(source *source.Source, head inbound.Head, body []byte) (shown view.ShownRequest) {
	shown.Head = redact.ShowHead(redact.Head(head.Method, head.Path, head.Query, head.Header(), source.Credentials()))
	shown.Body, shown.Cut = redact.Show(readKept(source, shown.Head, body), web.ShownBytes)
	shown.Body = source.HideSecrets(shown.Body)
	return shown
}

// readKept reads a body, without the values of the source's further secret keys.
func readKept(source *source.Source, head inbound.Head, body []byte) payload.Body {
	header := head.Header()
	sent := payload.Sent{
		Bytes: body, ContentType: header.Get("Content-Type"),
		Encoding: payload.Encoding(header), Query: head.Query, Header: header,
	}
	read := sent.Read(payload.Room{Limit: intake.MaxHeldBody})
	read.Doc = redact.Keys(read.Doc, source.Preset.SecretKeys(source.Options))
	return read
}

func (p *Pages) checkHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	id := idIn(e.Request.PathValue("held"))
	foreseen, err := p.Intake.Held.ForeseeSome(e.Request.Context(), source, id)
	if err == nil && mustAsk(e, foreseen) {
		return p.confirmCopies(e, source, foreseen)
	}
	outcome, err := p.Intake.Held.CheckAgain(e.Request.Context(), source, id)
	return p.checkedAgain(e, source, outcome, err)
}

func (p *Pages) checkAllHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	foreseen, err := p.Intake.Held.Foresee(e.Request.Context(), source)
	if err == nil && mustAsk(e, foreseen) {
		return p.confirmCopies(e, source, foreseen)
	}
	outcome, err := p.Intake.Held.CheckAllAgain(e.Request.Context(), source)
	return p.checkedAgain(e, source, outcome, err)
}

// mustAsk reports whether a check would store more copies than the admin has agreed to.
func mustAsk(e *core.RequestEvent, foreseen intake.Outcome) bool {
	return foreseen.Copies > idIn(e.Request.URL.Query().Get("copies"))
}

func (p *Pages) confirmCopies(e *core.RequestEvent, source *source.Source, foreseen intake.Outcome) error {
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Store " + views.Count(foreseen.Copies, "repeat") + " as new?",
		Explanation: "Checking would store " + views.Count(foreseen.Events, "event") + ", " +
			strconv.FormatInt(foreseen.Copies, 10) +
			" of them with an id that was seen before, since this source takes such repeats as new events. If they are the sender’s retries of a refused request, delete them first, or change when repeats count as duplicates.",
		Button: "Store " + views.Count(foreseen.Events, "event"), Back: heldPath(source),
		Action: e.Request.URL.Path + "?copies=" + strconv.FormatInt(foreseen.Copies, 10),
	}))
}

// checkedAgain says what came of a check, also of one that failed on the way.
func (p *Pages) checkedAgain(e *core.RequestEvent, source *source.Source, outcome intake.Outcome, err error) error {
	if err != nil {
		slog.Error("could not check held requests again", "source", source.Slug, "error", err)
	}
	tone, text := view.CheckedAgain(outcome, err != nil)
	return p.Done(e, heldPath(source), tone, text)
}

func (p *Pages) confirmDeleteHeld(e *core.RequestEvent) error {
	source, _, err := p.heldOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Delete this held request?", Button: "Delete", Danger: true,
		Explanation: "It was never stored as an event, and can then no longer be checked again. This cannot be undone.",
		Action:      e.Request.URL.Path, Back: heldPath(source),
	}))
}

func (p *Pages) deleteHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	deleted, err := p.Intake.Held.Delete(e.Request.Context(), source, idIn(e.Request.PathValue("held")))
	if err != nil {
		return err
	}
	return p.deletedHeld(e, source, deleted)
}

func (p *Pages) confirmDeleteAllHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	ids, err := p.Store.HeldIDs(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return p.Done(e, heldPath(source), views.Plain, "No request is held.")
	}
	return p.Show(e, views.Confirm(views.Confirmation{
		Question: "Delete " + views.Count(int64(len(ids)), "held request") + "?", Button: "Delete", Danger: true,
		Explanation: "What " + source.Title() + " refused was never stored as events, and can then no longer be checked again. This cannot be undone.",
		Action:      e.Request.URL.Path + "?through=" + strconv.FormatInt(ids[len(ids)-1], 10), Back: heldPath(source),
	}))
}

func (p *Pages) deleteAllHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	// The confirmation names the last request that it counted.
	last := cmp.Or(idIn(e.Request.URL.Query().Get("through")), math.MaxInt64)
	deleted, err := p.Intake.Held.DeleteThrough(e.Request.Context(), source, last)
	if err != nil {
		return err
	}
	return p.deletedHeld(e, source, deleted)
}

func (p *Pages) deletedHeld(e *core.RequestEvent, source *source.Source, deleted int64) error {
	if deleted == 0 {
		return p.Done(e, heldPath(source), views.Plain, "There was nothing left to delete.")
	}
	return p.Done(e, heldPath(source), views.Good, "Deleted "+views.Count(deleted, "held request")+".")
}
