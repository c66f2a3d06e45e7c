package preset

import (
	"net/http"
	"net/url"
	"strings"

	"onceover/hooks/payload"
	"onceover/hooks/wording"
)

func init() {
	register(Preset{
		Name: "cloudevents", Title: "CloudEvents", SecretLabel: "Token",
		Group: General, About: "Many services", Aliases: []string{"Azure Event Grid", "Knative"},
		Setup: []string{
			"Make up a long token and save it here.",
			`Have the sender post to this URL with "Authorization: Bearer TOKEN", or add ?access_token=TOKEN to the URL.`,
			"Binary, structured and batch modes all work.",
		},
		Redelivery: "Retries depend on the sender. Send that period's events again with the same source and id; those that did arrive count as duplicates.",

		handshakes: []handshake{{method: http.MethodOptions, unsigned: true, answer: answerCloudEventsOptions}},
		check:      token{parameter: "access_token"},
		read:       readCloudEvents,
		batch:      wholeBody,
		// An id is unique only within its source.
		id:        []field{inBody("source"), inBody("id")},
		eventType: []field{inBody("type")},
		time:      inBody("time"),

		Wording: wording.CloudEvents(),
	})
}

// answerCloudEventsOptions agrees to deliveries from any origin. Each still needs the token.
func answerCloudEventsOptions(r Request, _ Settings) (*Reply, *Refusal) {
	origin := payload.Line(r.Header.Get("Webhook-Request-Origin"), 255)
	if origin == "" {
		return nil, refuse(http.StatusMethodNotAllowed, KindMethod, "this URL takes events by POST; OPTIONS needs a WebHook-Request-Origin header")
	}
	header := http.Header{"Allow": {"POST, OPTIONS"}, "Webhook-Allowed-Origin": {origin}, "Webhook-Allowed-Rate": {"*"}}
	return &Reply{Status: http.StatusOK, Header: header}, nil
}

func readCloudEvents(p *Preset, r Request, _ Options) (Result, *Refusal) {
	structured := strings.HasPrefix(strings.ToLower(r.Header.Get("Content-Type")), "application/cloudevents")
	if structured || r.Header.Get("Ce-Id") == "" {
		return p.readEvents(r)
	}
	doc, err := r.read()
	if len(r.Body) == 0 {
		err = nil // An event need not have data.
	}
	return p.whole(r, doc, err, identifyBinaryCloudEvent), nil
}

func identifyBinaryCloudEvent(it item) Event {
	attribute := func(name string) string {
		value := unquote(it.header.Get(name))
		if decoded, err := url.PathUnescape(value); err == nil {
			return decoded
		}
		return value
	}
	return Event{ID: joinID(attribute("Ce-Source"), attribute("Ce-Id")), Type: attribute("Ce-Type"), HappenedAt: payload.ParseTime(attribute("Ce-Time"))}
}
