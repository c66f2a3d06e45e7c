package intake

import (
	"net/http"
	"path"
	"strings"
	"time"

	"onceover/hooks/event/preset"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

// refuse counts a refusal against a source, or with "" against unknown URLs, and returns its answer.
func (h *Handler) refuse(sourceID string, refusal *preset.Refusal) Answer {
	h.Refusals.add(sourceID, storedRefusal(refusal, h.Clock.Now()))
	return refused(refusal)
}

func storedRefusal(refusal *preset.Refusal, at time.Time) store.Refusal {
	return store.Refusal{At: at, Status: refusal.Status, Kind: refusal.Kind, Message: refusal.Message}
}

// refuseUnknown counts a request to a source's former URL against that source. The
// answer does not give the new URL away: it may have been changed to shut someone out.
func (h *Handler) refuseUnknown(slug string) Answer {
	refusal := unknownSource(slug)
	moved := h.Sources.FormerlyAt(slug)
	if moved == nil {
		return h.refuse("", refusal)
	}
	noted := storedRefusal(refusal, h.Clock.Now())
	noted.Message = "The request went to this source's former URL, " + route + "/" + moved.FormerSlug +
		". Give the sender " + moved.Path() + "."
	h.Refusals.add(moved.ID, noted)
	return refused(refusal)
}

// refuseAndHold refuses a request that was read whole, and offers it to the holder.
func (h *Handler) refuseAndHold(
	r *http.Request, source *source.Source, request preset.Request, refusal *preset.Refusal,
) Answer {
	noted := storedRefusal(refusal, request.Now)
	h.Refusals.add(source.ID, noted)
	if h.Held != nil {
		h.Held.offer(refusedRequest{
			source: source, request: request, refusal: noted,
			share: shareOf(source.ID, r, refusal), local: h.whyNotLocal(r) == "",
		}, h.diskLow())
	}
	return refused(refusal)
}

// isVisit reports whether a browser, a link preview or a monitor is only looking at the URL. Refusing that
// loses no event, so it is not counted against the source.
func isVisit(r *http.Request, body []byte) bool {
	looks := r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions
	return looks && len(body) == 0 && (r.URL.RawQuery == "" || r.Header.Get("Upgrade-Insecure-Requests") != "" ||
		strings.HasPrefix(r.Header.Get("Accept"), "text/html,application/xhtml+xml"))
}

// Misdirected answers what looks like a webhook at a URL that is not intake's, and counts it as a refusal.
func (h *Handler) Misdirected(w http.ResponseWriter, r *http.Request) {
	// The path is not repeated, since a sender's URL may hold a token.
	right := route + ", or the URL on the Sources page"
	if source := h.Sources.BySlug(path.Base(r.URL.Path)); source != nil {
		right = source.Path()
	}
	h.refuse("", &preset.Refusal{Status: http.StatusNotFound, Kind: "unknown_source",
		Message: "Events are taken only under /webhook, and this URL begins otherwise. Use " + right + "."}).write(w)
}
