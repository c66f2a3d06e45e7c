package preset

import "onceover/hooks/event/wording"

func init() {
	register(Preset{
		Name: "sendgrid", Title: "SendGrid", SecretLabel: "Verification key",
		Group: Email, About: "E-mail",
		Setup: []string{
			"In SendGrid, open Settings, then Mail Settings and Event Webhooks, and create a webhook with this URL.",
			"Choose the events that you want, turn on signature verification and save.",
			"Open the webhook again, copy its verification key, which starts with MFkw, and paste it here.",
		},
		Redelivery: "SendGrid retries for 24 hours. Later events cannot be sent again; look them up in Email Activity.",

		unconfirmed: []string{
			"Whether a retry is signed afresh. No age is checked.",
			"One user of SendGrid's Node.js library reports that `sg_event_id` changed on retries. It is used, as SendGrid advises.",
		},
		oracle: "the tests of SendGrid's Go library",
		// Like SendGrid's own library, this checks no age: retries are not known to
		// be signed afresh, and a replayed request holds only duplicates.
		check: signature{
			in: inHeader("X-Twilio-Email-Event-Webhook-Signature"), algorithm: ecdsaKey, encoding: asBase64,
			text: "{time}{body}", time: inHeader("X-Twilio-Email-Event-Webhook-Timestamp"), tolerance: anyAge,
		},
		batch:     wholeBody,
		id:        []field{inBody("sg_event_id")},
		eventType: []field{inBody("event")},
		time:      inBody("timestamp"),

		Wording: wording.SendGrid(),
	})
}
