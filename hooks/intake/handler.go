// Package intake is the way from a sender's request to its answer: the webhook
// route, its limits, and the committer that makes events durable.
package intake

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"onceover/hooks/clock"
	"onceover/hooks/inbound"
	"onceover/hooks/memory"
	"onceover/hooks/preset"
	"onceover/hooks/store"
)

const route = "/webhook"

// Sink makes arrivals durable: the committer, or on an edge the stream.
type Sink interface {
	// Accept returns a receipt without Err only once the arrival is durable. A
	// sink that cannot know duplicates leaves Deliveries nil. ctx ends when the
	// sender hangs up, which must not stop the write.
	Accept(ctx context.Context, arrival *inbound.Arrival) store.Receipt
}

// Handler answers senders.
type Handler struct {
	Sources  *Sources
	Sink     Sink
	Refusals *Refusals
	// Held is nil on an edge, which holds nothing.
	Held   *Holder
	Memory *memory.Budget
	Clock  *clock.Clock
	// SaveKey gives a source the secret that its sender chose. It is nil on an edge.
	SaveKey func(sourceID, key string) error
	// PublicURL is the address that senders use; nil means the request's own.
	PublicURL *url.URL
	// Observe, when set, is told each answer's status and how long it took.
	Observe func(status int, took time.Duration)
	// DiskLow, when set, reports whether what is left of the disk is kept for the sources that check their senders.
	DiskLow func() bool
}

// Before serves /webhook and what lies under it, and passes the rest to next.
// Standing before PocketBase's router keeps senders' tokens out of its activity
// log, and saves its copy of every body.
func (h *Handler) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slug, ok := slugOf(r.URL.Path)
		if !ok {
			next.ServeHTTP(w, r)
			return
		}
		started := time.Now()
		allowRead(w, stallTimeout)
		answer, read := h.serve(w, r, slug)
		// net/http itself discards a small body, and keeps the connection.
		if !read && (r.ContentLength < 0 || r.ContentLength > freeBytes) {
			w.Header().Set("Connection", "close")
			defer discard(w, r)
		}
		answer.write(w)
		if h.Observe != nil {
			h.Observe(answer.Status, time.Since(started))
		}
	})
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

func slugOf(path string) (string, bool) {
	if len(path) < len(route) || !strings.EqualFold(path[:len(route)], route) {
		return "", false
	}
	rest := path[len(route):]
	if rest != "" && rest[0] != '/' {
		return "", false
	}
	if slug := strings.Trim(rest, "/"); slug != "" {
		return slug, true
	}
	return store.DefaultSlug, true
}

// serve also reports whether the whole body was read.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request, slug string) (answer Answer, read bool) {
	source := h.Sources.BySlug(slug)
	switch {
	case source == nil && !h.Sources.Loaded():
		return h.refuse("", unavailable("The sources are not loaded yet.")), false
	case source == nil && h.Sources.LeftOut(slug):
		return h.refuse("", unavailable("This node does not know this source's preset or options. It needs the main node's release.")), false
	case source == nil:
		return h.refuseUnknown(slug), false
	case source.Archived:
		return h.refuse(source.ID, archivedSource(slug)), false
	case h.DiskLow != nil && h.DiskLow() && source.Open():
		return h.refuse(source.ID, unavailable("The disk is nearly full, and what is left is kept for sources that have a secret.")), false
	}
	body, held, refusal := h.readBody(w, r)
	defer h.Memory.Release(held)
	if refusal != nil {
		return h.refuse(source.ID, refusal), false
	}
	request := preset.Request{Method: r.Method, URL: h.senderURL(r), Header: r.Header, Body: body, Now: h.Clock.Now()}
	if r.Header["Content-Encoding"] != nil {
		var release func()
		request.Room, release = h.roomToUnpack()
		defer release()
	}
	if answer, refusal = h.receive(r.Context(), source, request, ""); refusal != nil {
		if isVisit(r, body) {
			return refused(refusal), true
		}
		return h.hold(r, source, request, refusal), true
	}
	return answer, true
}

// refuseUnknown counts a request to a source's former URL against that source. The
// answer does not give the new URL away: it may have been changed to shut someone out.
func (h *Handler) refuseUnknown(slug string) Answer {
	refusal := unknownSource(slug)
	moved := h.Sources.formerlyAt(slug)
	if moved == nil {
		return h.refuse("", refusal)
	}
	h.Refusals.add(moved.ID, store.Refusal{At: h.Clock.Now(), Status: refusal.Status, Kind: refusal.Kind,
		Message: "The request went to this source's former URL, " + route + "/" + moved.FormerSlug + ". Give the sender " + moved.Path() + "."})
	return refused(refusal)
}

