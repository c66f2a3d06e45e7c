package kind

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"onceover/hooks/event/filter"
	"onceover/hooks/event/preset"
	"onceover/hooks/event/redact"
	"onceover/hooks/platform/chat"
	"onceover/hooks/platform/memory"
	"onceover/hooks/store"
)

// keptBody is how much is kept, for each try, of a body that is not the event's own.
const keptBody = 8 << 10

// Request is one try's request, signed and ready. It is sent once.
type Request struct {
	preset.Request
	Sent store.Sent // what is kept of it
	// Live asks for the whole answer, since a sender is waiting for it.
	Live bool

	id      string
	to      store.Destination
	dialled *url.URL // the destination's own, since URL has the name in a Host header
	kind    *Kind
	message chat.Message // what a chat kind's body was written from
	// writeBody takes the place of a Body that is too large to copy.
	writeBody func(io.Writer) error
	spooled   *memory.Spooled // the body, while it is sent
	secrets   []string        // beside the destination's own, which a reply may quote
}

// keep records the start of the body, and what follows it. It copies, so as not to hold a large body in memory.
func (r *Request) keep(start []byte, rest store.Rest) {
	if len(start) > keptBody {
		start = start[:keptBody]
		rest = store.RestCut
	}
	r.Sent.Body = slices.Clone(start)
	r.Sent.Rest = rest
}

func (r *Request) addHeaders() {
	for name, value := range r.to.Headers {
		r.Header.Set(name, value)
	}
}

// signAsOnceover adds the destination's headers, and signs as Standard Webhooks says. That library's Sign is not
// used, because it makes three more copies of a body that may be 25 MiB. The URL for alerts has no secret.
func (r *Request) signAsOnceover(now time.Time) error {
	r.Header.Set("User-Agent", "Onceover")
	r.addHeaders()
	if r.to.Secret != "" {
		key, err := filter.SigningKey(r.to.Secret)
		if err != nil {
			return Unsendable{notSigned, err}
		}
		timestamp := strconv.FormatInt(now.Unix(), 10)
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(r.id + "." + timestamp + "."))
		mac.Write(r.Body)
		if r.writeBody != nil {
			_ = r.writeBody(mac) // a hash takes everything
		}
		r.Header.Set("Idempotency-Key", r.id)
		r.Header.Set("Webhook-Id", r.id)
		r.Header.Set("Webhook-Timestamp", timestamp)
		r.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	r.Sent.Head = r.shownLine("") + r.shownHeaders()
	return nil
}

// shownLine is the request line, without the URL's own path and query.
func (r *Request) shownLine(query string) string {
	return r.Method + " " + r.URL.Scheme + "://" + r.to.ShortURL() + query + "\n"
}

// shownHeaders hides the values of the destination's headers, of our signature, and of these others.
func (r *Request) shownHeaders(secret ...string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		key := http.CanonicalHeaderKey(name)
		_, hidden := r.to.Headers[key]
		for _, value := range r.Header[name] {
			if hidden || key == "Webhook-Signature" || slices.Contains(secret, key) {
				value = redact.Hidden
			}
			text.WriteString(name + ": " + value + "\n")
		}
	}
	return text.String()
}
