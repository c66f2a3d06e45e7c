package preset

import (
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		issue = "ssue[ {data.issue.shortId}]"
		title = "[: {data.issue.title}]"
		alert = "Alert {data.metric_alert.alert_rule.name|data.metric_alert.title|data.description_title}"
	)
	register(Preset{
		Name: "sentry", Title: "Sentry", SecretLabel: "Client secret",
		Group: Operations, About: "Errors and alerts",
		Setup: []string{
			"In Sentry, open Settings, then Custom Integrations, and create an internal integration with this URL as its webhook URL.",
			"Give it read access to issues and events, and choose the webhooks that you want. For alerts, turn on Alert Rule Action and add the integration to a rule.",
			"Save, copy the client secret and paste it here.",
		},
		Redelivery: "Sentry retries some webhooks 3 times, 5 minutes apart, and cannot send them again later. Look in its list of issues for what you missed.",

		unconfirmed: []string{
			"How to tell a retry from an action that was repeated, such as resolving an issue again: the bodies can be equal, and `Request-ID` is new for both. Both are kept.",
		},
		// Sentry-Hook-Timestamp is not signed, so its age would prove nothing.
		check:       signature{in: inHeader("Sentry-Hook-Signature")},
		idNote:      "A new issue's or error's id; a hash for issue alerts, comments and installations; else `Request-ID`",
		eventType:   []field{inHeader("Sentry-Hook-Resource"), inBody("action")},
		time:        inBody("data.error.datetime|data.event.datetime|data.timestamp"),
		retryFields: []string{"data.issue.count", "data.issue.userCount", "data.issue.lastSeen"},
		id:          []field{inHeader("Request-ID")},
		refine:      refineSentry,

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"issue.created":         "New i" + issue + "[ in {data.issue.project.slug}]" + title,
				"issue.unresolved":      "I" + issue + " is open again" + title,
				"issue.assigned":        "I" + issue + " assigned[ to {data.issue.assignedTo.name}]" + title,
				"issue.*":               "I" + issue + " {@verb}[ by {actor.name}]" + title,
				"error.created":         "Error reported: {data.error.title|data.error.message}",
				"event_alert.triggered": "Alert[ {data.triggered_rule}] triggered[: {data.event.title|data.event.message}]",
				"metric_alert.critical": alert + " is critical[: {data.description_text:first}]",
				"metric_alert.warning":  alert + " is warning[: {data.description_text:first}]",
				"metric_alert.*":        alert + " {@verb}",
				"comment.created":       "Comment on issue {data.issue_id}[ by {actor.name}][: {data.comment}]",
				"comment.*":             "Comment on issue {data.issue_id} {@verb}[ by {actor.name}]",
				"installation.*":        "Installation {@verb}[ for {data.installation.organization.slug}]",
			},
			KeyFacts: [][2]string{
				{"Issue", "data.issue.shortId"}, {"Title", "data.issue.title|data.error.title|data.event.title|data.description_title"},
				{"Level", "data.issue.level|data.error.level|data.event.level"},
				{"Where", "data.issue.culprit|data.error.culprit|data.event.culprit"},
				{"Project", "data.issue.project.slug|data.project_slug"},
				{"Rule", "data.triggered_rule"}, {"Comment", "data.comment"}, {"By", "actor.name"},
				{"Link", "data.issue.web_url|data.error.web_url|data.event.web_url|data.web_url"},
			},
			References: [][2]string{
				{"issue", "data.issue.id|data.error.issue_id|data.event.issue_id|data.issue_id"}, {"error", "data.error.event_id|data.event.event_id"}, {"alert", "data.web_url"},
			},
			IsNoise: func(key string) bool {
				return key == "stacktrace" || key == "breadcrumbs" || key == "_meta" || key == "modules"
			},
			Problems: []string{
				"issue.created", "issue.unresolved", "error.created",
				"event_alert.triggered", "metric_alert.critical", "metric_alert.warning",
			},
		}),
	})
}

// refineSentry names by their content the things that can happen only once, since a retry has a new Request-ID.
func refineSentry(it item, event *inbound.Event) {
	switch event.Type {
	case "issue.created":
		event.ID = joinID(event.Type, idText(it.body.Get("data.issue.id")))
		event.HappenedAt = it.body.Time("data.issue.firstSeen")
	case "error.created":
		event.ID = joinID(event.Type, idText(it.body.Get("data.error.event_id")))
	case "event_alert.triggered", "comment.created", "comment.deleted", "installation.created", "installation.deleted":
		event.ID = it.hash(event.Type, nil)
	}
}
