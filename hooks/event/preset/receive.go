package preset

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
)

// Request is what a sender sent.
type Request struct {
	Method string
	// URL is the public URL as the sender used it, with its query. It must not be nil.
	URL *url.URL
	// SubPath is the end of URL's path, as [inbound.Head] has it.
	SubPath string
	Header  http.Header
	Body    []byte
	Now     time.Time
	// Room bounds what Body may unpack to once it has passed its check. Without one, that is 1 MiB.
	Room payload.Room

	// These two are set once the request has passed its check.
	credentials redact.Credentials
	unpacked    *payload.Body // nil without a Content-Encoding

	fetcher Fetcher // from the settings, during Receive
}

// Result is an accepted request.
type Result struct {
	// Events is empty for a handshake and for an empty batch.
	Events []inbound.Event
	Batch  bool
	// Reply, when not nil, is sent instead of the usual JSON once Events are stored.
	Reply *Reply
	// Question says how an app would answer the request. It is nil for a batch, and for a request with no event.
	Question *Question
	// Window is how long a repeat of these events counts as a duplicate: see [Preset.Window].
	Window time.Duration
	// Key, when not empty, is the secret that the sender chose. Save it as the source's before answering.
	Key string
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
	p = p.With(s.Options)
	r.fetcher = s.Fetcher
	carriesEvents := p.carriesEvents(r.Method)
	if !carriesEvents && slices.Contains(p.probes, r.Method) {
		return Result{Reply: textReply("")}, nil
	}
	if !carriesEvents && !slices.ContainsFunc(p.handshakes, func(h handshake) bool { return h.method == r.Method }) {
		return Result{}, wrongMethod(r)
	}
	if result, refusal, offered := p.takeKey(r, s); offered {
		return result, refusal
	}
	if !p.IsOpen(s) && !s.hasSecret() {
		return Result{}, refuse(http.StatusUnauthorized, KindNoSecret, "this source has no secret yet, so it refuses everything; fill in its %q", p.SecretLabel)
	}
	reply, refusal := p.answerHandshake(r, s, true)
	if reply == nil && refusal == nil {
		return p.verifyAndRead(r, s)
	}
	// A custom source's rule for a challenge may also match a real event. Then the event is stored, and the
	// challenge is echoed.
	if p.HasRules() && r.Method != http.MethodGet && holdsMoreThanChallenge(r) {
		if result, refusal := p.verifyAndRead(r, s); refusal == nil {
			result.Reply = reply
			return result, nil
		}
	}
	return Result{Reply: reply}, refusal
}

func (p *Preset) carriesEvents(method string) bool {
	return method == http.MethodPost || slices.Contains(p.methods, method)
}

// verifyAndRead checks a request's signature or token, answers a signed handshake, and otherwise finds the events.
func (p *Preset) verifyAndRead(r Request, s Settings) (Result, *Refusal) {
	matched := 0
	open := p.IsOpen(s)
	proven := s
	if !open && !s.Verified {
		var refusal *Refusal
		matched, refusal = p.matchSecret(r, s)
		if refusal != nil {
			refusal.Bare = p.bareRefusal
			return Result{}, refusal
		}
		proven.Secrets = s.Secrets[matched:][:1]
	}
	if reply, refusal := p.answerHandshake(r, proven, false); reply != nil || refusal != nil {
		return Result{Reply: reply, Secret: matched, Checked: !open}, refusal
	}
	if !p.carriesEvents(r.Method) {
		return Result{}, wrongMethod(r)
	}
	r.credentials = p.Credentials(s)
	if r.SubPath != "" {
		r.SubPath = r.head().Path // so that no id is made of a secret
	}
	if refusal := r.unpack(); refusal != nil {
		return Result{}, refusal
	}
	result, refusal := p.events(r, s.Options)
	if refusal != nil {
		return Result{}, refusal
	}
	result.Secret, result.Checked = matched, !open
	result.Head = r.head()
	if retry := retryFromHeaders(r.Header); retry != "" {
		for i := range result.Events {
			result.Events[i].Retry = retry
		}
	}
	return result, nil
}

