package sources

import (
	"cmp"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/pocketbase/pocketbase/core"

	"onceover/hooks/access/audit"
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
	page := view.HeldList{Source: source, Days: p.heldDays(), HasEdges: p.Relay != nil, LastUnheld: totals.Of(source.ID).LastUnheld,
		Before: idIn(e.Request.URL.Query().Get("before"))}
	if page.Count, err = p.Store.HeldCount(ctx, source.ID); err != nil {
		return err
	}
	if page.Requests, err = p.Store.HeldList(ctx, source.ID, page.Before, heldPerPage+1); err != nil {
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
	page := view.HeldPage{Source: source, Held: held.Held, Days: p.heldDays(), Request: shownRequest(source, held.Head, held.Body)}
	if arrival, refusal := p.Intake.Held.Judge(source, held); refusal != nil {
		page.StillRefused = refusal.Message
	} else {
		page.Events = arrival.Events
	}
	return p.Show(e, view.HeldRequest(page))
}

// shownRequest hides secrets from admins too: a refused request may carry the
// right token, and no saved secret is ever shown again.
func shownRequest(source *source.Source, head inbound.Head, body []byte) (shown view.ShownRequest) {
	shown.Head = redact.ShowHead(redact.Head(head.Method, head.Query, head.Header(), source.Credentials()))
	shown.Body, shown.Cut = redact.Show(readKept(source, shown.Head, body), web.ShownBytes)
	shown.Body = withoutSecrets(source, shown.Body)
	return shown
}

// readKept reads a body, without the values of the source's further secret keys.
func readKept(source *source.Source, head inbound.Head, body []byte) payload.Body {
	header := head.Header()
	sent := payload.Sent{Bytes: body, ContentType: header.Get("Content-Type"), Encoding: payload.Encoding(header), Query: head.Query, Header: header}
	read := sent.Read(payload.Room{Limit: intake.MaxHeldBody})
	read.Doc = redact.Keys(read.Doc, source.Preset.SecretKeys(source.Options))
	return read
}

// withoutSecrets hides a source's own secrets, which a sender may put under any key.
func withoutSecrets(source *source.Source, text string) string {
	for _, secret := range []string{source.Secret, source.PreviousSecret} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, redact.Hidden)
		}
	}
	return text
}

func (p *Pages) checkHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	return p.checkAgain(e, source, []int64{idIn(e.Request.PathValue("held"))})
}

func (p *Pages) checkAllHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	ids, err := p.Store.HeldIDs(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	return p.checkAgain(e, source, ids)
}

func (p *Pages) checkAgain(e *core.RequestEvent, source *source.Source, ids []int64) error {
	outcome, err := p.Intake.Held.CheckAgain(e.Request.Context(), source, ids)
	if err != nil {
		slog.Error("could not check held requests again", "source", source.Slug, "error", err)
	}
	audit.Detail(e, views.Count(int64(len(ids)), "request"))
	tone, text := view.CheckedAgain(outcome, err != nil)
	return p.Done(e, heldPath(source), tone, text)
}

func (p *Pages) confirmDeleteHeld(e *core.RequestEvent) error {
	source, _, err := p.heldOf(e)
	if err != nil {
		return err
	}
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Delete this held request?", Button: "Delete", Danger: true,
		Explanation: "It was never stored as an event, and can then no longer be checked again. This cannot be undone.",
		Action:      e.Request.URL.Path, Back: heldPath(source)}))
}

func (p *Pages) deleteHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	return p.dropHeld(e, source, []int64{idIn(e.Request.PathValue("held"))})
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
	return p.Show(e, views.Confirm(views.Confirmation{Question: "Delete " + views.Count(int64(len(ids)), "held request") + "?", Button: "Delete", Danger: true,
		Explanation: "What " + source.Title() + " refused was never stored as events, and can then no longer be checked again. This cannot be undone.",
		Action:      e.Request.URL.Path + "?through=" + strconv.FormatInt(ids[len(ids)-1], 10), Back: heldPath(source)}))
}

func (p *Pages) deleteAllHeld(e *core.RequestEvent) error {
	source, err := p.sourceOf(e)
	if err != nil {
		return err
	}
	ids, err := p.Store.HeldIDs(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	// Requests that were held after the confirmation was shown are not deleted.
	through := idIn(e.Request.URL.Query().Get("through"))
	return p.dropHeld(e, source, slices.DeleteFunc(ids, func(id int64) bool { return id > cmp.Or(through, id) }))
}

func (p *Pages) dropHeld(e *core.RequestEvent, source *source.Source, ids []int64) error {
	deleted, err := p.Intake.Held.Delete(e.Request.Context(), source.ID, ids)
	if err != nil {
		return err
	}
	if deleted == 0 {
		return p.Done(e, heldPath(source), views.Plain, "There was nothing left to delete.")
	}
	audit.Detail(e, views.Count(deleted, "request"))
	return p.Done(e, heldPath(source), views.Good, "Deleted "+views.Count(deleted, "held request")+".")
}
