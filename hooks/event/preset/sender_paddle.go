package preset

import (
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "paddle", Title: "Paddle Billing", SecretLabel: "Secret key",
		Group: Payments, About: "Payments",
		Setup: []string{
			"In Paddle, open Developer tools, then Notifications, and add a destination with this URL.",
			"Choose the events that you want.",
			"Copy the destination's secret key, which starts with pdl_ntfset_, and paste it here.",
		},
		Redelivery: "Paddle retries for 3 days. After that, replay notifications from the destination's log within 90 days.",

		oracle: "the tests of Paddle's Go library",
		// Paddle suggests a tolerance of 5 seconds. Ours is wider: a replayed request is only a duplicate.
		check: signature{
			in: inHeader("Paddle-Signature"), separator: ";", timePrefix: "ts=", prefix: "h1=", text: "{time}:{body}",
		},
		id:          []field{inBody("event_id")},
		eventType:   []field{inBody("event_type")},
		time:        inBody("occurred_at"),
		retryFields: []string{"notification_id"},
		// These ids are from Paddle's simulator.
		refine: func(_ item, event *inbound.Event) { event.Test = strings.HasPrefix(event.ID, "ntfsimevt_") },

		Wording: wording.Paddle(),
	})
}
