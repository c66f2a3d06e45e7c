package preset

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// Where senders with no contract of their own tend to put the type and the time.
const (
	usualTypePaths = "type|Type|TYPE|event_type|eventType|EventType|event_name|eventName|event|topic|action"
	usualTimePaths = "occurred_at|occurredAt|happened_at|event_time|eventTime|timestamp|time|created_at|createdAt|created"
)

func init() {
	register(Preset{
		Name: "generic", Title: "Your own app", MayBeOpen: true, SecretLabel: "Token",
		Group: General, About: "Events with an event_id",
		Setup: []string{
			`POST JSON to the URL with an "event_id" that stays the same on every retry. "text" and "type" are optional.`,
			`If the source has a token, send it as "Authorization: Bearer TOKEN", or add ?token=TOKEN to the URL.`,
			"To send several events at once, POST an array of them, or one on each line.",
		},
		Redelivery: "Send everything from that period again with the same ids. Events that did arrive count as duplicates.",

		probes: []string{http.MethodHead},
		check:  token{},
		read:   readGeneric,
		idNote: "`event_id`, else `Idempotency-Key`",

		Wording: wording.Usual(),
	})
}

// readGeneric refuses what other presets would keep and flag: this sender is the
// user's own code, which can be fixed.
func readGeneric(p *Preset, r Request, _ Options) (Result, *Refusal) {
	body := r.body()
	if errors.Is(body.Err, payload.ErrTooDeep) {
		return Result{}, refuse(http.StatusRequestEntityTooLarge, KindLimit, "%v", body.Err)
	}
	if body.Err != nil {
		return Result{}, refuse(http.StatusBadRequest, KindUnreadable, "%v", body.Err)
	}
	path := genericPath(body, r.Header)
	batch, isBatch := body.Batch(path)
	if !isBatch || body.Format == payload.XML && !body.Doc.Get(path).IsArray() {
		event, refusal := p.genericEvent(body.Doc, body.Doc.Get(path), r.Header)
		event.Body = r.Body
		return Result{Events: []inbound.Event{event}}, refusal
	}
	return p.genericBatch(body, batch)
}

func (p *Preset) genericBatch(body payload.Body, batch payload.Batch) (Result, *Refusal) {
	result := Result{Batch: true}
	for item := range batch.Items {
		if len(result.Events) == maxBatch {
			return Result{}, batchTooLarge()
		}
		event, refusal := p.genericEvent(item, item.Get(""), nil) // One header cannot name several events.
		if refusal != nil {
			refusal.Message = fmt.Sprintf("item %d of the batch: %s; none of the batch was stored",
				len(result.Events)+1, refusal.Message)
			return Result{}, refusal
		}
		result.Events = append(result.Events, event)
	}
	result.Envelope = cutOut(body, batch.Text, result.Events)
	return result, nil
}

// genericPath leads to the event or the batch in a format that has to wrap it: inside
// XML's outer elements, or in the one field with JSON of a form that has no id itself.
func genericPath(body payload.Body, header http.Header) string {
	if body.Format == payload.JSON {
		return ""
	}
	top := payload.Index(body.Doc.Get(""))
	var keys []string
	if body.Format == payload.XML {
		if soap := top.Get("Envelope.Body"); soap.IsObject() {
			top = payload.Index(soap)
			keys = []string{"Envelope", "Body"}
		}
		const maxWrappers = 4
		for len(keys) < maxWrappers && len(top.Members) == 1 && gjson.Parse(top.Members[0].Raw).Type == gjson.JSON {
			keys = append(keys, gjson.Escape(top.Members[0].Key))
			top = payload.Index(gjson.Parse(top.Members[0].Raw))
		}
		return strings.Join(keys, ".")
	}
	for _, member := range top.Members {
		if _, holdsJSON := payload.Inner(gjson.Parse(member.Raw).Str); holdsJSON {
			keys = append(keys, gjson.Escape(member.Key))
		}
	}
	if id, _ := genericID(top, header); id != "" || len(keys) != 1 || top.Get("event_id").Exists() {
		return ""
	}
	return keys[0]
}

