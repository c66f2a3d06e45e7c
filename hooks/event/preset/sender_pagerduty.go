package preset

import "onceover/hooks/event/wording"

func init() {
	const (
		incident = "Incident[ #{data.number}]"
		by       = "[ by {agent.summary}]"
		title    = "[: {data.title|data.incident.summary}]"
	)
	register(Preset{
		Name: "pagerduty", Title: "PagerDuty", SecretLabel: "Signing secret",
		Group: Operations, About: "Incidents",
		Setup: []string{
			"In PagerDuty, open Integrations, then Generic Webhooks (v3), and add a webhook with this URL.",
			"Choose its scope and the events that you want.",
			"Copy the secret, which is shown only once, and paste it here at once: PagerDuty does not retry an event that was refused.",
		},
		Redelivery: "PagerDuty retries for 48 hours after a timeout or a server error. After 3 dropped events in a row it disables the webhook for a day; enable it again on its page.",

		oracle:    "the example in PagerDuty's Go library, and a signature that it accepted",
		check:     signature{in: inHeader("X-PagerDuty-Signature"), prefix: "v1=", separator: ","},
		id:        []field{inBody("event.id")},
		eventType: []field{inBody("event.event_type")},
		time:      inBody("event.occurred_at"),
		test:      []condition{inBody("event.event_type").is("pagey.ping")},

		Wording: wording.New(wording.Table{
			Subjects: "event",
			Lines: map[string]string{
				"pagey.ping":                "PagerDuty tested the connection",
				"incident.triggered":        incident + " triggered[ on {data.service.summary}][, {data.urgency} urgency]" + title,
				"incident.reassigned":       incident + " reassigned[ to {data.assignees.0.summary}]" + title,
				"incident.escalated":        incident + " escalated[ to {data.assignees.0.summary}]" + title,
				"incident.priority_updated": incident + " now has priority {data.priority.summary}" + title,
				"incident.annotated":        "Note on incident[ {data.incident.summary}]" + by + "[: {data.content}]",
				"incident.status_update_published": "Status update on incident[ {data.incident.summary}]" +
					by + "[: {data.message}]",
				"incident.responder.added":   "Responder[ {data.user.summary}] asked to join" + title,
				"incident.responder.replied": "Responder[ {data.user.summary}] {data.state:words}" + title,
				"incident.*":                 incident + " {@verb}" + by + title,
				"service.*":                  "Service {data.summary|data.name} {@verb}" + by,
			},
			KeyFacts: [][2]string{
				{"Incident", "data.number"}, {"Title", "data.title|data.incident.summary|data.summary"},
				{"Status", "data.status"}, {"Urgency", "data.urgency"},
				{"Service", "data.service.summary"}, {"Assignee", "data.assignees.0.summary"},
				{"Note", "data.content|data.message"}, {"By", "agent.summary"},
				{"Link", "data.html_url|data.incident.html_url"},
			},
			References: [][2]string{
				{"incident number?", "data.number"}, {"incident", "data.incident.id"},
				{"incident?", "data.id"}, {"service?", "data.id"}, {"service", "data.service.id"},
			},
			IsNoise:  func(key string) bool { return key == "self" },
			Problems: []string{"incident.triggered", "incident.reopened", "incident.escalated", "incident.unacknowledged"},
		}),
	})
}
