package preset

import (
	"onceover/hooks/event/inbound"
	"onceover/hooks/event/payload"
	"onceover/hooks/event/wording"
)

func init() {
	const (
		deploy = "Deploy[ of {name}][ to {context:words}]"
		change = "[: {title:first}]"
	)
	register(Preset{
		Name: "netlify", Title: "Netlify", SecretLabel: "JWS secret token",
		Group: Development, About: "Deploys and forms",
		Setup: []string{
			"In the project's configuration, open Notifications, and add a deploy or form notification of the kind HTTP POST request with this URL.",
			"Make up a long JWS secret token, and enter it both there and here.",
			"Add one notification for each event that you want, all with the same URL and token.",
		},
		Redelivery: "Netlify cannot send a notification again, and disables one that keeps failing: edit and save it to turn it on. The Deploys and Forms pages list what you missed.",

		unconfirmed: []string{
			"That `X-Netlify-Event` names the event. Without it, the type comes from the body.",
			"Whether Netlify retries, and with the same body. Another body is kept as another event.",
		},
		// The body's id is the deploy's, which several events share.
		check:     webToken{in: inHeader("X-Webhook-Signature"), issuer: "netlify", digestClaim: "sha256"},
		eventType: []field{inHeader("X-Netlify-Event")},
		time:      inBody("updated_at|created_at"),
		refine: func(it item, event *inbound.Event) {
			if event.Type == "" {
				event.Type = netlifyTypeOf(it.body)
			}
		},
		secretKeys: []string{"log_access_attributes"},

		Wording: wording.New(wording.Table{
			Lines: map[string]string{
				"deploy_building":         deploy + " started" + change,
				"deploy_created":          deploy + " succeeded" + change,
				"deploy_failed":           deploy + " failed[: {error_message:first}]",
				"deploy_deleted":          deploy + " deleted",
				"deploy_locked":           deploy + " locked",
				"deploy_unlocked":         deploy + " unlocked",
				"deploy_restored":         deploy + " restored" + change,
				"deploy_request_pending":  deploy + " waits for approval" + change,
				"deploy_request_accepted": deploy + " approved" + change,
				"deploy_request_rejected": deploy + " rejected" + change,
				"submission_created":      "Form[ {form_name}] submitted[ by {email|name}][ on {site_name|site_url}]",
			},
			KeyFacts: [][2]string{
				{"Form", "form_name"}, {"Name", "name"}, {"Email", "email"}, {"State", "state"}, {"Error", "error_message"},
				{"Context", "context"}, {"Branch", "branch"}, {"Title", "title"},
				{"Address", "deploy_ssl_url|site_url"}, {"Link", "admin_url"},
			},
			References: [][2]string{{"email", "email"}, {"commit", "commit_ref"}, {"build", "build_id"}, {"site", "site_id"}},
			Problems:   []string{"deploy_failed"},
		}),
	})
}

func netlifyTypeOf(body payload.Object) string {
	if body.Text("form_id|form_name") != "" {
		return "submission_created"
	}
	switch state := body.Text("state"); state {
	case "":
		return ""
	case "ready":
		return "deploy_created"
	case "error":
		return "deploy_failed"
	default:
		return "deploy_" + state
	}
}
