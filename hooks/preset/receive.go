package preset

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"onceover/hooks/inbound"
	"onceover/hooks/payload"
	"onceover/hooks/redact"
)

// Request is what a sender sent.
type Request struct {
	Method string
	// URL is the public URL as the sender used it, with its query. It must not be nil.
	URL    *url.URL
	Header http.Header
	Body   []byte
	Now    time.Time
}

// Reply is an answer whose shape the sender dictates.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Result is an accepted request.
type Result struct {
	// Events is empty for a handshake and for an empty batch.
	Events []Event
	Batch  bool
	// Reply, when not nil, is sent instead of the usual JSON once Events are stored.
	Reply *Reply
	// Secret is the index of the secret that matched.
	Secret int
	// Checked is false when the source is open.
	Checked  bool
	Head     inbound.Head
	Envelope inbound.Envelope // nil unless Batch
}

// Receive checks a request and finds its events. The signature is checked on the
// raw bytes before the body is read, so a forged request cannot use up an id.
// Time and memory are linear in the body's size.
func (p *Preset) Receive(r Request, s Settings) (Result, *Refusal) {
	if r.Method != http.MethodPost && !slices.Contains(p.methods, r.Method) {
		return Result{}, refuse(http.StatusMethodNotAllowed, KindMethod, "this URL takes events by POST, not %s", payload.Line(r.Method, 20))
	}
	open := p.IsOpen(s)
	if !open && !s.hasSecret() {
		return Result{}, refuse(http.StatusUnauthorized, KindNoSecret, "this source has no secret yet, so it refuses everything; fill in its %q", p.SecretLabel)
	}
	if p.handshake != nil {
		if reply, refusal := p.handshake(r, s); reply != nil || refusal != nil {
			return Result{Reply: reply}, refusal
		}
	}
	matched := 0
	if !open {
		var refusal *Refusal
		if matched, refusal = p.matchSecret(r, s); refusal != nil {
			return Result{}, refusal
		}
	}
	result, refusal := p.read(p, r, s.Options)
	if refusal != nil {
		return Result{}, refusal
	}
	result.Secret, result.Checked = matched, !open
	result.Head = redact.Head(r.Method, r.URL.RawQuery, r.Header, redact.Credentials{Header: s.Options.Header, Secrets: s.Secrets})
	if retry := retryFromHeaders(r.Header); retry != "" {
		for i := range result.Events {
			result.Events[i].Retry = retry
		}
	}
	return result, nil
}

// matchSecret tries every secret. A timestamp is only refused under a matching
// signature, so that refusal says more than another secret's mismatch.
func (p *Preset) matchSecret(r Request, s Settings) (int, *Refusal) {
	var reason *Refusal
	for i, secret := range s.Secrets {
		if secret == "" {
			continue
		}
		refusal := p.verify(r, s.Options, secret)
		if refusal == nil {
			return i, nil
		}
		if reason == nil || refusal.Kind == KindTimestamp {
			reason = refusal
		}
	}
	return 0, reason
}

// textReply answers 200 with text that may come from the request, so browsers must not sniff it.
func textReply(text string) *Reply {
	header := http.Header{"Content-Type": {"text/plain; charset=utf-8"}, "X-Content-Type-Options": {"nosniff"}}
	return &Reply{Status: http.StatusOK, Header: header, Body: []byte(text)}
}
