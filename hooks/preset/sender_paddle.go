package preset

import (
	"strings"

	"onceover/hooks/wording"
)

func paddle() *Preset {
	return &Preset{
		Name: "paddle", Title: "Paddle Billing", SecretLabel: "Secret key",
		Setup: []string{
			"In Paddle, open Developer tools, then Notifications, and add a destination with this URL.",
			"Choose the events that you want.",
			"Copy the destination's secret key, which starts with pdl_ntfset_, and paste it here.",
		},
		Redelivery: "Paddle retries for 3 days. After that, replay notifications from the destination's log within 90 days.",
		// Paddle suggests a tolerance of 5 seconds. Ours is wider: a replayed request is only a duplicate.
		verify:      timedSignature{header: "Paddle-Signature", separator: ";", timeKey: "ts", macKey: "h1", joiner: ":"}.verify,
		read:        single(identifyPaddle),
		retryFields: []string{"notification_id"},
		Wording:     wording.Paddle(),
	}
}

func identifyPaddle(it item) Event {
	id := idText(it.body.Get("event_id"))
	return Event{
		ID: id, Type: it.body.Text("event_type"), HappenedAt: it.body.Time("occurred_at"),
		Test: strings.HasPrefix(id, "ntfsimevt_"), // From Paddle's simulator.
	}
}
