package preset

import (
	"crypto/sha1" // Twilio signs with HMAC-SHA1.
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func twilio() *Preset {
	return &Preset{
		Name: "twilio", Title: "Twilio", SecretLabel: "Auth token",
		Setup: []string{
			"In the Twilio Console, copy the account's auth token and paste it here.",
			"Enter this URL as the number's messaging webhook, or as a status callback.",
			"Twilio signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that Twilio calls.",
			"To get retries after any failure, add #rc=5&rp=all to the end of the URL in Twilio.",
		},
		Redelivery: "Twilio retries once, straight away, and cannot send a webhook again. Look up the missed messages and calls in the Console's logs.",
		methods:    []string{http.MethodGet},
		verify:     verifyTwilio,
		read:       readTwilio,
		Wording:    wording.Twilio(),
	}
}

func verifyTwilio(r Request, _ Options, secret string) *Refusal {
	const header = "X-Twilio-Signature"
	signature := r.Header.Get(header)
	if signature == "" {
		return missingSignature(header)
	}
	var fields []byte
	if digest := r.URL.Query().Get("bodySHA256"); digest != "" {
		// For JSON only the URL is signed, and it holds the body's digest.
		if sum := sha256.Sum256(r.Body); !matches(digest, hex.DecodeString, sum[:]) {
			return badSignature("the body does not match the bodySHA256 in the URL; check that no proxy changes the body")
		}
	} else {
		form, err := url.ParseQuery(string(r.Body))
		if err != nil {
			return badSignature("the body is not a form and the URL has no bodySHA256, so the signature does not cover it")
		}
		fields = twilioFields(form)
	}
	for _, address := range twilioURLs(*r.URL) {
		if matches(signature, decodeBase64, mac(sha1.New, secret, address, fields)) {
			return nil
		}
	}
	return wrongURLSignature(header, r)
}

// twilioFields gives each name with each of its distinct values, all in order.
func twilioFields(form url.Values) []byte {
	var fields []byte
	for _, name := range slices.Sorted(maps.Keys(form)) {
		slices.Sort(form[name])
		for _, value := range slices.Compact(form[name]) {
			fields = append(append(fields, name...), value...)
		}
	}
	return fields
}

// twilioURLs gives the URL with and without its port, as Twilio signs either.
func twilioURLs(u url.URL) [2]string {
	given := u.String()
	switch {
	case u.Port() != "":
		u.Host = strings.TrimSuffix(u.Host, ":"+u.Port())
	case u.Scheme == "http":
		u.Host += ":80"
	default:
		u.Host += ":443"
	}
	return [2]string{given, u.String()}
}

func readTwilio(p *Preset, r Request, _ Options) (Result, *Refusal) {
	doc, err := r.read()
	if r.Method == http.MethodGet {
		// The event is in the query. It is stored as JSON, which needs no content type to be read again.
		r.Body = []byte(r.URL.RawQuery)
		if doc, err = payload.Read(r.Body, "application/x-www-form-urlencoded"); err == nil {
			r.Body = doc.JSON()
		}
	}
	result := p.whole(r, doc, err, identifyTwilio)
	// Any answer but TwiML is logged by Twilio as an error.
	result.Reply = &Reply{
		Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/xml"}},
		Body: []byte(`<?xml version="1.0" encoding="UTF-8"?><Response/>`),
	}
	return result, nil
}

// identifyTwilio keys a message on its sid and status, since one message gets a
// callback for each status. A call can post many times in one status, so it gets a hash.
func identifyTwilio(it item) Event {
	event := Event{Type: it.body.Text("EventType|StatusCallbackEvent"), HappenedAt: it.body.Time("Timestamp")}
	if status := it.body.Text("MessageStatus|SmsStatus"); status != "" {
		event.ID, event.Type = joinID(it.body.Text("MessageSid|SmsSid"), status), "message."+status
	} else if status := it.body.Text("RecordingStatus"); status != "" {
		event.Type = "recording." + status
	} else if status := it.body.Text("CallStatus"); status != "" {
		event.Type = "call." + status
	} else if event.Type == "" && it.body.Text("MessageSid") != "" {
		event.ID, event.Type = joinID(it.body.Text("MessageSid"), "received"), "message.received"
	}
	if event.ID == "" {
		event.ID = hashID(event.Type, it.bytes)
	}
	return event
}
