package preset

import "onceover/hooks/event/wording"

func init() {
	const (
		email = `answers.#(type=="email").email|hidden.email`
		// Other answers stay out of the line: a form can ask for anything.
		response = "esponse[ to {definition.title|form_id}][ from {" + email + "}][ ({answers.#:n answer})]"
	)
	register(Preset{
		Name: "typeform", Title: "Typeform", SecretLabel: "Secret",
		Group: Work, About: "Form responses",
		Setup: []string{
			"In the form, open Connect, then Webhooks, and add a webhook with this URL.",
			"Edit the webhook, make up a long secret, and enter it both there and here.",
			"Turn the webhook on, and send a test request from View deliveries.",
		},
		Redelivery: "Typeform retries for some hours. After that, open the webhook's View deliveries and redeliver those that failed, or export the form's responses.",

		unconfirmed: []string{"That `event_id` is the same on a retry, and the schedule of retries."},
		check:       signature{in: inHeader("Typeform-Signature"), prefix: "sha256=", encoding: asBase64},
		id:          []field{inBody("event_id")},
		eventType:   []field{inBody("event_type")},
		time:        inBody("form_response.submitted_at"),

		Wording: wording.New(wording.Table{
			Subjects: "form_response",
			Lines:    map[string]string{"form_response": "R" + response, "form_response_partial": "Partial r" + response},
			KeyFacts: [][2]string{
				{"Form", "definition.title"}, {"Email", email}, {"Score", "calculated.score"},
				{"Ending", "ending.ref"}, {"Submitted", "submitted_at"},
			},
			References: [][2]string{{"order", "hidden.order_id|hidden.order"}, {"email", email}, {"form", "form_id"}},
		}),
	})
}
