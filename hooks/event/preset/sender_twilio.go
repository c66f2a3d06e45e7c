package preset

import (
	"crypto/sha256"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "twilio", Title: "Twilio", SecretLabel: "Auth token",
		Group: Messaging, About: "Texts and calls", Aliases: []string{"SMS"},
		Setup: []string{
			"In the Twilio Console, copy the account's auth token and paste it here. If a webhook rule signs with a shared key, paste that key's secret instead.",
			"Enter this URL as the number's messaging webhook, or as a status callback.",
			"Twilio signs the URL, so behind a proxy set ONCEOVER_PUBLIC_URL to the address that Twilio calls.",
			"To get retries after any failure, add #rc=5&rp=all to the end of the URL in Twilio.",
		},
		Redelivery: "Twilio retries once, straight away, and cannot send a webhook again. Look up the missed messages and calls in the Console's logs.",

		unconfirmed: []string{
			"That `I-Twilio-Idempotency-Token` is the same on a retry. It is relied on. Without it, two identical posts during one call merge.",
		},
		oracle:    "the tests of Twilio's libraries",
		methods:   []string{http.MethodGet},
		check:     twilioSignature{},
		read:      readTwilio,
		idNote:    "A message's sid and status; in Event Streams each item's `id`; else a hash, which covers `I-Twilio-Idempotency-Token` and the query",
		batch:     wholeBody,
		eventType: []field{inBody("EventType|StatusCallbackEvent")},
		time:      inBody("Timestamp|time"),
		refine:    refineTwilio,
		// The body of a GET is its query.
		secretKeys: []string{redact.QueryKey},
		// Any answer but TwiML is logged by Twilio as an error.
		answer: newReply(http.StatusOK, "text/xml", `<?xml version="1.0" encoding="UTF-8"?><Response/>`),
		questions: []*Question{
			// After an error Twilio turns to the number's fallback URL, or apologises to the caller by itself.
			{Name: "calls", types: []string{"call.queued", "call.ringing", "call.in-progress"},
				when: inBody("CallbackSource|SequenceNumber").missing(), // which a status callback has
				Wait: twilioWait, Fallback: notNow, Cookies: true},
			{Name: "messages", types: []string{"message.received"},
				Wait: twilioWait, Fresh: Forever, Optional: true, Cookies: true},
		},

		Wording: wording.Twilio(),
	})
}

const (
	twilioHeader = "X-Twilio-Signature"
	twilioWait   = 13 * time.Second
)

// twilioSignature covers the URL and a form's fields. For any other body the URL holds its digest.
type twilioSignature struct{}

func (twilioSignature) carriers() field { return inHeader(twilioHeader) }

func (twilioSignature) String() string {
	return "HMAC-SHA1, or with a shared key SHA-256, in `" + twilioHeader + "`"
}

func (twilioSignature) sign(r *Request, _ Options, secret string) error {
	r.removeDroppedParameters()
	if r.Method == http.MethodGet {
		r.Body = nil // What is stored as its body is a copy of the query.
	}
	form, err := url.ParseQuery(string(r.Body))
	if err != nil || r.URL.Query().Has("bodySHA256") || gjson.ValidBytes(r.Body) {
		sum := sha256.Sum256(r.Body)
		r.setParameter("bodySHA256", encode(asHex, sum[:]))
		form = nil
	}
	r.Header.Set(twilioHeader, encode(asBase64, mac(twilioAlgorithm(*r), secret, r.URL.String(), sortedFields(form))))
	return nil
}

func (t twilioSignature) verify(r Request, _ Options, secret string) *Refusal {
	signature := r.Header.Get(twilioHeader)
	if signature == "" {
		return missingProof(t.carriers())
	}
	var fields []byte
	if digest := r.URL.Query().Get("bodySHA256"); digest != "" {
		if sum := sha256.Sum256(r.Body); !matches(digest, asHex, sum[:]) {
			return badSignature("the body does not match the bodySHA256 in the URL; check that no proxy changes the body")
		}
	} else {
		form, err := url.ParseQuery(string(r.Body))
		if err != nil {
			return badSignature("the body is not a form and the URL has no bodySHA256, so the signature does not cover it")
		}
		fields = sortedFields(form)
	}
	for _, address := range twilioURLs(*r.URL) {
		if matches(signature, asBase64, mac(twilioAlgorithm(r), secret, address, fields)) {
			return nil
		}
	}
	return wrongURLSignature(twilioHeader, r)
}

// twilioAlgorithm goes by the signature's length, since the header that names the algorithm has had several names.
func twilioAlgorithm(r Request) string {
	if signature, _ := decode(asBase64, r.Header.Get(twilioHeader)); len(signature) == sha256.Size {
		return hmacSHA256
	}
	return hmacSHA1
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
	if r.Method != http.MethodGet {
		return p.readEvents(r)
	}
	// The event is in the query. It is stored as JSON, which needs no content type to be read again.
	r.Body = []byte(r.URL.RawQuery)
	doc, err := payload.Read(r.Body, "application/x-www-form-urlencoded")
	if err == nil {
		r.Body = doc.JSON()
	}
	return p.whole(r, doc, err, p.identify), nil
}

// refineTwilio keys a message on its sid and status, since one message gets a
// callback for each status. A call can post many times in one status, so it gets a hash.
func refineTwilio(it item, event *inbound.Event) {
	if it.body.Text("specversion") != "" { // Event Streams sends CloudEvents.
		event.ID = idText(it.body.Get("id"))
		event.Type = it.body.Text("type")
	} else if status := it.body.Text("TranscriptionStatus"); status != "" {
		event.Type = "transcription." + status
	} else if status := it.body.Text("TranscriptionEvent"); status != "" {
		event.Type = "transcription." + strings.TrimPrefix(status, "transcription-")
	} else if status := it.body.Text("MessageStatus|SmsStatus"); status != "" {
		event.ID = joinID(it.body.Text("MessageSid|SmsSid"), status)
		event.Type = "message." + status
	} else if status := it.body.Text("RecordingStatus"); status != "" {
		event.Type = "recording." + status
	} else if status := it.body.Text("CallStatus"); status != "" {
		event.Type = "call." + status
	} else if event.Type == "" && it.body.Text("MessageSid") != "" {
		event.ID = joinID(it.body.Text("MessageSid"), "received")
		event.Type = "message.received"
	}
	// Two steps of a call can have the same fields, as when a caller presses 1 twice.
	step := it.header.Get("I-Twilio-Idempotency-Token")
	if it.url != nil && it.url.RawQuery != "" && it.header.Get("Content-Type") != "" {
		step += "?" + it.url.RawQuery
	}
	if event.ID == "" && step != "" {
		event.SharedID = it.hash(event.Type, nil)
		event.ID = hashID(step, []byte(event.SharedID))
	}
}
