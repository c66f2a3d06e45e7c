package preset

import (
	"cmp"
	"strconv"
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		envelope  = ": {envelopeSummary.emailSubject|envelopeId}"
		recipient = "Recipient[ {recipientId}]"
	)
	// There is one header for each of the account's keys.
	headers := make([]string, 100)
	for i := range headers {
		headers[i] = "X-DocuSign-Signature-" + strconv.Itoa(i+1)
	}
	register(Preset{
		Name: "docusign", Title: "Docusign", SecretLabel: "Connect key",
		Group: Work, About: "Signatures",
		Setup: []string{
			"In Docusign's Admin, open Connect, then Connect Keys, add a secret key and paste it here.",
			"Add a custom configuration with this URL and the data format REST v2.1, and choose the events that you want.",
			"Turn on Include HMAC Signature and Require Acknowledgement. Include Recipients for lines with the envelope's subject, but not Documents, which are large.",
		},
		Redelivery: "With Require Acknowledgement on, Docusign retries for up to 15 days. Under Connect, the Publish tab sends an envelope's present state again.",

		unconfirmed: []string{"That `generatedDateTime` is the same on a retry, and the schedule of retries. If it is not, the retry is kept as another event."},
		check:       signature{in: inHeader(headers...), encoding: asBase64},
		idNote:      "`event`, the envelope, any recipient and `generatedDateTime`; else a hash",
		eventType:   []field{inBody("event")},
		time:        inBody("generatedDateTime"),
		attempt:     inBody("retryCount"),
		retryFields: []string{"retryCount"},
		refine: func(it item, event *inbound.Event) {
			part := func(path string) string { return idText(it.body.Get(path)) }
			event.ID = joinID(event.Type, part("data.envelopeId"),
				cmp.Or(part("data.recipientId"), "-"), part("generatedDateTime"))
		},
		secretKeys: []string{"accessCode"},

		Wording: wording.New(wording.Table{
			Subjects: "data",
			LineKey:  func(eventType string, _ payload.Object) string { return strings.Replace(eventType, "-", ".", 1) },
			Lines: map[string]string{
				// To Docusign, delivered means that it was opened.
				"envelope.delivered":             "Envelope opened by all recipients" + envelope,
				"envelope.voided":                "Envelope voided[ ({envelopeSummary.voidedReason})]" + envelope,
				"envelope.*":                     "Envelope {@verb}" + envelope,
				"recipient.sent":                 "Envelope sent to recipient[ {recipientId}]" + envelope,
				"recipient.delivered":            recipient + " opened the envelope" + envelope,
				"recipient.completed":            recipient + " completed their part" + envelope,
				"recipient.authenticationfailed": recipient + " failed authentication" + envelope,
				"recipient.autoresponded":        "E-mail to recipient[ {recipientId}] bounced" + envelope,
				"recipient.*":                    recipient + " {@verb}" + envelope,
				"template.*":                     "Template {name|templateId} {@verb}",
			},
			KeyFacts: [][2]string{
				{"Subject", "envelopeSummary.emailSubject"}, {"Status", "envelopeSummary.status"},
				{"Sender", "envelopeSummary.sender.userName"},
				{"First signer", "envelopeSummary.recipients.signers.0.name"},
				{"Reason", "envelopeSummary.voidedReason"}, {"Envelope", "envelopeId"}, {"Recipient", "recipientId"},
			},
			References: [][2]string{{"envelope", "envelopeId"}, {"template", "templateId"}},
			IsNoise:    func(key string) bool { return key == "PDFBytes" || key == "uri" || strings.HasSuffix(key, "Uri") },
			Problems:   []string{"*-declined", "envelope-voided", "recipient-authenticationfailed", "recipient-autoresponded"},
		}),
	})
}
