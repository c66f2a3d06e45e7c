package preset

import (
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "postmark", Title: "Postmark", SecretLabel: "Password",
		Group: Email, About: "Sent and incoming mail",
		Setup: []string{
			"Postmark does not sign. Make up a long password and save it here first.",
			"In Postmark, open a server's message stream, then Webhooks, and add one with this URL.",
			"Enter any user name and that password as its Basic auth credentials, and choose the events that you want.",
			"For incoming mail, add ?token=PASSWORD to this URL and enter it in the inbound stream's settings.",
		},
		Redelivery: "Postmark retries for about an hour, and never after a refusal. Look up the missed events in the stream's Activity, where incoming mail can be retried.",

		check: token{basic: true},
		// Not MessageID, which names the email: its delivery, opens and clicks share it.
		id:        []field{inHeader("X-PM-Webhook-Trace-Id"), inBody("RecordType")},
		idNote:    "`X-PM-Webhook-Trace-Id` and the type; else a hash",
		eventType: []field{inBody("RecordType")},
		time:      inBody("DeliveredAt|BouncedAt|ReceivedAt|ChangedAt"),
		test:      []condition{inBody("MessageID").is("00000000-0000-0000-0000-000000000000")},
		refine: func(it item, event *inbound.Event) {
			if event.Type == "" && it.body.Get("FromFull").Exists() {
				event.Type = "Inbound"
			}
			if event.ID == "" {
				event.ID = it.hash(event.Type, nil)
			}
		},

		Wording: wording.New(wording.Table{
			LineKey: postmarkOutcome,
			Lines: map[string]string{
				"Delivery":           "Email delivered to {Recipient}[ ({Tag})]",
				"Bounce":             "Email to {Email} bounced[: {Name|Type:words}]",
				"SpamComplaint":      "Email reported as spam by {Email}[: {Subject}]",
				"Open":               "Email opened by {Recipient}[ ({Tag})]",
				"Click":              "Link clicked by {Recipient}[: {OriginalLink}]",
				"SubscriptionChange": "Sending to {Recipient} stopped[: {SuppressionReason:words}]",
				"Reactivation":       "Sending to {Recipient} allowed again",
				"Inbound":            "Email received from {From}[: {Subject}]",
			},
			KeyFacts: [][2]string{
				{"To", "Recipient|Email|To"}, {"From", "From"}, {"Subject", "Subject"}, {"Reason", "Description|SuppressionReason"},
				{"Details", "Details"}, {"Link", "OriginalLink"}, {"Tag", "Tag"}, {"Stream", "MessageStream"},
			},
			References: [][2]string{{"order", "Metadata.order_id"}, {"message", "MessageID"}, {"email", "Recipient|Email|From"}},
			IsNoise:    func(key string) bool { return key == "Content" || key == "HtmlBody" || key == "RawEmail" },
			Problems:   []string{"Bounce", "SpamComplaint"},
		}),
	})
}

func postmarkOutcome(eventType string, event payload.Object) string {
	if eventType == "SubscriptionChange" && !event.Get("SuppressSending").Bool() {
		return "Reactivation"
	}
	return eventType
}