// Credentials says what [redact.Head] must drop from a request to this source.
func (p *Preset) Credentials(s Settings) redact.Credentials {
	switch {
	case p.CallsOut():
		return redact.Credentials{}
	case s.Options.Check == ed25519Key && payload.IsSignature(s.Options.Header):
		// We cannot sign with a public key, so the signature is kept to be passed on.
		return redact.Credentials{Secrets: s.Secrets}
	}
	return redact.Credentials{Header: cmp.Or(p.proofHeader, s.Options.Header), Secrets: s.Secrets}
}

// TokenParameter returns the query's parameter that the source takes its token from, or "".
func (p *Preset) TokenParameter(o Options) string {
	for _, at := range p.With(o).check.carriers() {
		if at.in == queryPart {
			return at.name
		}
	}
	return ""
}

// events reads a request that has passed its check.
func (p *Preset) events(r Request, o Options) (result Result, refusal *Refusal) {
	if len(o.SecretKeys) > 0 || len(r.Body) == 0 {
		hiding := *p
		hiding.secretKeys = p.SecretKeys(o)
		if len(r.Body) == 0 {
			hiding.secretKeys = append(hiding.secretKeys, redact.QueryKey)
		}
		p = &hiding
	}
	if result, refusal = p.find(r, o); refusal != nil {
		return Result{}, refusal
	}
	if len(r.Body) == 0 && r.SubPath == "" && len(result.Events) == 1 {
		result.Events[0].SharedID = p.idOfRelease2(r, o, result.Events[0].ID)
	}
	it := r.fields(p.answerWhen.field, p.dedupeWhen.field)
	if result.Reply == nil && p.answerWhen.holds(it) {
		result.Reply = p.answer
	}
	if o.Dedupe == "" && p.dedupeWhen.holds(it) {
		o.Dedupe = p.dedupe
	}
	if o.Dedupe == "" && p.alwaysNew != nil && p.alwaysNew(result.Events) {
		o.Dedupe = off
	}
	if len(result.Events) == 1 && !result.Batch {
		result.Question = p.questionOf(r, result.Events[0].Type)
		if o.Dedupe == "" && result.Question.neverRepeated {
			o.Dedupe = off
		}
	}
	result.Window = windowOf(o.Dedupe)
	if p.HasRules() && p.batch != "" && !result.Batch && result.Events[0].Flag != FlagUnreadable {
		result.Events[0].Flag = FlagNoBatch
	}
	return result, nil
}

func (p *Preset) find(r Request, o Options) (Result, *Refusal) {
	if p.read != nil {
		return p.read(p, r, o)
	}
	return p.readEvents(r)
}

// idOfRelease2 returns the id that a request with no body had when parameters such as key were left out of its
// payload, or "" if that is the same.
func (p *Preset) idOfRelease2(r Request, o Options, id string) string {
	former := *r.URL
	former.RawQuery = redact.QueryOfRelease2(former.RawQuery)
	if former.RawQuery == r.URL.RawQuery {
		return ""
	}
	r.URL = &former
	if then, _ := p.find(r, o); len(then.Events) == 1 && then.Events[0].ID != id {
		return then.Events[0].ID
	}
	return ""
}

func wrongMethod(r Request) *Refusal {
	return refuse(http.StatusMethodNotAllowed, KindMethod,
		"this URL takes events by POST, not %s", payload.Line(r.Method, 20))
}

// matchSecret returns the index of the first secret under which the request passes.
func (p *Preset) matchSecret(r Request, s Settings) (int, *Refusal) {
	var reason *Refusal
	for i, secret := range s.Secrets {
		if secret == "" {
			continue
		}
		refusal := p.check.verify(r, s.Options, secret)
		if refusal == nil {
			return i, nil
		}
		reason = moreTelling(reason, refusal)
	}
	return 0, reason
}
