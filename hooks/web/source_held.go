package web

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
	"onceover/views"
)

const heldPerPage = 50

func heldPath(source *source.Source) string { return "/sources/" + source.ID + "/held" }

// idIn reads a held request's id. Any other text gives 0, which none has.
func idIn(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

func (s *Site) heldDays() int { return retention.HeldDays(s.Retention.Days()) }

func (s *Site) heldList(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	ctx := e.Request.Context()
	totals, err := s.Store.Totals(ctx)
	if err != nil {
		return err
	}
	page := views.HeldList{Source: source, Days: s.heldDays(), HasEdges: s.Relay != nil, LastUnheld: totals.Of(source.ID).LastUnheld,
		Before: idIn(e.Request.URL.Query().Get("before"))}
	if page.Count, err = s.Store.HeldCount(ctx, source.ID); err != nil {
		return err
	}
	if page.Requests, err = s.Store.HeldList(ctx, source.ID, page.Before, heldPerPage+1); err != nil {
		return err
	}
	if page.More = len(page.Requests) > heldPerPage; page.More {
		page.Requests = page.Requests[:heldPerPage]
	}
	return s.show(e, views.HeldRequests(page))
}

func (s *Site) heldOf(e *core.RequestEvent) (*source.Source, store.HeldRequest, error) {
	source, err := s.sourceOf(e)
	if err != nil {
		return nil, store.HeldRequest{}, err
	}
	held, err := s.Store.HeldRequest(e.Request.Context(), source.ID, idIn(e.Request.PathValue("held")))
	if err == nil && held.Pasted {
		err = store.ErrNotFound
	}
	return source, held, err
}

func (s *Site) heldRequest(e *core.RequestEvent) error {
	source, held, err := s.heldOf(e)
	if err != nil {
		return err
	}
	page := views.HeldPage{Source: source, Held: held.Held, Days: s.heldDays(), Request: shownRequest(source, held.Head, held.Body)}
	if arrival, refusal := s.Intake.Held.Judge(source, held); refusal != nil {
		page.StillRefused = refusal.Message
	} else {
		page.Events = arrival.Events
	}
	return s.show(e, views.HeldRequest(page))
}

// shownRequest hides secrets from admins too: a refused request may carry the
// right token, and no saved secret is ever shown again.
func shownRequest(source *source.Source, head inbound.Head, body []byte) (shown views.ShownRequest) {
	shown.Head = redact.ShowHead(redact.Head(head.Method, head.Query, head.Header(), source.Credentials()))
	shown.Body, shown.Cut = redact.Show(readKept(source, shown.Head, body), shownBytes)
	shown.Body = withoutSecrets(source, shown.Body)
	return shown
}

// readKept reads a body, without the values of the source's further secret keys.
func readKept(source *source.Source, head inbound.Head, body []byte) payload.Body {
	header := head.Header()
	sent := payload.Sent{Bytes: body, ContentType: header.Get("Content-Type"), Encoding: payload.Encoding(header), Query: head.Query, Header: header}
	read := sent.Read(payload.Room{Limit: intake.MaxHeldBody})
	read.Doc = redact.Keys(read.Doc, source.Kind.SecretKeys(source.Options))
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

func (s *Site) checkHeld(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	return s.checkAgain(e, source, []int64{idIn(e.Request.PathValue("held"))})
}

func (s *Site) checkAllHeld(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	ids, err := s.Store.HeldIDs(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	return s.checkAgain(e, source, ids)
}

func (s *Site) checkAgain(e *core.RequestEvent, source *source.Source, ids []int64) error {
	outcome, err := s.Intake.Held.CheckAgain(e.Request.Context(), source, ids)
	if err != nil {
		slog.Error("could not check held requests again", "source", source.Slug, "error", err)
	}
	audit.Detail(e, views.Count(int64(len(ids)), "request"))
	tone, text := views.CheckedAgain(outcome, err != nil)
	return s.done(e, heldPath(source), tone, text)
}

func (s *Site) confirmDeleteHeld(e *core.RequestEvent) error {
	source, _, err := s.heldOf(e)
	if err != nil {
		return err
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete this held request?", Button: "Delete", Danger: true,
		Explanation: "It was never stored as an event, and can then no longer be checked again. This cannot be undone.",
		Action:      e.Request.URL.Path, Back: heldPath(source)}))
}

func (s *Site) deleteHeld(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	return s.dropHeld(e, source, []int64{idIn(e.Request.PathValue("held"))})
}

func (s *Site) confirmDeleteAllHeld(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	ids, err := s.Store.HeldIDs(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	if len(ids) == 0 {
		return s.done(e, heldPath(source), views.Plain, "No request is held.")
	}
	return s.show(e, views.Confirm(views.Confirmation{Question: "Delete " + views.Count(int64(len(ids)), "held request") + "?", Button: "Delete", Danger: true,
		Explanation: "What " + source.Title() + " refused was never stored as events, and can then no longer be checked again. This cannot be undone.",
		Action:      e.Request.URL.Path + "?through=" + strconv.FormatInt(ids[len(ids)-1], 10), Back: heldPath(source)}))
}

func (s *Site) deleteAllHeld(e *core.RequestEvent) error {
	source, err := s.sourceOf(e)
	if err != nil {
		return err
	}
	ids, err := s.Store.HeldIDs(e.Request.Context(), source.ID)
	if err != nil {
		return err
	}
	// Requests that were held after the confirmation was shown are not deleted.
	through := idIn(e.Request.URL.Query().Get("through"))
	return s.dropHeld(e, source, slices.DeleteFunc(ids, func(id int64) bool { return id > cmp.Or(through, id) }))
}

func (s *Site) dropHeld(e *core.RequestEvent, source *source.Source, ids []int64) error {
	deleted, err := s.Intake.Held.Delete(e.Request.Context(), source.ID, ids)
	if err != nil {
		return err
	}
	if deleted == 0 {
		return s.done(e, heldPath(source), views.Plain, "There was nothing left to delete.")
	}
	audit.Detail(e, views.Count(deleted, "request"))
	return s.done(e, heldPath(source), views.Good, "Deleted "+views.Count(deleted, "held request")+".")
}
