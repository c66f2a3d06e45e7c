package preset

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/redact"
	"onceover/hooks/event/wording"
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
	// An event need not have data.
	body := payload.Body{Readable: true}
	if len(r.Body) > 0 {
		body = r.body()
	}
	result := p.single(r, body, identifyBinaryCloudEvent)
	event := &result.Events[0]
	// Data may be of any type, so only broken JSON is a fault.
	contentType := strings.ToLower(r.Header.Get("Content-Type"))
	if !body.Readable && !strings.Contains(contentType, "json") {
		data := map[string]string{}
		if strings.HasPrefix(contentType, "text/") {
			data["message"] = redact.Text(body.Text(), 1024)
		}
		text, _ := json.Marshal(data) // strings always encode
		event.Flag = ""
		event.Summary = p.Line(event.Type, payload.Index(gjson.ParseBytes(text)))
		if identifyBinaryCloudEvent(r.fields()).ID == "" {
			event.Flag = FlagNoID
		}
	}
	if context := cloudEventContext(r.Header, p.secretKeys); context != "" {
		event.Summary = payload.Line(event.Summary, maxLineRunes-maxContextRunes-len(" ()")) + " (" + context + ")"
	}
	return result, nil
}

const maxLineRunes, maxContextRunes = 300, 140

// cloudEventContext words the subject and the extensions, which binary mode keeps out of the body.
func cloudEventContext(header http.Header, secretKeys []string) string {
	plumbing := []string{
		"id", "source", "type", "time", "specversion", "dataschema",
		"datacontenttype", "traceparent", "tracestate", "knativearrivaltime",
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(header)) {
		name, ok := strings.CutPrefix(strings.ToLower(key), "ce-")
		secret := redact.IsSecretKey(name) || slices.ContainsFunc(secretKeys, func(key string) bool {
			return strings.EqualFold(key, name)
		})
		switch value := redact.SafeLine(cloudEventAttribute(header, key), 100); {
		case !ok || secret || value == "" || slices.Contains(plumbing, name):
		case name == "subject":
			parts = slices.Insert(parts, 0, value)
		default:
			parts = append(parts, name+" "+value)
		}
	}
	return payload.Line(strings.Join(parts, ", "), maxContextRunes)
}

func cloudEventAttribute(header http.Header, name string) string {
	value := unquote(header.Get(name))
	if decoded, err := url.PathUnescape(value); err == nil {
		return decoded
	}
	return value
}

func identifyBinaryCloudEvent(it item) inbound.Event {
	attribute := func(name string) string { return cloudEventAttribute(it.header, name) }
	return inbound.Event{
		ID:   joinID(attribute("Ce-Source"), attribute("Ce-Id")),
		Type: attribute("Ce-Type"), HappenedAt: payload.ParseTime(attribute("Ce-Time")),
	}
}
