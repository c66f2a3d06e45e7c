package preset

import (
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// mailgunProof is what signs a request: an object in an event, and three fields in a route's form.
var mailgunProof = []string{"signature", "timestamp", "token"}

func init() {
	const (
		subject = "[: {message.headers.subject}]"
		why     = "[: {delivery-status.description|delivery-status.message|reason}]"
	)
	register(Preset{
		Name: "mailgun", Title: "Mailgun", SecretLabel: "HTTP webhook signing key",
		Group: Email, About: "Sent and incoming mail",
		Setup: []string{
			"In Mailgun, open Send, then Webhooks, and add this URL for each event that you want. A route can forward incoming mail to it too.",
			"Copy the HTTP webhook signing key and paste it here. It is not an API key.",
			"Mailgun signs a time and a token, and not the event. Whoever sees a request can reuse its signature for 9 hours, so use HTTPS.",
		},
		Redelivery: "Mailgun retries for 8 hours, but never a notice of delivery. Look up the missed events in its logs.",

		oracle:      "Mailgun's Go library",
		unconfirmed: []string{"Whether a retry is signed afresh. So a signature is accepted for 9 hours, which covers the retries."},
		check: signature{
			in: inBody("signature.signature|signature.parent-signature|signature"), text: "{time}{id}",
			id: inBody("signature.token|token"), time: inBody("signature.timestamp|timestamp"), tolerance: 9 * time.Hour,
		},
		// An event's id is unique only within a day.
		id:          []field{inBody("event-data.id"), inBody("event-data.timestamp")},
		idNote:      "`event-data.id` and its `timestamp`; a hash for incoming mail",
		eventType:   []field{inBody("event-data.event")},
		time:        inBody("event-data.timestamp"),
		test:        []condition{inBody("event-data.flags.is-test-mode").is("true")},
		retryFields: mailgunProof,
		refine: func(it item, event *inbound.Event) {
			if event.Type == "" && it.body.Text("sender") != "" {
				event.Type = "inbound"
				event.ID = it.hash("inbound", mailgunProof)
			}
		},

		Wording: wording.New(wording.Table{
			Subjects: "event-data",
			LineKey: func(eventType string, event payload.Object) string {
				switch {
				case eventType != "failed":
					return eventType
				case event.Text("severity") == "temporary":
					return "delayed"
				}
				return "undelivered"
			},
			Lines: map[string]string{
				"accepted":     "Email to {recipient} accepted for sending" + subject,
				"delivered":    "Email delivered to {recipient}" + subject,
				"delayed":      "Email to {recipient} delayed" + why,
				"undelivered":  "Email to {recipient} failed" + why,
				"rejected":     "Email rejected[: {reject.reason}]",
				"opened":       "Email opened by {recipient}",
				"clicked":      "Link clicked by {recipient}[: {url}]",
				"unsubscribed": "Recipient {recipient} unsubscribed",
				"complained":   "Email reported as spam by {recipient}" + subject,
				"inbound":      "Email received from {sender}[: {subject}]",
			},
			KeyFacts: [][2]string{
				{"To", "recipient"}, {"From", "message.headers.from|sender"},
				{"Subject", "message.headers.subject|subject"}, {"Severity", "severity"},
				{"Reason", "delivery-status.description|delivery-status.message|reason"}, {"Link", "url"},
			},
			References: [][2]string{
				{"order", "user-variables.order_id"},
				{"message", "message.headers.message-id|Message-Id"}, {"email", "sender|recipient"},
			},
			Problems: []string{"undelivered", "rejected", "complained"},
		}),
	})
}
