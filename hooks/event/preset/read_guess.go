package preset

import (
	"slices"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
)

// furtherTypePaths are tried after usualTypePaths, which cannot grow: hash ids are made with the type that they give.
const furtherTypePaths = "Event|eventCode|event_code|notification_type|notificationType|webhook_type|webhookEvent|webhook_event|" +
	"triggerEvent|detail-type|RecordType|alert_name|alertName|alertname|commonLabels.alertname|event.type|meta.event_name|meta.event|scope"

// takesUsualType reports whether the source has no rule of its own for the type.
func (p *Preset) takesUsualType() bool {
	return len(p.eventType) == 1 && slices.EqualFunc(p.eventType[0], usualType, func(a, b place) bool {
		return a.in == b.in && a.name == b.name
	})
}

// guess looks further for the type of an event that has none: under rarer keys, and inside wrappers such as XML's root.
func guess(event *inbound.Event, body payload.Object) {
	if inside := payload.Unwrapped(body); inside.Raw != body.Raw {
		if event.HappenedAt.IsZero() {
			event.HappenedAt = inside.Time(usualTimePaths)
		}
		event.Type = inside.Text(usualTypePaths)
		if event.Type != "" {
			return
		}
		body = inside
	}
	// A scope such as "store/order/created" is a type, and one such as "read write" is a permission.
	path, text := body.Find(furtherTypePaths)
	if path != "scope" || strings.ContainsAny(text, "/.") && !strings.ContainsAny(text, " :,") {
		event.Type = text
	}
}
