package preset

import (
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/wording"
)

func init() {
	register(Preset{
		Name: "github", Title: "GitHub", SecretLabel: "Secret",
		Group: Development, About: "Code",
		Setup: []string{
			"In the repository or organisation, open Settings, then Webhooks, and add a webhook with this URL.",
			"Make up a long secret, and enter it both there and here.",
			"Choose the events that you want. Either content type works. GitHub sends a ping at once.",
		},
		Redelivery: "GitHub never retries. Within 3 days, open the webhook's Recent Deliveries and redeliver each one that failed.",

		oracle:    "GitHub's published example",
		check:     signature{in: inHeader("X-Hub-Signature-256"), prefix: "sha256="},
		copies:    []scheme{signature{in: inHeader("X-Hub-Signature"), prefix: "sha1=", algorithm: hmacSHA1}},
		id:        []field{inHeader("X-GitHub-Delivery")},
		eventType: []field{inHeader("X-GitHub-Event"), inBody("action")},
		time: inBody("comment.updated_at|review.submitted_at|pull_request.updated_at|issue.updated_at|" +
			"discussion.updated_at|workflow_run.updated_at|deployment_status.created_at|starred_at"),
		test:   []condition{inHeader("X-GitHub-Event").is("ping")},
		refine: refineGitHub,

		Wording: wording.GitHub(),
	})
}

// refineGitHub takes the times that other types carry too, as those of an earlier event.
func refineGitHub(it item, event *inbound.Event) {
	switch event.Type {
	case "push":
		event.HappenedAt = it.body.Time("repository.pushed_at")
	case "release.published":
		event.HappenedAt = it.body.Time("release.published_at")
	}
}