// isVisit holds when a browser, a link preview or a monitor only looks at the URL.
// No event is lost by refusing that, so it says nothing about the source.
func isVisit(r *http.Request, body []byte) bool {
	looks := r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions
	return looks && len(body) == 0 && (r.URL.RawQuery == "" || r.Header.Get("Upgrade-Insecure-Requests") != "" ||
		strings.HasPrefix(r.Header.Get("Accept"), "text/html,application/xhtml+xml"))
}

// hold refuses a request that was read whole, and offers it to the holder.
func (h *Handler) hold(r *http.Request, source *Source, request preset.Request, refusal *preset.Refusal) Answer {
	noted := store.Refusal{At: request.Now, Status: refusal.Status, Kind: refusal.Kind, Message: refusal.Message}
	h.Refusals.add(source.ID, noted)
	if h.Held != nil {
		h.Held.offer(refusedRequest{source: source, request: request, refusal: noted, share: shareOf(source.ID, r, refusal)}, h.DiskLow != nil && h.DiskLow())
	}
	return refused(refusal)
}

// receive verifies a request, and stores its events. It leaves the counting of a refusal to its caller.
func (h *Handler) receive(ctx context.Context, source *Source, request preset.Request, replayedBy string) (Answer, *preset.Refusal) {
	settings := source.settings(request.Now)
	// An edge does not know when a source was saved, and takes no key either way.
	settings.SettingUp = h.SaveKey == nil || request.Now.Sub(source.UpdatedAt).Abs() < preset.SetUpTime
	result, refusal := source.Kind.Receive(request, settings)
	if refusal == nil && result.Key != "" {
		refusal = h.saveKey(source, result.Key)
	}
	if refusal != nil {
		return Answer{}, refusal
	}
	if len(result.Events) == 0 {
		return accepted(result, store.Receipt{Deliveries: []store.DeliveryKey{}}), nil
	}
	// Only what passed the check counts, so strangers cannot use up a sender's share.
	if replayedBy == "" {
		if refusal := source.admit(request.Now); refusal != nil {
			return Answer{}, refusal
		}
	}
	arrival := source.arrival(request, result)
	arrival.ReplayedBy = replayedBy
	return h.accept(ctx, source, arrival, result), nil
}

// arrival is what is stored of a request that the source has accepted.
func (s *Source) arrival(request preset.Request, result preset.Result) *inbound.Arrival {
	return &inbound.Arrival{
		SourceID:       s.ID,
		ReceivedAt:     request.Now,
		ContentType:    contentType(request.Header),
		Head:           result.Head,
		Envelope:       result.Envelope,
		Events:         result.Events,
		Checked:        result.Checked,
		PreviousSecret: result.Secret > 0,
		Window:         storedWindow(result.Window),
	}
}

// storedWindow gives a preset's window as an arrival has it, where 0 means for ever.
func storedWindow(window time.Duration) time.Duration {
	switch window {
	case preset.Forever:
		return 0
	case 0:
		return inbound.NoDuplicates
	}
	return window
}

func (h *Handler) accept(ctx context.Context, source *Source, arrival *inbound.Arrival, result preset.Result) Answer {
	receipt := h.Sink.Accept(ctx, arrival)
	switch {
	case errors.Is(receipt.Err, store.ErrSourceGone):
		return h.refuse("", unknownSource(source.Slug))
	case receipt.Err != nil:
		return h.refuse(source.ID, unavailable("The event could not be stored just now."))
	}
	return accepted(result, receipt)
}

func (h *Handler) refuse(sourceID string, refusal *preset.Refusal) Answer {
	h.Refusals.add(sourceID, store.Refusal{At: h.Clock.Now(), Status: refusal.Status, Kind: refusal.Kind, Message: refusal.Message})
	return refused(refusal)
}

// contentType is the header, bounded: it is stored with every event of a batch.
func contentType(header http.Header) string {
	const limit = 256
	value := header.Get("Content-Type")
	return value[:min(len(value), limit)]
}

// senderURL is the URL as the sender wrote it, which some senders sign.
func (h *Handler) senderURL(r *http.Request) *url.URL {
	u := *r.URL
	base := BaseURL(h.PublicURL, r)
	u.Scheme, u.Host = base.Scheme, base.Host
	if u.Path = base.Path + u.Path; u.RawPath != "" {
		u.RawPath = base.Path + u.RawPath
	}
	return &u
}

// BaseURL is the public URL or, with none, the address that r was sent to.
func BaseURL(public *url.URL, r *http.Request) url.URL {
	if public != nil {
		return *public
	}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		return url.URL{Scheme: "https", Host: r.Host}
	}
	return url.URL{Scheme: "http", Host: r.Host}
}
