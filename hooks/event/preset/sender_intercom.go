package preset

import (
	"net/http"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		part         = "conversation_parts.conversation_parts.0."
		by           = "[ by {" + part + "author.name|" + part + "author.email}]"
		said         = "[: {" + part + "body:plain}]"
		opening      = "[: {source.body|source.subject|title:plain}]"
		conversation = "Conversation {id}"
		contact      = "Contact {name|email|id}"
		ticket       = "Ticket {ticket_id|id}"
		ticketTitle  = "[: {ticket_attributes._default_title_}]"
	)
	register(Preset{
		Name: "intercom", Title: "Intercom", SecretLabel: "Client secret",
		Group: Work, About: "Conversations and contacts",
		Setup: []string{
			"In Intercom's Developer Hub, open your app, then Basic information, copy the client secret and paste it here.",
			"Open Webhooks, enter this URL, choose the topics that you want and save.",
		},
		Redelivery: "Intercom retries once, so expect gaps, and suspends a subscription that fails for a week. Set it live again under Webhooks, and look in the inbox for what you missed.",

		unconfirmed: []string{"That the key is the app's client secret, that the URL is tested with HEAD, and that there is one retry."},
		probes:      []string{http.MethodHead},
		check:       signature{in: inHeader("X-Hub-Signature"), prefix: "sha1=", algorithm: hmacSHA1},
		id:          []field{inBody("id")},
		eventType:   []field{inBody("topic")},
		time:        inBody("created_at"),
		test:        []condition{inBody("topic").is("ping")},
		attempt:     inBody("delivery_attempts"), firstAttempt: 1,
		retryFields: []string{"delivery_attempts", "delivery_status", "delivered_at", "first_sent_at"},
		refine: func(it item, event *inbound.Event) {
			if event.Test && event.ID == "" { // A ping has no id, which is no fault.
				event.ID = it.hash(event.Type, nil)
			}
		},

		Wording: wording.New(wording.Table{
			Subjects: "data.item",
			Lines: map[string]string{
				"ping": "Intercom tested the connection",
				"conversation.user.created": conversation +
					" started[ by {source.author.name|source.author.email}]" + opening,
				"conversation.admin.single.created": conversation + " started by a teammate" + opening,
				"conversation.user.replied":         "Customer's reply in conversation {id}" + by + said,
				"conversation.admin.replied":        "Teammate's reply in conversation {id}" + by + said,
				"conversation.admin.noted":          "Note in conversation {id}" + by + said,
				"conversation.admin.*":              conversation + " {@verb}" + by,
				"conversation.rating.added":         conversation + " rated {conversation_rating.rating} of 5[: {conversation_rating.remark}]",
				"contact.user.*":                    contact + " {@verb}",
				"contact.lead.*":                    "Lead {name|email|id} {@verb}",
				"contact.*":                         contact + " {@verb}",
				"user.*":                            contact + " {@verb}",
				"company.*":                         "Company {name|id} {@verb}",
				"ticket.state.updated": ticket +
					" is now {ticket_state.internal_label|ticket_state:words}" + ticketTitle,
				"ticket.*": ticket + " {@verb}" + ticketTitle,
			},
			KeyFacts: [][2]string{
				{"Name", "name|source.author.name"}, {"Email", "email|source.author.email"},
				{"Title", "title|ticket_attributes._default_title_"},
				{"State", "state|ticket_state.internal_label|ticket_state"}, {"Rating", "conversation_rating.rating"}, {"ID", "id"},
			},
			References: [][2]string{
				{"conversation?conversation.*", "id"}, {"ticket?ticket.*", "id"},
				{"contact", "contacts.contacts.0.id"}, {"email", "email|source.author.email"},
			},
		}),
	})
}
