package preset

import (
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		meeting = "Meeting[ {scheduled_event.name}]"
		with    = "[ with {name|email}]"
		when    = "[ for {scheduled_event.start_time}]"
	)
	register(Preset{
		Name: "calendly", Title: "Calendly", SecretLabel: "Signing key",
		Group: Work, About: "Bookings",
		Setup: []string{
			"Make up a long signing key and save it here. An OAuth app has one already: paste that.",
			"In Calendly, open Integrations, then API and webhooks, and create a personal access token.",
			"With it, POST to https://api.calendly.com/webhook_subscriptions: give this URL as url, the key as signing_key, and your organization, scope and events.",
		},
		Redelivery: "Calendly retries for 24 hours and then disables the subscription. Delete it and create it again, and look up the missed bookings under Meetings.",

		unconfirmed: []string{
			"That `created_at` is the same on a retry. If it is not, the retry is kept as another event.",
			"Whether a retry is signed afresh. So a signature is accepted for 25 hours, which covers the retries.",
		},
		check: signature{
			in: inHeader("Calendly-Webhook-Signature"), separator: ",", timePrefix: "t=", prefix: "v1=", text: "{time}.{body}",
			tolerance: 25 * time.Hour,
		},
		id:        []field{inBody("event"), inBody("payload.uri"), inBody("created_at")},
		eventType: []field{inBody("event")},
		time:      inBody("created_at"),
		// Whoever has one of these links can move or cancel the meeting.
		secretKeys: []string{"cancel_url", "reschedule_url"},

		Wording: wording.New(wording.Table{
			Subjects: "payload",
			LineKey:  calendlyLineKey,
			Lines: map[string]string{
				"invitee.created":                 meeting + " booked" + with + when,
				"invitee.rebooked":                meeting + " rebooked" + with + when,
				"invitee.canceled":                meeting + with + " canceled[: {cancellation.reason}]",
				"invitee.moved":                   meeting + with + " moved to another time",
				"invitee_no_show.created":         "Invitee[ {name|email}] marked as a no-show[ for {scheduled_event.name}]",
				"invitee_no_show.deleted":         "Invitee[ {name|email}] is no longer marked as a no-show[ for {scheduled_event.name}]",
				"routing_form_submission.created": "Routing form submitted[ ({questions_and_answers.#:n answer})]",
				"event_type.*":                    "Event type {name} {@verb}",
			},
			KeyFacts: [][2]string{
				{"Meeting", "scheduled_event.name"}, {"Name", "name"}, {"Email", "email"}, {"Starts", "scheduled_event.start_time"},
				{"Host", "scheduled_event.event_memberships.0.user_name"}, {"Status", "status"}, {"Reason", "cancellation.reason"},
			},
			References: [][2]string{
				{"meeting", "scheduled_event.uri|event"}, {"earlier booking", "old_invitee"}, {"email", "email"},
			},
		}),
	})
}

// calendlyLineKey knows a rescheduling, which is sent as a cancellation and a booking.
func calendlyLineKey(eventType string, invitee payload.Object) string {
	switch {
	case eventType == "invitee.canceled" && invitee.Get("rescheduled").Bool():
		return "invitee.moved"
	case eventType == "invitee.created" && invitee.Text("old_invitee") != "":
		return "invitee.rebooked"
	}
	return eventType
}
