package preset

import (
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "xero", Title: "Xero", SecretLabel: "Webhooks key",
		Group: Payments, About: "Invoices and contacts",
		Setup: []string{
			"In Xero's developer portal, open your app, then Webhooks. Choose the events, enter this URL and save.",
			"Copy the webhooks key and paste it here.",
			"Press Send \"Intent to receive\". Xero signs some of those requests wrongly on purpose, so a few refusals are expected.",
		},
		Redelivery: "Xero retries for 24 hours and then turns the webhook off. Send \"Intent to receive\" again; it then delivers the events of up to 31 days.",

		unconfirmed: []string{
			"Events have no id. The tenant, resource, type and time together name one.",
			"Whether \"Intent to receive\" accepts a 401 that has a body. It gets none.",
		},
		check: signature{in: inHeader("X-Xero-Signature"), encoding: asBase64},
		// "Intent to receive" is an empty batch. Entropy and the sequence numbers belong to a batch, not to its events.
		batch: "events",
		id: []field{
			inBody("tenantId"), inBody("eventCategory"), inBody("resourceId"), inBody("eventType"), inBody("eventDateUtc"),
		},
		eventType: []field{inBody("eventCategory"), inBody("eventType")},
		refine: func(it item, event *inbound.Event) {
			event.HappenedAt = payload.ParseTime(strings.TrimSuffix(it.body.Text("eventDateUtc"), "Z") + "Z")
		},
		// Xero takes an answer with a body as a failure.
		answer: textReply(""), bareRefusal: true,

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"CREDITNOTE.*": "Credit note {@verb}: {resourceId}",
				"*":            "{@type}: {resourceId}",
			},
			KeyFacts: [][2]string{
				{"Kind", "eventCategory"}, {"ID", "resourceId"}, {"Address", "resourceUrl"}, {"Organisation", "tenantId"},
			},
			References: [][2]string{{"", "resourceId"}},
		}),
	})
}
