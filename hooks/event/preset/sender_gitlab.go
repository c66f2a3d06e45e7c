package preset

import "onceover/hooks/event/wording"

func init() {
	register(Preset{
		Name: "gitlab", Title: "GitLab", SecretLabel: "Secret token",
		Group: Development, About: "Code",
		Setup: []string{
			"In the project or group, open Settings, then Webhooks, and add a webhook with this URL.",
			"Make up a long secret token, and enter it both there and here. Or paste GitLab's signing token, which starts with whsec_.",
			"Choose the triggers that you want, save, and press Test.",
		},
		Redelivery: "GitLab does not retry, and turns a webhook off after four failures in a row. Check that it is on, and within 2 days resend each failed request from its Recent events.",

		check: anyOf{token{in: inHeader("X-Gitlab-Token")}, standard{}},
		// Not X-Gitlab-Event-UUID, which distinct events can share.
		// Before 17.4 GitLab sends no other id, so those events get a hash.
		id:        []field{inHeader("webhook-id", "Idempotency-Key")},
		eventType: []field{inHeader("X-Gitlab-Event").or(inBody("object_kind"))},
		time:      inBody("object_attributes.updated_at|object_attributes.finished_at|build_finished_at|status_changed_at"),

		Wording: wording.GitLab(),
	})
}
