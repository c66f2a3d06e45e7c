package preset

import (
	"crypto/sha256"
	"encoding/hex"

	"onceover/hooks/wording"
)

func github() *Preset {
	return &Preset{
		Name: "github", Title: "GitHub", SecretLabel: "Secret",
		Setup: []string{
			"In the repository or organisation, open Settings, then Webhooks, and add a webhook with this URL.",
			"Make up a long secret, and enter it both there and here.",
			"Choose the events that you want. Either content type works. GitHub sends a ping at once.",
		},
		Redelivery: "GitHub never retries. Within 3 days, open the webhook's Recent Deliveries and redeliver each one that failed.",
		verify:     bodySignature{"X-Hub-Signature-256", "sha256=", sha256.New, hex.DecodeString}.verify,
		read:       single(identifyGitHub),
		Wording:    wording.GitHub(),
	}
}

func identifyGitHub(it item) Event {
	event := Event{ID: it.header.Get("X-Github-Delivery"), Type: it.header.Get("X-Github-Event")}
	event.Test = event.Type == "ping"
	if event.Type == "push" {
		event.HappenedAt = it.body.Time("repository.pushed_at")
	} else {
		event.HappenedAt = it.body.Time("comment.updated_at|review.submitted_at|pull_request.updated_at|issue.updated_at|" +
			"discussion.updated_at|workflow_run.updated_at|deployment_status.created_at|starred_at")
	}
	if action := it.body.Text("action"); action != "" && event.Type != "" {
		event.Type += "." + action
	}
	if event.Type == "release.published" {
		event.HappenedAt = it.body.Time("release.published_at")
	}
	return event
}
