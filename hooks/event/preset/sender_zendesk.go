package preset

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

const zendeskTypePrefix = "zen:event-type:"

func init() {
	const (
		ticket = "Ticket #{detail.id}"
		title  = "[: {detail.subject}]"
	)
	register(Preset{
		Name: "zendesk", Title: "Zendesk", SecretLabel: "Signing secret",
		Group: Work, About: "Tickets",
		Setup: []string{
			"In Admin Center, open Apps and integrations, then Webhooks, and create a webhook with this URL and no authentication.",
			"Subscribe it to Zendesk events, or connect it to a trigger or automation whose JSON has ticket_id and subject.",
			"Once it is created, reveal its signing secret and paste it here. A test before then is signed with a public secret, and is refused.",
		},
		Redelivery: "Zendesk retries only a few times, and not after every error, so expect gaps. The webhook's Activity tab lists what failed.",

		unconfirmed: []string{
			"That `X-Zendesk-Webhook-Invocation-Id` is the same on a retry. If it is not, a trigger's retry is kept as another event.",
			"That the secret is used as text although it looks like base64, and whether a retry is signed afresh. A signature may be an hour old.",
		},
		methods: []string{http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete},
		check: signature{
			in: inHeader("X-Zendesk-Webhook-Signature"), encoding: asBase64, text: "{time}{body}",
			time: inHeader("X-Zendesk-Webhook-Signature-Timestamp"), timeFormat: inRFC3339, tolerance: time.Hour,
		},
		checkSecret: checkZendeskSecret,
		id:          []field{inHeader("X-Zendesk-Webhook-Invocation-Id")},
		idNote:      "`id`; for a trigger, `X-Zendesk-Webhook-Invocation-Id`",
		eventType:   []field{inBody("type").or(fixed("trigger"))},
		// An admin writes a trigger's body, where an id would be the ticket's.
		refine: func(it item, event *inbound.Event) {
			if strings.HasPrefix(event.Type, zendeskTypePrefix) {
				event.ID = idText(it.body.Get("id"))
				event.HappenedAt = it.body.Time("time")
			}
		},

		Wording: wording.New(wording.Table{
			LineKey: func(eventType string, _ payload.Object) string {
				return strings.TrimPrefix(eventType, zendeskTypePrefix)
			},
			Lines: map[string]string{
				"trigger":                         "Trigger ran for ticket #{ticket_id|ticket.id}[: {subject|title|ticket.subject|ticket.title}]",
				"ticket.status_changed":           ticket + " is now {event.current:words}" + title,
				"ticket.priority_changed":         ticket + " now has {event.current:words} priority" + title,
				"ticket.comment_added":            "Comment on ticket #{detail.id}[ by {event.comment.author.name}][: {event.comment.body}]",
				"ticket.agent_assignment_changed": ticket + " reassigned" + title,
				"ticket.soft_deleted":             ticket + " deleted" + title,
				"ticket.*":                        ticket + " {@verb}" + title,
				"user.*":                          "User {detail.email|detail.id} {@verb}",
				"organization.*":                  "Organization {detail.name|detail.id} {@verb}",
				"article.*":                       "Article {event.title|detail.id} {@verb}",
				"agent.*":                         "Agent {detail.agent_id} {@verb}[: {event.new_state.name}]",
			},
			KeyFacts: [][2]string{
				{"ID", "detail.id|ticket_id|ticket.id"}, {"Subject", "detail.subject|ticket.subject"},
				{"Status", "detail.status|status"}, {"Priority", "detail.priority|priority"},
				{"Comment", "event.comment.body"}, {"Before", "event.previous"},
				{"After", "event.current"}, {"Name", "detail.name"}, {"Email", "detail.email"},
			},
			References: [][2]string{
				{"ticket?*ticket.*", "detail.id"}, {"ticket", "ticket_id|ticket.id"}, {"user?", "detail.id"},
				{"organization?", "detail.id"}, {"external id", "detail.external_id"},
				{"email", "detail.email"}, {"requester", "detail.requester_id"},
			},
		}),
	})
}

func checkZendeskSecret(secret string) error {
	// Zendesk's documentation gives this to everyone.
	if secret == encode(asBase64, []byte("this_secret_is_for_testing_only")) {
		return errors.New("this is Zendesk's public secret for tests, with which anyone can sign; create the webhook, and paste its own signing secret")
	}
	return checkOneLine(secret)
}
