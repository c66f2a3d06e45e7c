package preset

import (
	"time"

	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		by    = "[ by {actor.name}]"
		issue = "Issue {data.identifier|data.number}"
	)
	register(Preset{
		Name: "linear", Title: "Linear", SecretLabel: "Signing secret",
		Group: Work, About: "Issues and projects",
		Setup: []string{
			"In Linear, open Settings, then API, and create a webhook with this URL.",
			"Choose the teams and the kinds of change that you want.",
			"Copy the webhook's signing secret and paste it here.",
		},
		Redelivery: "Linear retries after a minute, an hour and 6 hours, and may then disable the webhook. Turn it on again, and look up what changed in Linear.",

		oracle: "a signature that Linear's TypeScript SDK accepted",
		unconfirmed: []string{
			"That a retry keeps its `Linear-Delivery`. If it does not, the retry is kept as another event.",
			"Whether a retry gets a new `webhookTimestamp`. A user reports that it does not, so one is accepted for 8 hours.",
		},
		check: signature{
			in: inHeader("Linear-Signature"), time: inBody("webhookTimestamp"), timeFormat: inMilliseconds,
			tolerance: 8 * time.Hour,
		},
		id:          []field{inHeader("Linear-Delivery")},
		eventType:   []field{inBody("type").or(inHeader("Linear-Event")), inBody("action")},
		time:        inBody("createdAt"),
		retryFields: []string{"webhookTimestamp"},

		Wording: wording.New(wording.Table{
			LineKey: linearLineKey,
			Lines: map[string]string{
				"Issue.moved":       issue + " moved to {data.state.name}" + by + "[: {data.title}]",
				"Issue.assigned":    issue + " assigned to {data.assignee.name}" + by + "[: {data.title}]",
				"Issue.*":           issue + " {action:verb}" + by + "[: {data.title}]",
				"Comment.create":    "Comment[ on {data.issue.identifier|data.issue.title}]" + by + "[: {data.body}]",
				"Comment.*":         "Comment[ on {data.issue.identifier|data.issue.title}] {@verb}" + by,
				"Cycle.*":           "Cycle {data.name|data.number} {@verb}" + by,
				"ProjectUpdate.*":   "Update on {data.project.name} {@verb}" + by + "[: {data.health:words}]",
				"Reaction.*":        "Reaction {data.emoji} {@verb}" + by,
				"IssueSLA.breached": "Issue {issueData.identifier} breached its SLA[: {issueData.title}]",
				"IssueSLA.highRisk": "Issue {issueData.identifier} is close to breaching its SLA[: {issueData.title}]",
				"OAuthApp.revoked":  "A workspace revoked the app's access",
				"*":                 "{@type}" + by + ": {data.name|data.title}",
			},
			KeyFacts: [][2]string{
				{"Issue", "data.identifier|data.issue.identifier|issueData.identifier"},
				{"Title", "data.title|data.name|data.issue.title|issueData.title"},
				{"State", "data.state.name"}, {"Priority", "data.priorityLabel"}, {"Assignee", "data.assignee.name"},
				{"Comment", "data.body"}, {"By", "actor.name"}, {"Team", "data.team.name"}, {"Link", "url|data.url"},
			},
			References: [][2]string{
				{"issue", "data.identifier|data.issue.identifier|issueData.identifier|data.issueId"}, {"project?", "data.id"}, {"project", "data.projectId"},
			},
			Problems: []string{"IssueSLA.breached", "IssueSLA.highRisk", "OAuthApp.revoked"},
		}),
	})
}

func linearLineKey(eventType string, body payload.Object) string {
	switch {
	case eventType != "Issue.update":
	case body.Get("updatedFrom.stateId").Exists():
		return "Issue.moved"
	case body.Get("updatedFrom.assigneeId").Exists():
		return "Issue.assigned"
	}
	return eventType
}