// genericEvent reads the event at root, which is all of doc or a part of it.
func (p *Preset) genericEvent(doc payload.Doc, root gjson.Result, header http.Header) (inbound.Event, *Refusal) {
	root = payload.Open(root)
	if !root.IsObject() {
		return inbound.Event{}, refuse(http.StatusBadRequest, KindUnreadable, `an event must be a JSON object, such as {"event_id":"evt_1"}, and not a string, number or list`)
	}
	body := payload.Index(root)
	id, refusal := genericID(body, header)
	switch {
	case refusal != nil:
		return inbound.Event{}, refusal
	case len(id) > maxIDBytes:
		return inbound.Event{}, refuse(http.StatusRequestEntityTooLarge, KindLimit,
			"the event_id is %d bytes long; keep it within %d", len(id), maxIDBytes)
	case !isCleanText(id):
		return inbound.Event{}, noID("the event_id has a NUL character or is not valid UTF-8; use plain text")
	}
	event := inbound.Event{
		ID: strings.Clone(id), Body: doc.JSON(), Type: body.Text(usualTypePaths),
		HappenedAt: body.Time(usualTimePaths), Test: isUsualTest(body),
	}
	if event.Type == "" {
		guess(&event, body)
	}
	p.describe(&event, doc, body)
	return event, nil
}

func isUsualTest(body payload.Object) bool {
	return body.Get("test").Type == gjson.True || body.Get("livemode").Type == gjson.False
}

// genericID takes event_id, else another spelling of it, else Idempotency-Key.
// It never takes "id", which often names the order and not the event.
func genericID(body payload.Object, header http.Header) (string, *Refusal) {
	for _, isIDKey := range [...]func(string) bool{func(key string) bool { return key == "event_id" }, spellsEventID} {
		if id, refusal := onlyID(body, isIDKey); id != "" || refusal != nil {
			return id, refusal
		}
	}
	var id string
	for i, value := range header["Idempotency-Key"] {
		if i > 0 && unquote(value) != id {
			return "", noID("the id is ambiguous: the Idempotency-Key headers differ; send one")
		}
		id = unquote(value)
	}
	if strings.TrimSpace(id) != "" {
		return id, nil
	}

	message := `the event has no id; add an "event_id" that is not empty and stays the same on every retry`
	if header != nil {
		message += ", or an Idempotency-Key header"
	}
	if body.Get("id").Exists() {
		message += ` ("id" is not used, as it often names the order or customer and not the event)`
	}
	return "", noID(message)
}

// onlyID returns the one value that all matching keys agree on. Null and blank ones count as absent.
func onlyID(body payload.Object, isIDKey func(string) bool) (string, *Refusal) {
	var id, idKey string
	for key, raw := range body.All {
		if !isIDKey(key) {
			continue
		}
		value := gjson.Parse(raw)
		switch text := payload.Scalar(value); {
		case value.IsBool() || value.Type == gjson.JSON:
			return "", noID(fmt.Sprintf("%q must be one string or number", key))
		case text == "":
		case id != "" && text != id:
			return "", noID(fmt.Sprintf(`the id is ambiguous: %q and %q have different values; send one "event_id"`, idKey, key))
		default:
			id, idKey = text, key
		}
	}
	return id, nil
}

func spellsEventID(key string) bool {
	if len(key) == len("event_id") && strings.IndexByte("_- .", key[5]) >= 0 {
		return strings.EqualFold(key[:5], "event") && strings.EqualFold(key[6:], "id")
	}
	return strings.EqualFold(key, "eventid")
}

func noID(message string) *Refusal {
	return &Refusal{Status: http.StatusBadRequest, Kind: KindNoID, Message: message}
}
