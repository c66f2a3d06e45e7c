package forward

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/chat"
	"onceover/hooks/store"
)

// keptBody is how much is kept, for each try, of a body that is not the event's own.
const keptBody = 8 << 10

// request is one try's request, signed and ready.
type request struct {
	id     string
	method string
	url    *url.URL
	header http.Header
	body   []byte
	mail   chat.Message // in place of the rest, for e-mail

	sent    store.Sent
	secrets []string // beside the destination's own, which a reply may quote
}

// compose makes the request for an event or, in the original format, for some items of one batch.
func (f *Forwarder) compose(ctx context.Context, to store.Destination, id string, events []store.Outgoing) (r request, err error) {
	r = request{id: id, method: http.MethodPost}
	if r.url, err = url.Parse(to.URL); err != nil {
		return r, unsendable{"The request could not be made.", errBadURL}
	}
	if to.Format == store.FormatOriginal {
		return f.original(ctx, to, r, events)
	}
	r.header = http.Header{"Content-Type": {"application/json"}}
	switch {
	case chat.Is(to.Format):
		r.mail = f.chatMessage(events[0])
		post := chat.Write(to.Format, r.mail)
		r.header, r.body, r.sent.Body = post.Header, post.Body, post.Body
	case to.Body != "":
		message, _ := f.standardMessage(events[0])
		if r.body, err = f.expressions.reshape(ctx, to.Body, message); err != nil {
			return r, err
		}
		r.sent.Body = r.body
	default:
		var own int
		r.body, own = f.standardMessage(events[0])
		r.sent.Body, r.sent.Rest = r.body[:own], store.RestPayload
	}
	if len(r.sent.Body) > keptBody {
		r.sent.Body, r.sent.Rest = r.sent.Body[:keptBody], store.RestCut
	}
	r.sent.Body = slices.Clone(r.sent.Body) // so that it does not hold a large body in memory
	err = f.complete(to, &r)
	return r, err
}

// complete adds the destination's headers and our signature.
func (f *Forwarder) complete(to store.Destination, r *request) error {
	if to.Format != chat.Email {
		r.header.Set("User-Agent", "Onceover")
		r.addHeaders(to)
		if err := r.sign(to.Secret, f.store.Clock.Now().Unix()); err != nil {
			return unsendable{"The request could not be signed.", err}
		}
	}
	r.sent.Head = r.shownHead(to, "")
	return nil
}

func (r *request) addHeaders(to store.Destination) {
	for name, value := range to.Headers {
		r.header.Set(name, value)
	}
}

// sign follows Standard Webhooks. Its library's Sign is not used,
// because that makes three more copies of a body that may be 25 MiB.
func (r *request) sign(secret string, now int64) error {
	key, err := filter.SigningKey(secret)
	if err != nil {
		return err
	}
	timestamp := strconv.FormatInt(now, 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(r.id + "." + timestamp + "."))
	mac.Write(r.body)
	r.header.Set("Idempotency-Key", r.id)
	r.header.Set("Webhook-Id", r.id)
	r.header.Set("Webhook-Timestamp", timestamp)
	r.header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	return nil
}

// shownHead hides the URL's path and query, the destination's headers, signatures, and these others.
func (r *request) shownHead(to store.Destination, query string, secret ...string) string {
	var text strings.Builder
	if to.Format == chat.Email {
		text.WriteString("To: " + to.ShortURL() + "\n")
	} else {
		text.WriteString(r.method + " " + r.url.Scheme + "://" + to.ShortURL() + query + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		_, hidden := to.Headers[name]
		for _, value := range r.header[name] {
			if hidden || name == "Webhook-Signature" || slices.Contains(secret, name) {
				value = redact.Hidden
			}
			text.WriteString(name + ": " + value + "\n")
		}
	}
	return text.String()
}
