package preset

import (
	"strings"

	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

// These find one field's new value among an update's changes.
const (
	jiraNewStatus   = `changelog.items.#(field=="status").toString`
	jiraNewAssignee = `changelog.items.#(field=="assignee").toString`
)

func init() {
	const (
		by    = "[ by {user.displayName}]"
		title = by + "[: {issue.fields.summary}]"
	)
	delivery := inHeader("X-Atlassian-Webhook-Identifier")
	register(Preset{
		Name: "jira", Title: "Jira", SecretLabel: "Secret",
		Group: Work, About: "Issues and sprints", Aliases: []string{"Atlassian", "Jira Service Management"},
		Setup: []string{
			"As a Jira admin, open Settings, then System and WebHooks, and create a webhook with this URL.",
			"Generate a secret there and paste it here. Jira does not show it again.",
			"Choose the events that you want, and leave Exclude body off. Give each Jira site a source of its own.",
		},
		Redelivery: "Jira Cloud retries up to 5 times, 5 to 15 minutes apart. After that, search Jira for the issues that were updated meanwhile.",

		unconfirmed: []string{
			"That `X-Atlassian-Webhook-Identifier` is the same on a retry, and the schedule of retries.",
			"How the webhooks of OAuth and Connect apps are signed. Only an admin's webhooks are supported.",
		},
		check:     signature{in: inHeader("X-Hub-Signature"), prefix: "sha256="},
		idNote:    "`X-Atlassian-Webhook-Identifier`; else a hash",
		eventType: []field{inBody("webhookEvent")},
		time:      inBody("timestamp"),
		attempt:   inHeader("X-Atlassian-Webhook-Retry"),
		// Without the header, the body's time in milliseconds keeps hashes apart.
		refine: func(it item, event *inbound.Event) { event.ID = delivery.idPart(it) },

		Wording: wording.New(wording.Table{
			LineKey: jiraLineKey,
			Lines: map[string]string{
				"issue.moved":     "Issue {issue.key} moved to {" + jiraNewStatus + "}" + title,
				"issue.assigned":  "Issue {issue.key} assigned to {" + jiraNewAssignee + "}" + title,
				"issue.*":         "Issue {issue.key} {@verb}" + title,
				"comment.created": "Comment[ on {issue.key}][ by {comment.author.displayName}][: {comment.body}]",
				"comment.*":       "Comment[ on {issue.key}] {@verb}",
				"worklog.*":       "Work log[ of {worklog.timeSpent}] {@verb}[ for {worklog.author.displayName}]",
				"attachment.*":    "Attachment {attachment.filename} {@verb}",
				"sprint.*":        "Sprint {sprint.name} {@verb}",
				"version.*":       "Version {version.name} {@verb}",
				"project.*":       "Project {project.name|project.key} {@verb}",
				"board.*":         "Board {board.name} {@verb}",
				"user.*":          "User {user.displayName} {@verb}",
			},
			KeyFacts: [][2]string{
				{"Issue", "issue.key"}, {"Title", "issue.fields.summary|sprint.name|version.name"},
				{"Status", "issue.fields.status.name|sprint.state"},
				{"Priority", "issue.fields.priority.name"},
				{"Assignee", "issue.fields.assignee.displayName"}, {"Comment", "comment.body"},
				{"By", "comment.author.displayName|user.displayName"}, {"Project", "issue.fields.project.name|project.name"},
			},
			References: [][2]string{
				{"issue", "issue.key"}, {"parent issue", "issue.fields.parent.key"},
				{"sprint", "sprint.self"}, {"version", "version.self"},
			},
			IsNoise: func(key string) bool { return key == "self" || key == "avatarUrls" || key == "iconUrl" },
		}),
	})
}

// jiraLineKey writes both "jira:issue_created" and "sprint_started" as a noun, a dot and a verb.
func jiraLineKey(eventType string, body payload.Object) string {
	key := strings.Replace(strings.TrimPrefix(eventType, "jira:"), "_", ".", 1)
	switch {
	case key != "issue.updated":
	case body.Text(jiraNewStatus) != "":
		return "issue.moved"
	case body.Text(jiraNewAssignee) != "":
		return "issue.assigned"
	}
	return key
}
