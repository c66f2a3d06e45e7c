// Package intake is the way from a sender's request to its answer: the webhook
// route, its limits, and the committer that makes events durable.
package intake

import (
	"context"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/preset"
	"onceover/hooks/platform/clock"
	"onceover/hooks/platform/memory"
	"onceover/hooks/source"
	"onceover/hooks/store"
)

const route = "/webhook"

// Sink makes arrivals durable. It is the [Committer] on the main node, and the relay's publisher on an edge.
type Sink interface {
	// Accept returns a receipt without Err only once the arrival is durable. A
	// sink that cannot know duplicates leaves Deliveries nil. ctx ends when the
	// sender hangs up, which must not stop the write.
	Accept(ctx context.Context, arrival *inbound.Arrival) store.Receipt
}

// Handler answers senders.
type Handler struct {
	Sources  *source.Set
	Sink     Sink
	Refusals *Refusals
	// App is nil on an edge and on a standby, which give the fallback in place of an app's own answer.
	App App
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
	// DiskLow, when set, reports whether the disk is nearly full.
	// Sources with no secret are then refused.
	DiskLow func() bool

	parsers parsers
	batched atomic.Int64 // the events of batches that are parsed and not answered yet
}

// Before returns a handler that serves /webhook and what lies under it, and passes every other request to
// next. Coming before PocketBase's router keeps senders' tokens out of its activity log, and saves its
// copy of every body.
func (h *Handler) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slug, subPath, ok := splitPath(r.URL.EscapedPath())
		if !ok {
			next.ServeHTTP(w, r)
			return
		}
		stopwatch := clock.Start()
		allowRead(w, stallTimeout)
		answer, read := h.serve(w, r, slug, subPath)
		if answer.question != nil { // by now the request holds no memory, so a hanging app keeps none from others
			answer = h.askApp(answer, r)
		}
		// net/http itself discards a small body, and keeps the connection.
		if !read && (r.ContentLength < 0 || r.ContentLength > freeBytes) {
			w.Header().Set("Connection", "close")
			defer discard(w, r)
		}
		answer.write(w)
		if h.Observe != nil {
			h.Observe(answer.Status, stopwatch.Elapsed())
		}
	})
}

// serve takes one request from its slug to its answer: it finds the source, reads the body and calls
// receive. read is false if the request was refused before its whole body was read.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request, slug, subPath string) (answer Answer, read bool) {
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
	case h.diskLow() && source.Unchecked():
		return h.refuse(source.ID, unavailable("The disk is nearly full, and what is left is kept for sources that have a secret.")), false
	}
	body, reserved, refusal := h.readBody(w, r)
	defer h.Memory.Release(reserved)
	if refusal != nil {
		return h.refuse(source.ID, refusal), false
	}
	request := preset.Request{
		Method: r.Method, URL: h.senderURL(r), SubPath: subPath, Header: r.Header, Body: body, Now: h.Clock.Now(),
	}
	// HEAD carries no event, and is how a monitor sees that the URL exists.
	if source.Closed() && r.Method != http.MethodHead {
		if why := h.whyNotLocal(r); why != "" {
			refusal = closedSource(source, why)
		}
	}
	if refusal == nil {
		answer, refusal = h.receive(r.Context(), source, request, "")
	}
	if refusal != nil {
		if isVisit(r, body) {
			return refused(refusal), true
		}
		return h.refuseAndHold(r, source, request, refusal), true
	}
	return answer, true
}

func (h *Handler) diskLow() bool { return h.DiskLow != nil && h.DiskLow() }
